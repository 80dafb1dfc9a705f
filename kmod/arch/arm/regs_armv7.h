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

#define MIDR_HAS_ID_REGISTERS	GENMASK(19, 16)
#define PMUSERENR_EVERYTHING	BIT(0)

/* There is no read-only access, so a reader can change what others count with. */
#define READERS_CAN_WRITE	true
/* perf counts cycles on the cycle counter alone, and it is no wider. */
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
	unsigned long earlier = select_slot(slot);
	u64 value = slot == CYCLE_SLOT ? read_pmu(PMCCNTR) : read_pmu(PMXEVCNTR);

	select_slot(earlier);
	return value;
}

static inline void write_count(unsigned int slot, u64 value)
{
	unsigned long earlier = select_slot(slot);

	if (slot == CYCLE_SLOT)
		write_pmu(value, PMCCNTR);
	else
		write_pmu(value, PMXEVCNTR);
	select_slot(earlier);
}

static inline u64 read_type(unsigned int slot)
{
	unsigned long earlier = select_slot(slot);
	u64 value = read_pmu(PMXEVTYPER);

	select_slot(earlier);
	return value;
}

static inline void write_type(unsigned int slot, u64 value)
{
	unsigned long earlier = select_slot(slot);

	write_pmu(slot == CYCLE_SLOT ? value & ~PMEVTYPER_EVENT : value, PMXEVTYPER);
	select_slot(earlier);
}

static inline unsigned long user_access_for(unsigned int access, unsigned long without_us)
{
	return without_us | (access ? PMUSERENR_EVERYTHING : 0);
}

static inline u64 kernel_mode_filter(void)
{
	return 0;
}

static inline const char *name_of_older_core(void)
{
	switch (read_cpuid_part()) {
	case ARM_CPU_PART_ARM1136:
		return "ARM1136";
	case ARM_CPU_PART_ARM1176:
		return "ARM1176 (Pi 1, Pi Zero)";
	case ARM_CPU_PART_ARM11MPCORE:
		return "ARM11 MPCore";
	case ARM_CPU_PART_CORTEX_A8:
		return "Cortex-A8";
	case ARM_CPU_PART_CORTEX_A9:
		return "Cortex-A9";
	default:
		return NULL;
	}
}

/* ARM11 has other registers, and version 1 cannot tell user from kernel mode. */
static inline void identify_core(struct arm_core *core)
{
	unsigned int version;

	core->name = name_of_older_core();
	if (core->name || (read_cpuid_id() & MIDR_HAS_ID_REGISTERS) != MIDR_HAS_ID_REGISTERS)
		return;
	version = read_cpuid_ext(CPUID_EXT_DFR0) >> 24 & 0xf;
	if (version < 2 || version == 0xf)
		return;

	core->version = min(version, 3U);
	core->general_bits = 32;
	core->cycle_bits = 32;
	core->last_event = 0xff;
	/* The kernel's own driver does not rely on the core's list either. */
	core->has[0] = BIT_ULL(EVENT_SW_INCR) | BIT_ULL(EVENT_INST_RETIRED) |
		       BIT_ULL(EVENT_CPU_CYCLES);
}

#endif
