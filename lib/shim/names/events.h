/* SPDX-License-Identifier: MIT */
#ifndef PMCD_NAMES_EVENTS_H
#define PMCD_NAMES_EVENTS_H

#include <uapi/pmcdirect.h>

#include "lib/base/util.h"

#define KERNELS_EVENT	"the kernel counts '%.80s', and it is on no counter: leave it out"

/* The events of a set, parsed. @names and @labels point into @text. */
struct pmcd_events {
	unsigned int count;
	struct pmcd_event events[PMCD_MAX_EVENTS];
	const char *names[PMCD_MAX_EVENTS];
	const char *labels[PMCD_MAX_EVENTS];
	char text[MAX_EVENT_TEXT + 1];
};

int pmcd_parse_events(const char *text, struct pmcd_events *events);

#endif
