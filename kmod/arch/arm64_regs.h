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
#define EACH_GENERAL_SLOT(X)							\
	X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12)	\
	X(13) X(14) X(15) X(16) X(17) X(18) X(19) X(20) X(21) X(22) X(23)	\
	X(24) X(25) X(26) X(27) X(28) X(29) X(30)

#define READ_COUNT(n)	case n: value = read_sysreg(pmevcntr##n##_el0); break;
#define WRITE_COUNT(n)	case n: write_sysreg(value, pmevcntr##n##_el0); break;
#define READ_TYPE(n)	case n: value = read_sysreg(pmevtyper##n##_el0); break;
#define WRITE_TYPE(n)	case n: write_sysreg(value, pmevtyper##n##_el0); break;

static inline u64 read_count(unsigned int slot)
{
	u64 value;

	switch (slot) {
	EACH_GENERAL_SLOT(READ_COUNT)
	default:
		value = read_sysreg(pmccntr_el0);
	}
	return value;
}

static inline void write_count(unsigned int slot, u64 value)
{
	switch (slot) {
	EACH_GENERAL_SLOT(WRITE_COUNT)
	default:
		write_sysreg(value, pmccntr_el0);
	}
}

static inline u64 read_type(unsigned int slot)
{
	u64 value;

	switch (slot) {
	EACH_GENERAL_SLOT(READ_TYPE)
	default:
		value = read_sysreg(pmccfiltr_el0);
	}
	return value;
}

static inline void write_type(unsigned int slot, u64 value)
{
	switch (slot) {
	EACH_GENERAL_SLOT(WRITE_TYPE)
	default:
		write_sysreg(value & ~PMEVTYPER_EVENT, pmccfiltr_el0);
	}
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
