// SPDX-License-Identifier: GPL-2.0
/* Checks a new client's events and CPUs, before it takes any counter. */

#include "base/backend.h"
#include "base/refusal.h"
#include "core/core_kinds.h"
#include "core/validate.h"

static int validate_event(const struct pmcd_event *event, const struct cpumask *cpus,
			  struct pmcd_refusal *why)
{
	if (event->flags & PMCD_EVENT_PMU_MASK)
		return pmcd_pmu_validate(event, why);
	return pmcd_backend.validate_event ? pmcd_backend.validate_event(event, cpus, why) : 0;
}

/* Refuses an event that does not mean the same on all of @cpus. */
int pmcd_validate_events(const struct pmcd_event *events, unsigned int nr_events,
			 const struct cpumask *cpus, struct pmcd_refusal *why)
{
	unsigned int i;
	int err;

	/* The CPUs were chosen before hotplug was locked out, and may have gone offline since. */
	if (!cpumask_intersects(cpus, cpu_online_mask)) {
		why->cpu = cpumask_first(cpus);
		return pmcd_refuse(why, PMCD_REASON_CPU_OFFLINE);
	}

	for (i = 0; i < nr_events; i++) {
		err = validate_event(&events[i], cpus, why);
		if (err) {
			why->event = i;
			return err;
		}
	}
	return 0;
}

/* For kernel code, which may give NULL for all CPUs. */
int pmcd_choose_cpus(struct cpumask *chosen, const struct cpumask *given, struct pmcd_refusal *why)
{
	cpumask_and(chosen, given ?: cpu_possible_mask, cpu_possible_mask);
	if (!cpumask_intersects(chosen, cpu_online_mask))
		return pmcd_refuse(why, PMCD_REASON_CPU_OFFLINE);
	return 0;
}
