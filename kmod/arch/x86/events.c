// SPDX-License-Identifier: GPL-2.0
/* Which events a CPU has, and their codes where perf cannot be asked. */
#include <linux/nospec.h>
#include <linux/perf_event.h>

#include "arch/x86/cpuid.h"
#include "arch/x86/events.h"
#include "arch/x86/regs.h"
#include "base/refusal.h"

/* In the order of their bits in CPUID. They mean the same on every kind of core. */
static const struct {
	u16 code;
	u8 generic;
} intel_events[] = {
	{ INTEL_CYCLES,		PERF_COUNT_HW_CPU_CYCLES },
	{ INSTRUCTIONS_RETIRED,	PERF_COUNT_HW_INSTRUCTIONS },
	{ 0x013c,		PERF_COUNT_HW_BUS_CYCLES },
	{ 0x4f2e,		PERF_COUNT_HW_CACHE_REFERENCES },
	{ 0x412e,		PERF_COUNT_HW_CACHE_MISSES },
	{ 0x00c4,		PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ 0x00c5,		PERF_COUNT_HW_BRANCH_MISSES },
};

/* These four have kept their codes in every family. */
static const u16 amd_events[PERF_COUNT_HW_MAX] = {
	[PERF_COUNT_HW_CPU_CYCLES]		= 0x0076,
	[PERF_COUNT_HW_INSTRUCTIONS]		= INSTRUCTIONS_RETIRED,
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS]	= 0x00c2,
	[PERF_COUNT_HW_BRANCH_MISSES]		= 0x00c3,
};

/* Returns its index in intel_events[], or -1. */
static int find_architectural(u64 code)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(intel_events); i++)
		if (intel_events[i].code == (code & (SELECT_EVENT | SELECT_INTEL_UMASK2)))
			return i;
	return -1;
}

bool pmcd_x86_needs_privilege(const struct pmcd_event *event)
{
	return event->type == PMCD_TYPE_RAW && event->config & SELECT_ANY_THREAD;
}

/* A model-specific code is another event, or none, on another kind of core. */
int pmcd_x86_validate_event(const struct pmcd_event *event, const struct cpumask *cpus,
			    struct pmcd_refusal *why)
{
	int cpu, first = cpumask_first_and(cpus, cpu_online_mask);

	if (event->type != PMCD_TYPE_RAW || event->flags & PMCD_EVENT_FORCE ||
	    find_architectural(event->config) >= 0)
		return 0;

	/* On a hybrid machine, a CPU that has never been online passes for another kind. */
	for_each_cpu_and(cpu, cpus, cpu_present_mask) {
		if (x86_core(cpu)->kind != x86_core(first)->kind) {
			why->cpu = cpu;
			return pmcd_refuse(why, PMCD_REASON_EVENT_AMBIGUOUS);
		}
	}
	return 0;
}

/* Refuses an architectural event that CPUID says is not there. */
int pmcd_x86_check_listed(int cpu, u64 code, struct pmcd_refusal *why)
{
	const struct x86_core *core = x86_core(cpu);
	int listed = core->intel ? find_architectural(code) : -1;

	if (listed >= 0 && core->lacking & BIT(listed))
		return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);
	return 0;
}

int pmcd_x86_check_raw(int cpu, u64 code, struct pmcd_refusal *why)
{
	const struct x86_core *core = x86_core(cpu);

	if (code & ~(RAW_BITS | (core->intel ? SELECT_INTEL_EQUAL | SELECT_INTEL_UMASK2 :
					       SELECT_AMD_EVENT)))
		return pmcd_refuse(why, PMCD_REASON_EVENT_INVALID);
	if (code & ~(RAW_BITS | core->more_raw_bits))
		return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);
	/* Event 0 is none. perf uses it to name things that are not plain counters. */
	if (core->intel && !(code & 0xff) && (code & ~SELECT_ANY_THREAD) != INTEL_FIXED_REFERENCE)
		return pmcd_refuse(why, PMCD_REASON_EVENT_INVALID);
	if (code & SELECT_ANY_THREAD && !core->any_thread)
		return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);
	return pmcd_x86_check_listed(cpu, code, why);
}

/* Returns 0 if the code depends on the model. */
static u64 generic_code(const struct x86_core *core, u64 generic)
{
	int i;

	if (!core->intel)
		return amd_events[array_index_nospec(generic, PERF_COUNT_HW_MAX)];
	if (generic == PERF_COUNT_HW_REF_CPU_CYCLES)
		return INTEL_FIXED_REFERENCE;
	for (i = 0; i < ARRAY_SIZE(intel_events); i++)
		if (intel_events[i].generic == generic)
			return intel_events[i].code;
	return 0;
}

/* Only the generic events do. Others may need a certain counter, a pair, or a second register. */
static bool suits_any_counter(const struct x86_core *core, u64 code)
{
	u64 generic;

	code &= SELECT_EVENT | SELECT_AMD_EVENT | SELECT_INTEL_UMASK2;
	for (generic = 0; generic < PERF_COUNT_HW_MAX; generic++)
		if (generic_code(core, generic) == code)
			return true;
	return false;
}

int pmcd_x86_encode(int cpu, const struct pmcd_event *event, u64 *select,
		    struct pmcd_refusal *why)
{
	const struct x86_core *core = x86_core(cpu);
	u64 code = event->config;
	int err;

	if (event->config1)
		return pmcd_refuse(why, PMCD_REASON_EVENT_NEEDS_PERF);
	if (event->type != PMCD_TYPE_RAW) {
		code = event->type == PMCD_TYPE_HARDWARE ? generic_code(core, code) : 0;
		if (!code)
			return pmcd_refuse(why, PMCD_REASON_EVENT_NEEDS_PERF);
	}
	err = pmcd_x86_check_raw(cpu, code, why);
	if (err)
		return err;
	if (!suits_any_counter(core, code) && !(event->flags & PMCD_EVENT_FORCE))
		return pmcd_refuse(why, PMCD_REASON_EVENT_UNPLACED);
	if (core->intel && code == INTEL_FIXED_REFERENCE &&
	    !(core->counters & BIT_ULL(FIRST_FIXED + 2)))
		return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);

	*select = code | x86_modes(event);
	return 0;
}
