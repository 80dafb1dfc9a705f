// SPDX-License-Identifier: MIT
/* The machine-wide switch for programs that read a counter with no library. */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "internal.h"

static int explain(int code, struct pmcd_private *private, const struct pmcd_refusal *why)
{
	struct pmcd_config config = { .size = sizeof(config), .refusal = *why };

	if (why->event < 0) {
		pmcd_parse_events("cycles", &private->events);
		config.refusal.event = 0;
	}
	return pmcd_explain_refusal(code, private, &config);
}

static int ask(unsigned long command, struct pmcd_private *private,
	       struct pmcd_open_access *request)
{
	int err = 0;

	private->fd = pmcd_open_device();
	if (private->fd < 0)
		return private->fd;
	if (ioctl(private->fd, command, request))
		err = explain(errno, private, &request->refusal);
	close(private->fd);
	return err;
}

static int copy_events(struct pmcd_open_access *request, const struct pmcd_events *events)
{
	unsigned int i;

	if (events->count > PMCD_MAX_OPEN_EVENTS)
		return pmcd_fail(E2BIG, "open access has at most %d further events: shorten the "
				 "list",
				 PMCD_MAX_OPEN_EVENTS);
	for (i = 0; i < events->count; i++) {
		if (events->events[i].type == PMCD_TYPE_CLOCK)
			return pmcd_fail(EINVAL, "'%.80s' is a clock, and on no counter: leave it "
					 "out",
					 events->names[i]);
		request->events[i] = events->events[i];
	}
	request->nr_events = events->count;
	return 0;
}

int pmcd_enable_open_access(const char *events, unsigned int flags)
{
	struct pmcd_open_access request = { .size = sizeof(request) };
	struct pmcd_private private = { };
	int err = events ? pmcd_parse_events(events, &private.events) : 0;

	if (flags & ~(PMCD_OPEN_ON | PMCD_OPEN_WRITABLE | PMCD_OPEN_DIVIDE))
		return pmcd_fail(EINVAL, "the flags have unknown bits: use PMCD_OPEN_WRITABLE and "
				 "PMCD_OPEN_DIVIDE");
	request.flags = flags | PMCD_OPEN_ON;
	return err ?: copy_events(&request, &private.events) ?:
	       ask(PMCD_IOC_SET_OPEN, &private, &request);
}

int pmcd_disable_open_access(void)
{
	struct pmcd_open_access request = { .size = sizeof(request) };
	struct pmcd_private private = { };

	return ask(PMCD_IOC_SET_OPEN, &private, &request);
}

int pmcd_get_open_access(struct pmcd_open_access *access)
{
	struct pmcd_private private = { };

	if (!access || access->size < sizeof(*access))
		return pmcd_fail(EINVAL, "set the size of the struct pmcd_open_access first");
	memset(&access->flags, 0, access->size - sizeof(access->size));
	return ask(PMCD_IOC_GET_OPEN, &private, access);
}
