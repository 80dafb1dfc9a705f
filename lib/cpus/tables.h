/* SPDX-License-Identifier: MIT */
/* The way to the CPUs' tables. */
#ifndef PMCD_CPUS_TABLES_H
#define PMCD_CPUS_TABLES_H

#include "lib/cpus/table.h"

/* See any_cpu.h. */
extern const struct pmcd_cpu_table *const pmcd_any_cpu;
extern const struct pmcd_metric *const pmcd_stand_ins, *const pmcd_on_request;
/* See machine.h. */
extern const struct pmcd_machine_table *const pmcd_controllers, *const pmcd_energy_domains;

const struct pmcd_cpu_table *pmcd_find_table(uint32_t id, const char *pmu);
bool pmcd_is_in_ranges(const struct pmcd_range *range, uint64_t number);

#define for_each_table(table, first) \
	for (const struct pmcd_cpu_table *table = (first); table; table = table->base)
#define for_each_entry(entry, list) \
	for (__auto_type entry = (list); entry && entry->name; entry++)

#endif
