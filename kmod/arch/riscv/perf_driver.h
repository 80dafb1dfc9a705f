/* SPDX-License-Identifier: GPL-2.0 */
/* The RISC-V backend's view of perf's SBI driver. */
#ifndef PMCD_RISCV_PERF_DRIVER_H
#define PMCD_RISCV_PERF_DRIVER_H

#include <linux/perf_event.h>

#include "base/counter.h"

/**
 * struct riscv_occupancy - what is pinned on a CPU
 * @others: the slots of pinned events that are not ours
 * @general_free: whether a general counter has no pinned event
 * @firmware_free: likewise for the firmware's counters
 */
struct riscv_occupancy {
	u64 others;
	bool general_free;
	bool firmware_free;
};

#ifdef CONFIG_RISCV_PMU_SBI
void pmcd_riscv_perf_wrap(void);
void pmcd_riscv_perf_unwrap(void);
bool pmcd_riscv_perf_called_wrappers(const struct pmcd_counter *counter);
void pmcd_riscv_perf_update(struct pmcd_counter *counter);
bool pmcd_riscv_perf_is_stopped(const struct pmcd_counter *counter);
struct riscv_occupancy pmcd_riscv_perf_occupancy(int cpu);
bool pmcd_riscv_perf_set_exclusive(int cpu, bool exclusive);
bool pmcd_riscv_perf_has_filters(void);
bool pmcd_riscv_perf_can_interrupt(void);
u64 pmcd_riscv_perf_used_mask(const struct perf_event *event);
void pmcd_riscv_perf_set_asleep(bool asleep);
int pmcd_riscv_perf_encode(const struct pmcd_counter *counter, struct perf_event_attr *attr,
			   u64 *event, u64 *data);
int pmcd_riscv_perf_find_driver(int cpu);
#else
static inline void pmcd_riscv_perf_set_asleep(bool asleep) { }
#endif

#endif
