// SPDX-License-Identifier: GPL-2.0
/*
 * Events for one kind of core, which is named by its PMU as for perf. All of this runs
 * under pmcd_mutex.
 */
#include <linux/bitfield.h>
#include <linux/perf_event.h>

#include "base/backend.h"
#include "base/refusal.h"
#include "common/event_name.h"
#include "core/core_kinds.h"

static const struct pmu *pmu_of(int cpu)
{
	return pmcd_backend.perf_pmu ? pmcd_backend.perf_pmu(cpu) : NULL;
}

/* Returns whether @event is to be counted on @cpu, or an error if that CPU's PMU is unknown. */
int pmcd_pmu_covers(const struct pmcd_event *event, int cpu, struct pmcd_refusal *why)
{
	const struct pmu *pmu;

	if (!(event->flags & PMCD_EVENT_PMU_MASK))
		return true;
	pmu = pmu_of(cpu);
	if (pmu == ERR_PTR(-EBUSY))
		return pmcd_refuse(why, PMCD_REASON_PMU_TAKEN);
	if (IS_ERR(pmu))
		return PTR_ERR(pmu);
	return pmu && pmu->type == FIELD_GET(PMCD_EVENT_PMU_MASK, event->flags);
}

/* An event for a PMU that no CPU has would count nothing, and never say so. */
int pmcd_pmu_validate(const struct pmcd_event *event, struct pmcd_refusal *why)
{
	bool found = false;
	int cpu;

	for_each_possible_cpu(cpu) {
		int covers = pmcd_pmu_covers(event, cpu, why);

		if (covers < 0)
			return covers;
		found |= covers;
	}
	return found ? 0 : pmcd_refuse(why, PMCD_REASON_NO_SUCH_PMU);
}

static u32 core_type_of(int cpu)
{
	struct pmcd_info info = { };

	return pmcd_backend.describe(cpu, &info) ? 0 : info.core_type;
}

/* Looks up the PMU that kernel code has named in an event. The library does this in sysfs. */
int pmcd_pmu_select(struct pmcd_name *name, struct pmcd_refusal *why)
{
	int cpu, first = cpumask_first(cpu_online_mask), type = -1;
	bool several_kinds = false;

	if (!name->pmu.length)
		return 0;

	for_each_possible_cpu(cpu) {
		const struct pmu *pmu = pmu_of(cpu);

		if (cpu_online(cpu) && core_type_of(cpu) != core_type_of(first))
			several_kinds = true;
		if (IS_ERR_OR_NULL(pmu))
			continue;
		several_kinds |= pmu != pmu_of(first);
		if (strlen(pmu->name) == name->pmu.length &&
		    !strncasecmp(pmu->name, name->pmu.text, name->pmu.length))
			type = pmu->type;
	}
	if (!pmcd_name_select_pmu(name, type, several_kinds))
		return pmcd_refuse(why, PMCD_REASON_NO_SUCH_PMU);
	return 0;
}
