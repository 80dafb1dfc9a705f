// SPDX-License-Identifier: GPL-2.0
/* Parses the list of events that kernel code gives to pmcd_open(). */
#include <linux/slab.h>

#include "base/refusal.h"
#include "common/event_list.h"
#include "common/event_name.h"
#include "core/core_kinds.h"
#include "kapi/event_names.h"
#include "kapi/kernel_set.h"

static int parse_event(const char *text, struct pmcd_event *event, struct pmcd_refusal *why)
{
	struct pmcd_name name;
	int err;

	switch (pmcd_name_parse(text, PMCD_EVENT_KERNEL, &name)) {
	case PMCD_NAME_GOOD:
		err = pmcd_pmu_select(&name, why);
		*event = name.event;
		return err;
	case PMCD_NAME_NOT_INTEL:
		return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);
	default:
		return pmcd_refuse(why, PMCD_REASON_NAME_UNKNOWN);
	}
}

static int parse_list(struct pmcd *set, struct pmcd_name_list list, char *name, size_t size,
		      struct pmcd_refusal *why)
{
	unsigned int count;
	int err;

	for (count = 0; pmcd_name_list_next(&list, name, size) != PMCD_LIST_END; count++) {
		why->event = count;
		if (count == PMCD_MAX_KERNEL_EVENTS)
			return pmcd_refuse(why, PMCD_REASON_TOO_MANY_EVENTS);
		err = parse_event(name, &set->events[count], why);
		if (err)
			return err;
	}
	why->event = -1;
	set->head.nr_events = count;
	return 0;
}

int pmcd_parse_kernel_events(struct pmcd *set, const char *events, struct pmcd_refusal *why)
{
	struct pmcd_name_list list = { events ?: "" };
	/* No name is longer than the list. */
	size_t size = strlen(list.rest) + 1;
	char *name = kmalloc(size, GFP_KERNEL);
	int err = name ? parse_list(set, list, name, size, why) : -ENOMEM;

	kfree(name);
	return err;
}
