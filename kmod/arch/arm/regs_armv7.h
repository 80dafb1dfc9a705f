/* SPDX-License-Identifier: GPL-2.0 */
/* Part of regs.h: the PMU as a 32-bit kernel sees it. */
#ifndef PMCD_ARMV7_REGS_H
#define PMCD_ARMV7_REGS_H

#include <asm/cputype.h>

#define PMCR		"c12, 0"
#define PMCNTENSET	"c12, 1"
#define PMCNTENCLR	"c12, 2"
#define PMOVSCLR	"c12, 3"
#define PMOVS		PMOVSCLR
#define PMSELR		"c12, 5"
#define PMCCNTR		"c13, 0"
#define PMXEVTYPER	"c13, 1"
#define PMXEVCNTR	"c13, 2"
#define PMUSERENR	"c14, 0"
#define PMINTENCLR	"c14, 2"
#define PMCEID0		"c12, 6"
#define PMCEID1		"c12, 7"

/* The PMU's version, which all cores of a 32-bit machine have in common. armv7_cores.c sets it. */
extern unsigned int pmcd_armv7_version;

/* Before version 3 there is no read-only access, so a reader can change what others count with. */
#define READERS_CAN_WRITE	(pmcd_armv7_version < 3)
/* perf can count cycles only on the cycle counter, which is no wider than the others. */
#define PREFER_CYCLE_SLOT	false

#define read_pmu(name) ({							\
	unsigned long value_;							\
										\
	asm volatile("mrc p15, 0, %0, c9, " name : "=r" (value_));		\
	value_;									\
})

#define write_pmu(value, name) \
	asm volatile("mcr p15, 0, %0, c9, " name : : "r" ((unsigned long)(value)))

/* Returns what was selected, to be put back: a reader may be half way through. */
static inline unsigned long select_slot(unsigned long slot)
{
	unsigned long earlier = read_pmu(PMSELR);

	write_pmu(slot, PMSELR);
	isb();
	return earlier;
}

static inline u64 read_count(unsigned int slot)
{
	unsigned long earlier, value;

	if (slot == CYCLE_SLOT) {
		isb();
		return read_pmu(PMCCNTR);
	}
	earlier = select_slot(slot);
	value = read_pmu(PMXEVCNTR);
	select_slot(earlier);
	return value;
}

static inline void write_count(unsigned int slot, u64 value)
{
	unsigned long earlier;

	if (slot == CYCLE_SLOT) {
		write_pmu(value, PMCCNTR);
		isb();
		return;
	}
	earlier = select_slot(slot);
	write_pmu(value, PMXEVCNTR);
	select_slot(earlier);
}

/* The cycle counter's type is nothing but a filter, which version 1 lacks. */
static inline bool has_type(unsigned int slot)
{
	return slot != CYCLE_SLOT || pmcd_armv7_version > 1;
}

static inline u64 read_type(unsigned int slot)
{
	unsigned long earlier, value;

	if (!has_type(slot))
		return 0;
	earlier = select_slot(slot);
	value = read_pmu(PMXEVTYPER);
	select_slot(earlier);
	return value;
}

static inline void write_type(unsigned int slot, u64 value)
{
	unsigned long earlier;

	if (!has_type(slot))
		return;
	earlier = select_slot(slot);
	write_pmu(slot == CYCLE_SLOT ? value & ~PMEVTYPER_EVENT : value, PMXEVTYPER);
	select_slot(earlier);
}

static inline u64 kernel_mode_filter(void)
{
	return 0;
}

void pmcd_armv7_identify(struct arm_core *core);

static inline void identify_core(struct arm_core *core)
{
	pmcd_armv7_identify(core);
}

#endif
