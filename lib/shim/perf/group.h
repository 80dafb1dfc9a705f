/* SPDX-License-Identifier: MIT */
#ifndef PMCD_PERF_GROUP_H
#define PMCD_PERF_GROUP_H

#include <pmcdirect.h>
#include <stdbool.h>

#include "lib/shim/perf/event.h"
#include "lib/shim/perf/plan.h"

/**
 * struct pmcd_group - perf events that are on the counters together, or not at all
 * @plan: what it counts, and on which kind of core; or NULL if it has no event of the set
 * @cpu: the CPU that it counts, or -1 if it counts a thread
 * @nr_events: how many of its events are open
 * @missed: in the first group of a thread or CPU, the nanoseconds known to be uncounted
 * @events: the events. The first is the group's leader.
 * @events.fd: a descriptor, unless the program has closed that
 * @events.id: perf's number for the event
 * @events.page: its mapped page, or NULL
 */
struct pmcd_group {
	const struct pmcd_kind_plan *plan;
	int cpu;
	unsigned int nr_events;
	int64_t missed;
	struct {
		int fd;
		uint64_t id;
		struct perf_event_mmap_page *page;
	} events[PMCD_MAX_EVENTS];
};

/* What read() gives for a group. The times are in nanoseconds. */
struct pmcd_group_reading {
	uint64_t nr_events;
	uint64_t enabled;
	uint64_t running;
	uint64_t counts[PMCD_MAX_EVENTS];
};

int pmcd_group_add(struct pmcd_group *group, struct perf_event_attr *attr,
		   const struct pmcd_event *event, int thread);
int pmcd_group_read(const struct pmcd_group *group, struct pmcd_group_reading *reading);
void pmcd_group_control(const struct pmcd_group *group, unsigned long command);
void pmcd_group_close(struct pmcd_group *group, bool is_opener);

#endif
