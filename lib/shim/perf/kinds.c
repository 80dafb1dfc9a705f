// SPDX-License-Identifier: MIT
/* What sysfs says of perf's PMUs for the cores. */
#include <glob.h>

#include "lib/shim/perf/perf.h"

/* One question takes a tenth of the time of a search. */
#if defined(__x86_64__) || defined(__i386__)
#define MAY_HAVE_KINDS \
	(!access(PMU_FOLDERS "cpu_core", F_OK) || !access(PMU_FOLDERS "cpu_atom", F_OK))
#else
#define MAY_HAVE_KINDS	true
#endif

bool pmcd_read_pmu_file(const char *pmu, const char *file, char *text, unsigned int size)
{
	char path[128];

	snprintf(path, sizeof(path), PMU_FOLDERS "%s/%s", pmu, file);
	return pmcd_read_line(path, "", text, size);
}

/* A PMU has the file "cpus" if it is for some cores only. Returns the number of kinds. */
unsigned int pmcd_find_kinds(struct pmcd_kind kinds[MAX_KINDS])
{
	char text[MAX_CPUS / 2];
	unsigned int count = 0;
	glob_t found = { };

	if (MAY_HAVE_KINDS)
		glob(PMU_FOLDERS "*/cpus", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && count < MAX_KINDS; i++) {
		const char *name = found.gl_pathv[i] + strlen(PMU_FOLDERS);
		struct pmcd_kind *kind = &kinds[count];

		snprintf(kind->name, sizeof(kind->name), "%.*s", (int)strcspn(name, "/"), name);
		if (pmcd_read_pmu_file(kind->name, "cpus", text, sizeof(text)) && *text &&
		    !pmcd_parse_cpus(text, kind->cpus) &&
		    pmcd_read_pmu_file(kind->name, "type", text, sizeof(text))) {
			kind->type = atoi(text);
			count++;
		}
	}
	globfree(&found);
	if (count)
		return count;

	kinds->type = PERF_TYPE_RAW;
	memcpy(kinds->name, "cpu", sizeof("cpu"));
	memset(kinds->cpus, 0xff, sizeof(kinds->cpus));
	return 1;
}

#if defined(__aarch64__) || defined(__arm__)
/* Arm's driver lists those of the architecture's common events that the core implements. */
bool pmcd_kind_lists_event(const struct pmcd_kind *kind, uint64_t code)
{
	bool listed = false;
	glob_t found = { };
	char text[128];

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
