/* SPDX-License-Identifier: MIT */
#ifndef PMCD_REGIONS_SETTINGS_H
#define PMCD_REGIONS_SETTINGS_H

#include <pmcdirect.h>
#include <pmcdirect_metrics.h>

#include "lib/base/base.h"

/**
 * struct pmcd_region_settings - what the regions of this process count
 * @list: the events, for pmcd_open()
 * @nr_events: how many there are
 * @names: the name of each event
 * @labels: what the report calls them. No two are alike.
 * @metrics: the metrics that can be worked out from those events
 */
struct pmcd_region_settings {
	char list[MAX_EVENT_TEXT + 2];
	unsigned int nr_events;
	char *names[PMCD_MAX_EVENTS];
	char *labels[PMCD_MAX_EVENTS];
	struct pmcd_metrics *metrics;
};

extern struct pmcd_region_settings pmcd_region_settings;

char *pmcd_region_variable(const char *name);
int pmcd_region_read_settings(void);

#endif
