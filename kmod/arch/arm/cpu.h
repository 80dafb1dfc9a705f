/* SPDX-License-Identifier: GPL-2.0 */
/* What the Arm backend knows of each CPU. A slot is the number of a hardware counter. */
#ifndef PMCD_ARM_CPU_H
#define PMCD_ARM_CPU_H

#include <linux/percpu.h>

#include "arch/arm/perf_driver.h"
#include "arch/arm/regs.h"
#include "base/counter.h"

/**
 * struct arm_slot - what we know of one counter
 * @counter: what it is programmed for
 * @found_type: its event before we or open access had it
 * @found_count: its value then
 * @found_started: whether it ran then
 * @overflowed: an overflow flag that the register has lost
 * @type_before_sleep: its event, while the CPU sleeps
 */
struct arm_slot {
	struct pmcd_counter *counter;
	u64 found_type;
	u64 found_count;
	bool found_started;
	bool overflowed;
	u64 type_before_sleep;
};

/**
 * struct arm_cpu - our part of one CPU's PMU
 * @core: what it has, once @core.slots is set
 * @pmu: perf's driver for it, if there is one
 * @found_control: PMCR before we had any slot
 * @taken: the slots that we count on, or are about to
 * @still: the general slots that were seen not to count
 * @programmed: those of them that perf has left and we have set up
 * @open: those of them that are for open access
 * @tampered: those whose clients have yet to learn that a program changed them
 * @lent: those that were free when open access became writable
 * @exclusive: whether all others are hidden from perf as well
 * @open_flags: those of open access
 * @open_cycles: the cycle counter when open access last had it
 * @access: the PMCD_ACCESS_* in force
 * @perf_access: while there are any, what PMUSERENR would hold without us
 * @asleep: whether the next three are in use
 * @before_sleep: what a deep idle state or suspend loses
 * @control_before_sleep: likewise
 * @selected_before_sleep: likewise
 * @slots: one for each counter
 */
struct arm_cpu {
	struct arm_core core;
	struct arm_pmu *pmu;
	unsigned long found_control;
	unsigned long taken;
	unsigned long still;
	unsigned long programmed;
	unsigned long open;
	unsigned long tampered;
	unsigned long lent;
	bool exclusive;
	u32 open_flags;
	u64 open_cycles;
	unsigned int access;
	unsigned long perf_access;
	bool asleep;
	struct pmcd_arm_saved before_sleep;
	unsigned long control_before_sleep;
	unsigned long selected_before_sleep;
	struct arm_slot slots[NR_SLOTS];
};

DECLARE_PER_CPU(struct arm_cpu, pmcd_arm_cpus);

/* The slots that every kind of core has. Reading one that is absent is undefined. */
extern unsigned long pmcd_arm_common_slots;

static inline bool is_writable(const struct arm_cpu *cpu)
{
	return cpu->open_flags & PMCD_OPEN_WRITABLE;
}

int pmcd_arm_identify(int number, struct pmcd_refusal *why);

#endif
