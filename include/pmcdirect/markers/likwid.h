/* SPDX-License-Identifier: MIT */
/*
 * Part of libpmcdirect: likwid's markers for CPUs, made of the regions of <pmcdirect_regions.h>.
 * Nothing else of likwid is here. "pkg-config pmcdirect-markers" adds this folder.
 */
#ifndef PMCDIRECT_MARKERS_LIKWID_H
#define PMCDIRECT_MARKERS_LIKWID_H

#include <errno.h>
#include <pmcdirect_regions.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

/* Even without optimisation, a wrapper's own call must not count in the region. */
#define PMCD__MARKER		static __inline__ __attribute__((__always_inline__, __unused__))
/* The library takes no more events than this. */
#define PMCD__MARKER_EVENTS	256

/* A thread and a region are set up at their first begin, and no region is charged for that. */
PMCD__MARKER void likwid_markerInit(void)
{
}

PMCD__MARKER void likwid_markerThreadInit(void)
{
}

PMCD__MARKER int likwid_markerRegisterRegion(const char *name)
{
	(void)name;
	return 0;
}

/* Events that do not fit on the counters together take turns without being told to. */
PMCD__MARKER void likwid_markerNextGroup(void)
{
}

PMCD__MARKER int likwid_markerStartRegion(const char *name)
{
	pmcd_region_begin(name);
	return 0;
}

PMCD__MARKER int likwid_markerStopRegion(const char *name)
{
	pmcd_region_end(name);
	return 0;
}

PMCD__MARKER int likwid_markerResetRegion(const char *name)
{
	pmcd_region_reset(name);
	return 0;
}

/**
 * likwid_markerGetRegion - what this thread's regions of one name have counted so far
 * @name: that name. One that was never begun has no events and no calls.
 * @nr_events: says how many @events has room for, and receives how many were stored
 * @events: receives the count of each event other than time, in the order of the report
 * @seconds: receives the wall time
 * @calls: receives the number of calls
 *
 * Each result may be NULL. A figure that is not known for all of @calls is a NaN. That is so for
 * events that take turns, and for @seconds if time is not among the events.
 */
static __inline__ __attribute__((__unused__)) void
likwid_markerGetRegion(const char *name, int *nr_events, double *events, double *seconds,
		       int *calls)
{
	struct pmcd_region_total totals[PMCD__MARKER_EVENTS];
	int nr_totals = pmcd_region_read(name, totals, PMCD__MARKER_EVENTS);
	int i, nr_stored = 0, room = nr_events && events ? *nr_events : 0;
	uint64_t most_calls = 0;

	if (nr_totals > PMCD__MARKER_EVENTS)
		nr_totals = PMCD__MARKER_EVENTS;
	for (i = 0; i < nr_totals; i++) {
		if (totals[i].calls > most_calls)
			most_calls = totals[i].calls;
	}
	if (seconds)
		*seconds = most_calls ? __builtin_nan("") : 0;

	for (i = 0; i < nr_totals; i++) {
		double count = totals[i].calls == most_calls ? totals[i].count : __builtin_nan("");

		if (!strcmp(totals[i].event, "time") || !strcmp(totals[i].event, "duration_time")) {
			if (seconds)
				*seconds = count / 1e9;
		} else if (nr_stored < room) {
			events[nr_stored++] = count;
		}
	}
	if (nr_events)
		*nr_events = nr_stored;
	if (calls)
		*calls = most_calls < __INT_MAX__ ? (int)most_calls : __INT_MAX__;
}

PMCD__MARKER void likwid_markerClose(void)
{
	pmcd_region_report();
}

PMCD__MARKER int likwid_markerWriteFile(const char *path)
{
	fprintf(stderr, "pmcdirect: '%s' is not written, since only likwid has that format: "
		"name a file for the report in PMCDIRECT_OUTPUT.\n", path);
	return -ENOSYS;
}

/*
 * Many programs define these macros themselves, before or after they include this file. C allows
 * a second definition only if it is spelt like the first, so the parameters have likwid's names.
 */
#ifndef LIKWID_MARKER_INIT
#ifdef LIKWID_PERFMON
#define LIKWID_MARKER_INIT			likwid_markerInit()
#define LIKWID_MARKER_THREADINIT		likwid_markerThreadInit()
#define LIKWID_MARKER_REGISTER(regionTag)	likwid_markerRegisterRegion(regionTag)
#define LIKWID_MARKER_START(regionTag)		likwid_markerStartRegion(regionTag)
#define LIKWID_MARKER_STOP(regionTag)		likwid_markerStopRegion(regionTag)
#define LIKWID_MARKER_GET(regionTag, nevents, events, time, count) \
	likwid_markerGetRegion(regionTag, nevents, events, time, count)
#define LIKWID_MARKER_RESET(regionTag)		likwid_markerResetRegion(regionTag)
#define LIKWID_MARKER_SWITCH			likwid_markerNextGroup()
#define LIKWID_MARKER_WRITE_FILE(markerfile)	likwid_markerWriteFile(markerfile)
#define LIKWID_MARKER_CLOSE			likwid_markerClose()
#else
#define LIKWID_MARKER_INIT
#define LIKWID_MARKER_THREADINIT
#define LIKWID_MARKER_REGISTER(regionTag)
#define LIKWID_MARKER_START(regionTag)
#define LIKWID_MARKER_STOP(regionTag)
#define LIKWID_MARKER_GET(regionTag, nevents, events, time, count)
#define LIKWID_MARKER_RESET(regionTag)
#define LIKWID_MARKER_SWITCH
#define LIKWID_MARKER_WRITE_FILE(markerfile)
#define LIKWID_MARKER_CLOSE
#endif
#endif

#endif
