/* SPDX-License-Identifier: GPL-2.0 */
/* Part of regs.h: PMUv3 as a 64-bit kernel sees it. */
#ifndef PMCD_ARM64_REGS_H
#define PMCD_ARM64_REGS_H

#include <asm/cputype.h>
#include <asm/sysreg.h>
#include <asm/virt.h>

#define PMCR			pmcr_el0
#define PMCNTENSET		pmcntenset_el0
#define PMCNTENCLR		pmcntenclr_el0
#define PMOVSCLR		pmovsclr_el0
#define PMOVS			pmovsset_el0
#define PMUSERENR		pmuserenr_el0
#define PMSELR			pmselr_el0
#define PMINTENCLR		pmintenclr_el1

#define IMPLEMENTER_APPLE	0x61

#define PMUVER_V3P1		0x4
#define PMUVER_V3P5		0x6
#define PMUVER_OTHER		0xf

#define READERS_CAN_WRITE	false
/* The cycle counter has 64 bits, and is of no use for any other event. */
#define PREFER_CYCLE_SLOT	true

#define read_pmu(name)		read_sysreg(name)
#define write_pmu(value, name)	write_sysreg(value, name)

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

/* When the kernel runs at EL2, EL1 is its guests. */
static inline u64 kernel_mode_filter(void)
{
	return is_kernel_in_hyp_mode() ? PMEVTYPER_HYP | PMEVTYPER_NOT_KERNEL : 0;
}

static inline void identify_core(struct arm_core *core)
{
	unsigned int version = read_sysreg(id_aa64dfr0_el1) >> 8 & 0xf;
	u64 low, high;

	if (!version || version == PMUVER_OTHER) {
		if (read_cpuid_implementor() == IMPLEMENTER_APPLE)
			core->name = "Apple";
		return;
	}

	core->version = 3;
	core->general_bits = version >= PMUVER_V3P5 ? 64 : 32;
	core->cycle_bits = 64;
	core->instructions = EVENT_INST_RETIRED;
	core->branches = EVENT_BR_RETIRED;
	core->last_event = version >= PMUVER_V3P1 ? 0xffff : 0x3ff;

	low = read_sysreg(pmceid0_el0);
	high = read_sysreg(pmceid1_el0);
	core->has[0] = lower_32_bits(low) | high << 32;
	core->has[1] = upper_32_bits(low) | (u64)upper_32_bits(high) << 32;
	core->lacks[0] = ~core->has[0];
	core->lacks[1] = ~core->has[1];
}

#endif
