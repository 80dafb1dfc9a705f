// SPDX-License-Identifier: GPL-2.0
/* Finds out what counters a CPU has, and whether perf drives them. */
#include <linux/smp.h>

#include "perf.h"
#include "x86.h"

#define CPUID_INTEL_PMU		0x0a
#define CPUID_INTEL_CORE_KIND	0x1a
#define CPUID_INTEL_PMU_EXTRA	0x23
#define CPUID_AMD_PMU		0x80000022

#define INTEL_KIND_BIG		0x40
#define INTEL_FULL_WIDTH	BIT_ULL(13)

DEFINE_PER_CPU(struct x86_core, pmcd_x86_cores);

static enum { UNKNOWN, ABSENT, PRESENT } driver;

static u64 counter_bits(unsigned int general, unsigned int fixed)
{
	return (BIT_ULL(min(general, 32U)) - 1) | (BIT_ULL(min(fixed, 16U)) - 1) << FIRST_FIXED;
}

/* The architectural leaf has only what all kinds of core have in common. */
static u64 intel_own_counters(const struct x86_core *core)
{
	u32 eax, ebx, ecx, edx;

	if (boot_cpu_data.cpuid_level >= CPUID_INTEL_PMU_EXTRA &&
	    cpuid_eax(CPUID_INTEL_PMU_EXTRA) & BIT(1)) {
		cpuid_count(CPUID_INTEL_PMU_EXTRA, 1, &eax, &ebx, &ecx, &edx);
		return eax | (u64)ebx << FIRST_FIXED;
	}
	/* The big cores of Alder Lake and Raptor Lake came before that leaf. */
	if (core->kind >> 24 == INTEL_KIND_BIG)
		return core->common | counter_bits(8, 4);
	return core->common;
}

static void identify_intel(struct x86_core *core)
{
	u32 eax, ebx, ecx, edx;
	u64 capabilities;

	if (boot_cpu_data.cpuid_level < CPUID_INTEL_PMU)
		return;
	cpuid_count(CPUID_INTEL_PMU, 0, &eax, &ebx, &ecx, &edx);
	core->intel = true;
	core->version = eax & 0xff;
	if (!core->version)
		return;

	core->common = counter_bits(eax >> 8 & 0xff, core->version >= 2 ? edx & 0x1f : 0);
	if (core->version >= 5)
		core->common |= (u64)ecx << FIRST_FIXED;
	core->general_bits = eax >> 16 & 0xff;
	core->fixed_bits = (edx >> 5 & 0xff) ?: core->general_bits;
	core->lacking = ebx | ~(u32)counter_bits(eax >> 24, 0);
	core->any_thread = core->version >= 3 && !(edx & BIT(15));
	core->full_width = boot_cpu_has(X86_FEATURE_PDCM) &&
			   !rdmsrq_safe(MSR_IA32_PERF_CAPABILITIES, &capabilities) &&
			   capabilities & INTEL_FULL_WIDTH;

	cpuid_count(7, 0, &eax, &ebx, &ecx, &edx);
	if (boot_cpu_data.cpuid_level >= CPUID_INTEL_CORE_KIND && edx & BIT(15))
		core->kind = cpuid_eax(CPUID_INTEL_CORE_KIND);
	core->counters = intel_own_counters(core);
}

static void identify_amd(struct x86_core *core)
{
	unsigned int general = boot_cpu_has(X86_FEATURE_PERFCTR_CORE) ? 6 : 4;

	core->version = 1;
	if (boot_cpu_data.extended_cpuid_level >= CPUID_AMD_PMU &&
	    cpuid_eax(CPUID_AMD_PMU) & BIT(0)) {
		core->version = 2;
		general = cpuid_ebx(CPUID_AMD_PMU) & 0xf;
	}
	core->counters = counter_bits(general, 0);
	core->common = core->counters;
	core->general_bits = 48;
	core->full_width = true;
}

static void identify_on_cpu(void *core)
{
	if (boot_cpu_data.x86_vendor == X86_VENDOR_INTEL)
		identify_intel(core);
	else if (boot_cpu_data.x86_vendor == X86_VENDOR_AMD ||
		 boot_cpu_data.x86_vendor == X86_VENDOR_HYGON)
		identify_amd(core);
}

/*
 * With its first event perf sets up buffers on every CPU, and with its last it frees
 * them, with a TLB flush for each. So the latest probe stays, until it is replaced
 * by another, or by NULL at the end of the request.
 */
void pmcd_x86_keep_probe(struct perf_event *probe)
{
	static struct perf_event *kept;

	if (kept)
		perf_event_release_kernel(kept);
	kept = probe;
}

struct pmu *pmcd_x86_find_pmu(int cpu)
{
	struct x86_core *core = x86_core(cpu);
	struct perf_event *probe;

	if (core->pmu)
		return core->pmu;
	probe = pmcd_perf_probe(cpu);
	if (IS_ERR(probe))
		return ERR_CAST(probe);
	core->pmu = probe->pmu;
	pmcd_x86_keep_probe(probe);
	return core->pmu;
}

bool pmcd_x86_has_driver(void)
{
	return driver == PRESENT;
}

static int find_driver(int cpu, struct pmcd_refusal *why)
{
	int err = PTR_ERR_OR_ZERO(pmcd_x86_find_pmu(cpu));

	if (err == -EBUSY)
		return pmcd_refuse(why, PMCD_REASON_PMU_TAKEN);
	if (err && err != -ENOENT)
		return err;
	driver = err ? ABSENT : PRESENT;
	return 0;
}

/* Reading it is work enough for that CPU. If no counter is free, we cannot tell. */
static bool stands_still(int cpu)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_HARDWARE,
		.config		= PERF_COUNT_HW_CPU_CYCLES,
		.exclude_guest	= 1,
	};
	struct perf_event *event = pmcd_perf_create(cpu, &attr, NULL, NULL);
	u64 count, enabled, running;

	if (IS_ERR(event))
		return false;
	count = perf_event_read_value(event, &enabled, &running);
	perf_event_disable(event);
	pmcd_x86_keep_probe(event);
	return running && !count;
}

int pmcd_x86_identify(int cpu, struct pmcd_refusal *why)
{
	struct x86_core *core = x86_core(cpu);
	int err;

	if (core->known)
		return 0;

	smp_call_function_single(cpu, identify_on_cpu, core, true);
	if (!(u32)core->counters || core->general_bits < 32 || core->general_bits > 63)
		return pmcd_refuse(why, PMCD_REASON_NO_PMU);

	err = driver == UNKNOWN ? find_driver(cpu, why) : 0;
	if (err)
		return err;
	/* Hypervisors advertise what they lack, and a driver tries only the registers. */
	if (driver == ABSENT ? !pmcd_x86_direct_works(cpu) :
			       boot_cpu_has(X86_FEATURE_HYPERVISOR) && stands_still(cpu))
		return pmcd_refuse(why, PMCD_REASON_NO_PMU);
	core->known = true;
	return 0;
}
