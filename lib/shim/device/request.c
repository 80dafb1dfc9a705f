// SPDX-License-Identifier: MIT
/* Makes one request that needs no set, on a file of its own. */
#include <sys/ioctl.h>

#include "lib/shim/device/device.h"

/* @why is the refusal inside @argument. @events are those that it may blame, or NULL. */
int pmcd_ask_module(unsigned long command, void *argument, const struct pmcd_refusal *why,
		    const struct pmcd_events *events)
{
	/* Open access counts cycles without being asked to. */
	struct pmcd_request request = {
		.events = { 1, { { PMCD_TYPE_HARDWARE, PMCD_EVENT_USER } }, { "cycles" } },
		.config.size = sizeof(request.config),
	};
	int err = pmcd_choose_backend(&request.fd, &request.why_not);

	if (err)
		return err;
	if (request.why_not)
		return pmcd_fail_for_module(request.why_not, command == PMCD_IOC_HOLDERS ?
					    "perf cannot tell who holds counters" :
					    "perf has no open access");
	if (ioctl(request.fd, command, argument)) {
		request.config.refusal = *why;
		if (events && why->event >= 0)
			request.events = *events;
		else
			request.config.refusal.event = 0;
		err = pmcd_explain_refusal(errno, &request);
	}
	close(request.fd);
	return err;
}
