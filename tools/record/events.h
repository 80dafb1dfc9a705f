/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_RECORD_EVENTS_H
#define PMCD_TOOLS_RECORD_EVENTS_H

#include <linux/perf_event.h>
#include <pmcdirect.h>

#include "record/request.h"

#define MOST_SAMPLED	8

/* @name is for the metrics. @unit is "ns" or "". */
struct sampled {
	const char *name;
	const char *label;
	const char *unit;
};

/* The events as they were named. @why_by_time says why the clock stands in for some, or is NULL. */
struct events {
	struct sampled all[MOST_SAMPLED];
	unsigned int count;
	const char *why_by_time;
	bool has_kernel_mode;
};

/*
 * One of perf's descriptors. Each of its events counts @weight times for the event @index. @period
 * is 0 if the samples have theirs.
 */
struct source {
	int fd;
	unsigned int index;
	unsigned int weight;
	unsigned int period;
};

void choose_events(struct events *events, const struct request *request);
int open_events(struct perf_event_attr common, int thread, int cpu, struct source *sources);

#endif
