/* SPDX-License-Identifier: GPL-2.0 */
/* RISC-V has two methods of getting counters: sbi.c, or without a perf driver fixed.c. */
#ifndef PMCD_RISCV_METHOD_H
#define PMCD_RISCV_METHOD_H

#include <linux/perf_event.h>

#include "base/counter.h"

#define CYCLE_SLOT	0
#define INSTRET_SLOT	2
#define GENERAL_SLOTS	GENMASK(31, INSTRET_SLOT + 1)
#define FIXED_SLOTS	(BIT(CYCLE_SLOT) | BIT(INSTRET_SLOT))

/* In code[0], beside the slot: the event is to be on its fixed counter. */
#define CODE_FIXED	BIT_ULL(63)

/* Returns -1 if the event has no counter of its own. */
static inline int fixed_slot_of(const struct pmcd_event *event)
{
	if (event->type == PMCD_TYPE_HARDWARE && event->config == PERF_COUNT_HW_CPU_CYCLES)
		return CYCLE_SLOT;
	if (event->type == PMCD_TYPE_HARDWARE && event->config == PERF_COUNT_HW_INSTRUCTIONS)
		return INSTRET_SLOT;
	return -1;
}

/**
 * struct riscv_method - one method of getting counters
 * @describe: as in struct pmcd_backend, and in the same context, like all of these
 * @holders: optional
 * @prepare_cpu: optional
 * @unprepare: optional
 * @map_event: required
 * @claim: required
 * @release: required
 * @set_exclusive: optional: does the work of claim_cpu and release_cpu
 * @update: required
 * @is_stopped: optional
 */
struct riscv_method {
	void (*describe)(struct pmcd_info *info);
	int (*holders)(int cpu, struct pmcd_holder *holders);
	int (*prepare_cpu)(int cpu, struct pmcd_refusal *why);
	void (*unprepare)(void);
	int (*map_event)(struct pmcd_counter *counter, struct pmcd_refusal *why);
	int (*claim)(struct pmcd_counter *counter, struct pmcd_refusal *why);
	void (*release)(struct pmcd_counter *counter);
	bool (*set_exclusive)(int cpu, bool exclusive);
	void (*update)(struct pmcd_counter *counter);
	bool (*is_stopped)(const struct pmcd_counter *counter);
};

#endif
