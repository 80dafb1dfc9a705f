/* SPDX-License-Identifier: GPL-2.0 */
/* What Arm's PMUs have in common, and the accessors for this instruction set. */
#ifndef PMCD_ARM_REGS_H
#define PMCD_ARM_REGS_H

#include <linux/types.h>
#include <uapi/pmcdirect.h>

#include "base/access.h"

#define NR_SLOTS		32
#define CYCLE_SLOT		PMCD_ARM_CYCLE_SLOT
#define GENERAL_SLOTS		GENMASK(CYCLE_SLOT - 1, 0)

#define PMCR_ENABLE		BIT(0)
#define PMCR_DIVIDE		BIT(3)
#define PMCR_STOP_CYCLES_TOO	BIT(5)		/* wherever the general counters may not count */
#define PMCR_LONG_CYCLES	BIT(6)
#define PMCR_OLD_CONTROLS	GENMASK(7, 0)
#define PMCR_COUNTERS		GENMASK(15, 11)

#define PMUSERENR_EVERYTHING	BIT(0)
/* From version 3 on. */
#define PMUSERENR_INCREMENT	BIT(1)
#define PMUSERENR_READ_CYCLES	BIT(2)
#define PMUSERENR_READ_EVENTS	BIT(3)
#define PMUSERENR_PER_COUNTER	BIT(4)

#define PMEVTYPER_EVENT		GENMASK(15, 0)
#define PMEVTYPER_HYP		BIT(27)
#define PMEVTYPER_NOT_USER	BIT(30)
#define PMEVTYPER_NOT_KERNEL	BIT(31)

#define EVENT_SW_INCR		0x00
#define EVENT_INST_RETIRED	0x08
#define EVENT_CPU_CYCLES	0x11
#define EVENT_BR_RETIRED	0x21
/* What the ARMv7 driver calls the cycle counter. */
#define PERF_ARMV7_CYCLES	0xff
#define KRAIT_EVENT		GENMASK(19, 8)

/**
 * struct arm_core - what a CPU's ID registers say about its PMU
 * @version: from 1 to 3, or 0 if it has none of those
 * @id: its MIDR
 * @name: if it has another kind of PMU, what the core is called
 * @slots: a bit for each counter
 * @general_bits: the width of general counters
 * @cycle_bits: that of the cycle counter
 * @last_event: the highest code that fits into an event type
 * @has: a bit for each event that it is known to have, from 0 and from 0x4000
 * @lacks: likewise for those that it is known to lack
 * @instructions: its code for instructions
 * @branches: its code for branches
 * @unfiltered: whether it counts user and kernel mode alike, or perf's driver takes it to
 */
struct arm_core {
	unsigned int version;
	u32 id;
	const char *name;
	unsigned long slots;
	unsigned int general_bits;
	unsigned int cycle_bits;
	unsigned int last_event;
	u64 has[2];
	u64 lacks[2];
	unsigned int instructions;
	unsigned int branches;
	bool unfiltered;
};

#ifdef CONFIG_ARM64
#include "regs_arm64.h"
#else
#include "regs_armv7.h"
#endif

static inline unsigned long user_access_for(unsigned int access, unsigned long without_us)
{
	unsigned long value = without_us;

	if (READERS_CAN_WRITE)
		return value | (access ? PMUSERENR_EVERYTHING : 0);
	if (access & PMCD_ACCESS_INCREMENT)
		value |= PMUSERENR_INCREMENT;
	if (access & PMCD_ACCESS_STANDARD)
		value |= PMUSERENR_READ_CYCLES;
	if (access & PMCD_ACCESS_READ)
		value |= PMUSERENR_READ_CYCLES | PMUSERENR_READ_EVENTS;
	if (access & PMCD_ACCESS_WRITE)
		value |= PMUSERENR_EVERYTHING;
	/* With access by counter, all counters but perf's would read as zero. */
	if (access & ~PMCD_ACCESS_INCREMENT)
		value &= ~PMUSERENR_PER_COUNTER;
	return value;
}

/* The barriers keep a counter from running while it is half set up, or being saved. */
static inline void start_slots(unsigned long slots)
{
	isb();
	write_pmu(slots, PMCNTENSET);
}

static inline void stop_slots(unsigned long slots)
{
	write_pmu(slots, PMCNTENCLR);
	isb();
}

static inline void write_control(unsigned long value)
{
	write_pmu(value, PMCR);
	isb();
}

#endif
