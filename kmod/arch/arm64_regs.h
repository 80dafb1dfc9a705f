/* SPDX-License-Identifier: GPL-2.0 */
/* The registers of PMUv3. */
#ifndef PMCD_ARM64_REGS_H
#define PMCD_ARM64_REGS_H

#include <asm/sysreg.h>

#include "backend.h"

#define NR_SLOTS		32
#define CYCLE_SLOT		PMCD_ARM_CYCLE_SLOT
#define GENERAL_SLOTS		GENMASK(CYCLE_SLOT - 1, 0)

#define PMUVER_SHIFT		8
#define PMUVER_V3		0x1
#define PMUVER_V3P1		0x4
#define PMUVER_V3P5		0x6
#define PMUVER_OTHER		0xf

#define PMCR_ENABLE		BIT(0)

#define PMUSERENR_INCREMENT	BIT(1)
#define PMUSERENR_READ_CYCLES	BIT(2)
#define PMUSERENR_READ_EVENTS	BIT(3)
#define PMUSERENR_PER_COUNTER	BIT(4)

#define PMEVTYPER_EVENT		GENMASK(15, 0)
#define PMEVTYPER_EVENT_V3	GENMASK(9, 0)

#define EVENT_SW_INCR		0x00
#define EVENT_CPU_CYCLES	0x11

/* Register numbers are part of the instruction. PMSELR_EL0 would not be NMI-safe. */
#define SWITCH_SLOT(slot, general, cycle) do {						\
	switch (slot) {									\
	CASES(general, 0, 1, 2, 3, 4); CASES(general, 5, 6, 7, 8, 9);			\
	CASES(general, 10, 11, 12, 13, 14); CASES(general, 15, 16, 17, 18, 19);		\
	CASES(general, 20, 21, 22, 23, 24); CASES(general, 25, 26, 27, 28, 29);		\
	CASE(general, 30);								\
	default:									\
		cycle;									\
	}										\
} while (0)

#define CASE(action, n)		case n: action(n); break
#define CASES(action, a, b, c, d, e) \
	CASE(action, a); CASE(action, b); CASE(action, c); CASE(action, d); CASE(action, e)

#define READ_COUNT(n)	(value = read_sysreg(pmevcntr##n##_el0))
#define WRITE_COUNT(n)	write_sysreg(value, pmevcntr##n##_el0)
#define READ_TYPE(n)	(value = read_sysreg(pmevtyper##n##_el0))
#define WRITE_TYPE(n)	write_sysreg(value, pmevtyper##n##_el0)

static inline u64 read_count(unsigned int slot)
{
	u64 value;

	SWITCH_SLOT(slot, READ_COUNT, value = read_sysreg(pmccntr_el0));
	return value;
}

static inline void write_count(unsigned int slot, u64 value)
{
	SWITCH_SLOT(slot, WRITE_COUNT, write_sysreg(value, pmccntr_el0));
}

static inline u64 read_type(unsigned int slot)
{
	u64 value;

	SWITCH_SLOT(slot, READ_TYPE, value = read_sysreg(pmccfiltr_el0));
	return value;
}

static inline void write_type(unsigned int slot, u64 value)
{
	SWITCH_SLOT(slot, WRITE_TYPE, write_sysreg(value & ~PMEVTYPER_EVENT, pmccfiltr_el0));
}

/* The barriers keep a counter from running while it is half set up, or being saved. */
static inline void start_slots(unsigned long slots)
{
	isb();
	write_sysreg(slots, pmcntenset_el0);
}

static inline void stop_slots(unsigned long slots)
{
	write_sysreg(slots, pmcntenclr_el0);
	isb();
}

static inline unsigned long started_slots(void)
{
	return read_sysreg(pmcntenset_el0);
}

static inline unsigned long overflowed_slots(void)
{
	return read_sysreg(pmovsset_el0);
}

static inline void set_overflowed(unsigned long slots)
{
	write_sysreg(slots, pmovsset_el0);
}

static inline void clear_overflowed(unsigned long slots)
{
	write_sysreg(slots, pmovsclr_el0);
}

static inline void mask_interrupts(unsigned long slots)
{
	write_sysreg(slots, pmintenclr_el1);
}

static inline void set_pmu_enabled(bool enabled)
{
	sysreg_clear_set(pmcr_el0, PMCR_ENABLE, enabled ? PMCR_ENABLE : 0);
	isb();
}

static inline u64 read_user_access(void)
{
	return read_sysreg(pmuserenr_el0);
}

/* The return to user mode synchronises it. */
static inline void write_user_access(u64 value)
{
	write_sysreg(value, pmuserenr_el0);
}

static inline unsigned int read_pmu_version(void)
{
	return read_sysreg(id_aa64dfr0_el1) >> PMUVER_SHIFT & 0xf;
}

#endif
