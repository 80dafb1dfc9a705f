/* SPDX-License-Identifier: GPL-2.0 */
/* Between the parts of the Arm backend. */
#ifndef PMCD_ARM_H
#define PMCD_ARM_H

#include "arm_lease.h"
#include "arm_regs.h"

/* Its driver for PMUv3 does, which a 32-bit kernel can have too. */
#define PERF_SETS_ACCESS \
	(IS_ENABLED(CONFIG_ARM_PMU) && (IS_ENABLED(CONFIG_ARM64) || IS_ENABLED(CONFIG_ARM_PMUV3)))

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
 * @programmed: those of them that perf has left and we have set up
 * @open: those of them that are for open access
 * @tampered: those whose users have yet to learn that a program changed them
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

/* arm_events.c */
int pmcd_arm_resolve(struct pmcd_counter *counter, const struct arm_core *core, bool has_driver,
		     struct pmcd_refusal *why);

/* arm_slots.c */
int pmcd_arm_claim(struct pmcd_counter *counter, struct pmcd_refusal *why);
void pmcd_arm_release(struct pmcd_counter *counter);
int pmcd_arm_claim_all(int cpu, struct pmcd_refusal *why);
void pmcd_arm_release_all(int cpu);
void pmcd_arm_recheck_slots(void *unused);

/* arm_state.c. All but the first two are about this CPU, and need interrupts off. */
int pmcd_arm_state_init(void);
void pmcd_arm_state_exit(void);
void pmcd_arm_set_access(unsigned int access);
void pmcd_arm_renew_access(void);
bool pmcd_arm_set_open(u32 flags);
void pmcd_arm_enable(const struct arm_cpu *cpu);
void pmcd_arm_note_found(struct arm_cpu *cpu, unsigned int slot);
void pmcd_arm_put_back(struct arm_cpu *cpu, unsigned int slot);
void pmcd_arm_fold(struct pmcd_counter *counter);
bool pmcd_arm_wrapped(const struct pmcd_counter *counter);

#endif
