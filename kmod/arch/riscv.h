/* SPDX-License-Identifier: GPL-2.0 */
/* Between the parts of the RISC-V backend. */
#ifndef PMCD_RISCV_H
#define PMCD_RISCV_H

#include <linux/perf_event.h>

#include "backend.h"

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
 * struct riscv_method - one way of having counters. See struct pmcd_backend.
 * @describe: the same
 * @holders: optional
 * @engage: optional
 * @disengage: optional
 * @resolve: the same
 * @claim: the same
 * @release: the same
 * @set_exclusive: optional: claim all, or release all
 * @fold: the same
 */
struct riscv_method {
	void (*describe)(struct pmcd_info *info);
	int (*holders)(int cpu, struct pmcd_holder *holders);
	void (*engage)(void);
	void (*disengage)(void);
	int (*resolve)(struct pmcd_counter *counter, struct pmcd_refusal *why);
	int (*claim)(struct pmcd_counter *counter, struct pmcd_refusal *why);
	void (*release)(struct pmcd_counter *counter);
	bool (*set_exclusive)(int cpu, bool exclusive);
	void (*fold)(struct pmcd_counter *counter);
};

/* riscv.c */
bool pmcd_riscv_is_asleep(void);

/* riscv_fixed.c */
extern const struct riscv_method pmcd_riscv_fixed;
void pmcd_riscv_fixed_sleep(bool waking);

/* riscv_sbi.c. The first returns -ENOENT if perf has no such driver. */
#ifdef CONFIG_RISCV_PMU_SBI
const struct riscv_method *pmcd_riscv_find_sbi(int cpu);
void pmcd_riscv_sbi_interrupted(int irq);
bool pmcd_riscv_sbi_interrupts(void);
u64 pmcd_riscv_sbi_resource(const struct perf_event *event);
#else
static inline const struct riscv_method *pmcd_riscv_find_sbi(int cpu)
{
	return ERR_PTR(-ENOENT);
}

static inline void pmcd_riscv_sbi_interrupted(int irq) { }
#endif

#endif
