// SPDX-License-Identifier: GPL-2.0
/* Finds out whether a CPU has counters that work, and whether perf drives them. */

#include "arch/x86/cpuid.h"
#include "arch/x86/direct.h"
#include "arch/x86/identify.h"
#include "arch/x86/perf_driver.h"
#include "base/refusal.h"
#include "internals/perf.h"

static enum { UNKNOWN, ABSENT, PRESENT } driver;

bool pmcd_x86_has_driver(void)
{
	/* Pairs with find_driver(), for callers without pmcd_mutex. */
	return smp_load_acquire(&driver) == PRESENT;
}

static int find_driver(int cpu, struct pmcd_refusal *why)
{
	int err = PTR_ERR_OR_ZERO(pmcd_x86_find_pmu(cpu)) ?: pmcd_x86_perf_create_mappable(cpu);

	if (err == -EBUSY)
		return pmcd_refuse(why, PMCD_REASON_PMU_TAKEN);
	if (err && err != -ENOENT)
		return err;
	/* Whoever finds a driver finds the event for mappings. */
	smp_store_release(&driver, err ? ABSENT : PRESENT);
	return 0;
}

/*
 * Returns whether a counter of cycles stays at zero. Reading the event makes that CPU spend
 * some. If no counter is free we cannot tell, and return false.
 */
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

/* Reading the event makes its CPU run some instructions. */
static u64 bit_if_still(struct perf_event *event)
{
	u64 enabled, began, ended, count = perf_event_read_value(event, &enabled, &began);
	int index = x86_perf_index(event);

	return perf_event_read_value(event, &enabled, &ended) == count && ended > began &&
	       index >= 0 && x86_perf_index(event) == index ? BIT_ULL(index) : 0;
}

/*
 * KVM offers a guest every counter, though the host's watchdog may hold one. That shows only while
 * all are in use. These events are not pinned, or they would push other people's off for good.
 */
static u64 find_unbacked(int cpu)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_HARDWARE,
		.config		= PERF_COUNT_HW_INSTRUCTIONS,
		.exclude_guest	= 1,
	};
	struct perf_event *events[FIRST_FIXED];
	unsigned int count = 0, i;
	u64 unbacked = 0;

	for (; count < ARRAY_SIZE(events); count++) {
		events[count] = pmcd_perf_create(cpu, &attr, NULL, NULL);
		if (IS_ERR(events[count]))
			break;
		if (x86_perf_index(events[count]) < 0) {
			perf_event_release_kernel(events[count]);
			break;
		}
	}
	for (i = 0; i < count; i++)
		unbacked |= bit_if_still(events[i]);
	while (count)
		perf_event_release_kernel(events[--count]);
	return unbacked;
}

int pmcd_x86_identify(int cpu, struct pmcd_refusal *why)
{
	struct x86_core *core = x86_core(cpu);
	int err;

	if (core->known)
		return 0;

	pmcd_x86_read_cpuid(cpu);
	if (!(u32)core->counters || core->general_bits < 32 || core->general_bits > 63)
		return pmcd_refuse(why, PMCD_REASON_NO_PMU);

	err = driver == UNKNOWN ? find_driver(cpu, why) : 0;
	if (err)
		return err;
	/* Hypervisors advertise what they lack, and a driver tries only the registers. */
	if (driver == ABSENT ? !pmcd_x86_direct_works(cpu) :
			       boot_cpu_has(X86_FEATURE_HYPERVISOR) && stands_still(cpu))
		return pmcd_refuse(why, PMCD_REASON_NO_PMU);
	if (driver == PRESENT && boot_cpu_has(X86_FEATURE_HYPERVISOR))
		core->unbacked = find_unbacked(cpu);
	core->known = true;
	return 0;
}
