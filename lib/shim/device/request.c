// SPDX-License-Identifier: MIT
/* Makes one request that needs no set, on a file of its own. */
#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/shim/device/handle.h"
#include "lib/shim/device/open.h"
#include "lib/shim/device/refusal.h"
#include "lib/shim/device/request.h"
#include "lib/shim/names/events.h"

/* @why is the refusal inside @request. @handle has the names of the events that it may blame. */
int pmcd_request(unsigned long command, void *request, const struct pmcd_refusal *why,
		 struct pmcd_handle *handle)
{
	struct pmcd_config config = { .size = sizeof(config) };
	int err = 0;

	handle->fd = pmcd_open_device();
	if (handle->fd < 0)
		return handle->fd;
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
