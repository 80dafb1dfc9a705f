// SPDX-License-Identifier: MIT
/* The machine-wide switch for programs that read a counter with no library. */
#include "lib/shim/device/device.h"

/* The module shows these events to others, so a generic name stays generic. */
static int take_names(struct pmcd_event_list *list)
{
	int err = 0;

	list->all.count = list->count;
	for (unsigned int i = 0; !err && i < list->count; i++) {
		list->all.names[i] = list->names[i];
		err = pmcd_parse_event(list->names[i], &list->all.events[i]);
	}
	return err;
}

static int copy_events(struct pmcd_open_access *request, const struct pmcd_events *events)
{
	unsigned int i;

	if (events->count > PMCD_MAX_OPEN_EVENTS)
		return pmcd_fail(E2BIG, "open access has at most %d further events: shorten the "
				 "list", PMCD_MAX_OPEN_EVENTS);
	for (i = 0; i < events->count; i++) {
		if (events->events[i].type == PMCD_TYPE_CLOCK)
			return pmcd_fail(EINVAL, "'%.80s' is a clock, and on no counter: leave it "
					 "out", events->names[i]);
		if (pmcd_is_kernels(&events->events[i]))
			return pmcd_fail(EINVAL, KERNELS_EVENT, events->names[i]);
		if (events->events[i].flags & PMCD_EVENT_PMU_MASK)
			return pmcd_fail(EINVAL, "'%.80s' is for one kind of core, and open access "
					 "is the same on all: leave the PMU's name out",
					 events->names[i]);
		request->events[i] = events->events[i];
	}
	request->nr_events = events->count;
	return 0;
}

int pmcd_enable_open_access(const char *events, unsigned int flags)
{
	struct pmcd_open_access request = { .size = sizeof(request) };
	struct pmcd_event_list list = { };
	int err = events ? pmcd_parse_events(events, &list) : 0;

	if (flags & ~(PMCD_OPEN_ON | PMCD_OPEN_WRITABLE | PMCD_OPEN_DIVIDE))
		return pmcd_fail(EINVAL, "the flags have unknown bits: use PMCD_OPEN_WRITABLE and "
				 "PMCD_OPEN_DIVIDE");
	request.flags = flags | PMCD_OPEN_ON;
	return err ?: take_names(&list) ?: copy_events(&request, &list.all) ?:
	       pmcd_ask_module(PMCD_IOC_SET_OPEN, &request, &request.refusal, &list.all);
}

int pmcd_disable_open_access(void)
{
	struct pmcd_open_access request = { .size = sizeof(request) };

	return pmcd_ask_module(PMCD_IOC_SET_OPEN, &request, &request.refusal, NULL);
}

int pmcd_get_open_access(struct pmcd_open_access *access)
{
	return pmcd_clear_sized(access, OPEN_ACCESS_V1_SIZE, "pmcd_open_access") ?:
	       pmcd_ask_module(PMCD_IOC_GET_OPEN, access, &access->refusal, NULL);
}
