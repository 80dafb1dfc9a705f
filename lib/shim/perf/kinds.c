// SPDX-License-Identifier: MIT
/* Which events and counters perf's PMUs for the cores have. */
#include <glob.h>

#include "lib/shim/perf/perf.h"

#if defined(__aarch64__) || defined(__arm__)
/* Arm's driver lists those of the common events that the first of its cores implements. */
bool pmcd_kind_lists_event(const struct pmcd_kind *kind, uint64_t code)
{
	bool listed = false;
	glob_t found = { };
	char text[128];

	if (!pmcd_tables_allow(kind->type, code))
		return false;
	snprintf(text, sizeof(text), PMU_FOLDERS "%s/events/*", kind->name);
	glob(text, GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && !listed; i++)
		listed = pmcd_read_line(found.gl_pathv[i], "event=", text, sizeof(text)) &&
			 strtoull(text, NULL, 0) == code;
	globfree(&found);
	return listed;
}
#endif

/*
 * A thread can move to another kind of core between finding a counter and reading it, and would
 * get a signal for a counter that is not there. Every kind has three general counters, and all
 * that a group of @nr_events needs beyond the fixed ones.
 */
bool pmcd_every_kind_has_slot(uint32_t slot, unsigned int nr_events)
{
#if defined(__x86_64__) || defined(__i386__)
	/* From Lunar Lake on, only the little cores have the fixed counters 4 to 6. */
	const uint32_t first_fixed = 1U << 30, nr_fixed = 3;
#else
	const uint32_t first_fixed = PMCD_ARM_CYCLE_SLOT, nr_fixed = 1;
#endif

	if (slot >= first_fixed)
		return slot - first_fixed < nr_fixed;
	return slot < 3 || slot + nr_fixed < nr_events;
}
