// SPDX-License-Identifier: MIT
/* Takes in this architecture's tables, and finds a core's. */
#include <string.h>

#include "lib/cpus/any_cpu.h"
#include "lib/cpus/machine.h"
#include "lib/cpus/tables.h"

#if defined(__x86_64__) || defined(__i386__)
#include "lib/cpus/x86/tables.h"
#elif defined(__aarch64__) || defined(__arm__)
#include "lib/cpus/arm/tables.h"
#else
#define ALL_TABLES
#endif

const struct pmcd_cpu_table *const pmcd_any_cpu = &any_cpu;
const struct pmcd_metric *const pmcd_stand_ins = stand_ins, *const pmcd_on_request = on_request;
const struct pmcd_machine_table *const pmcd_controllers = controllers;
const struct pmcd_machine_table *const pmcd_energy_domains = energy_domains;

/* Only the first range can be that of zero alone. */
bool pmcd_is_in_ranges(const struct pmcd_range *range, uint64_t number)
{
	for (const struct pmcd_range *first = range; range && (range == first || range->last);
	     range++)
		if (range->first <= number && number <= range->last)
			return true;
	return false;
}

/* @pmu is perf's name for that kind of core, or empty if it is unknown. */
const struct pmcd_cpu_table *pmcd_find_table(uint32_t id, const char *pmu)
{
	static const struct pmcd_cpu_table *const all[] = { ALL_TABLES NULL };

	for (const struct pmcd_cpu_table *const *table = all; *table; table++)
		if (pmcd_is_in_ranges((*table)->models, id) &&
		    (!(*table)->pmu || !strcmp((*table)->pmu, pmu)))
			return *table;
	return &any_cpu;
}
