/* SPDX-License-Identifier: GPL-2.0 */
/* The addresses of x86's counter registers. */
#ifndef PMCD_X86_MSRS_H
#define PMCD_X86_MSRS_H

#include "arch/x86/cpuid.h"
#include "arch/x86/regs.h"
#include "compat/compat.h"

#define MSR_INTEL_SELECT	0x186
#define MSR_INTEL_COUNT		0x0c1	/* a write takes 32 bits, and extends the sign */
#define MSR_INTEL_FULL_COUNT	0x4c1
#define MSR_INTEL_FIXED_COUNT	0x309
#define MSR_INTEL_FIXED_CONTROL	0x38d
#define MSR_INTEL_GLOBAL	0x38f
#define MSR_INTEL_CLEAR		0x390
#define MSR_AMD_LEGACY_SELECT	0xc0010000
#define MSR_AMD_LEGACY_COUNT	0xc0010004
#define MSR_AMD_SELECT		0xc0010200
#define MSR_AMD_GLOBAL		0xc0000301
#define MSR_AMD_CLEAR		0xc0000302

/* Further general counters are not at the addresses above. */
#define GENERAL_COUNTERS	GENMASK_ULL(7, 0)

static inline u32 select_msr(const struct x86_core *core, unsigned int number)
{
	if (core->intel)
		return MSR_INTEL_SELECT + number;
	if (boot_cpu_has(X86_FEATURE_PERFCTR_CORE))
		return MSR_AMD_SELECT + 2 * number;
	return MSR_AMD_LEGACY_SELECT + number;
}

static inline u32 count_msr(const struct x86_core *core, unsigned int number)
{
	if (number >= FIRST_FIXED)
		return MSR_INTEL_FIXED_COUNT + number - FIRST_FIXED;
	if (core->intel)
		return (core->full_width ? MSR_INTEL_FULL_COUNT : MSR_INTEL_COUNT) + number;
	if (boot_cpu_has(X86_FEATURE_PERFCTR_CORE))
		return select_msr(core, number) + 1;
	return MSR_AMD_LEGACY_COUNT + number;
}

static inline u32 global_msr(const struct x86_core *core)
{
	return core->intel ? MSR_INTEL_GLOBAL : MSR_AMD_GLOBAL;
}

#endif
