// SPDX-License-Identifier: MIT
/* Makes one request that needs no set, on a file of its own. */
#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/base/backend.h"
#include "lib/shim/device/handle.h"
#include "lib/shim/device/refusal.h"
#include "lib/shim/device/request.h"
#include "lib/shim/names/events.h"

/* @why is the refusal inside @request. @handle has the names of the events that it may blame. */
int pmcd_request(unsigned long command, void *request, const struct pmcd_refusal *why,
		 struct pmcd_handle *handle)
{
	struct pmcd_config config = { .size = sizeof(config) };
	int absence, err = pmcd_choose_backend(&handle->fd, &absence);

	if (err)
		return err;
	if (absence)
		return pmcd_fail_for_module(absence, command == PMCD_IOC_HOLDERS ?
					    "perf cannot tell who holds counters" :
					    "perf has no open access");
	if (ioctl(handle->fd, command, request)) {
		err = errno;
		config.refusal = *why;
		/* Open access counts cycles without being asked to. */
		if (why->event < 0) {
			pmcd_parse_events("cycles", &handle->events);
			config.refusal.event = 0;
		}
		err = pmcd_explain_refusal(err, handle, &config);
	}
	close(handle->fd);
	return err;
}
