// SPDX-License-Identifier: MIT
/* Tells whether a set could be opened, and takes no counter. */

#include "lib/shim/sets/configure.h"

int pmcd_check(const char *events, const struct pmcd_options *options)
{
	struct pmcd_handle handle = { .fd = -1 };
	int err = pmcd_configure(&handle, events, options, PMCD_CHECK_ONLY);

	pmcd_release(&handle, handle.fd >= 0);
	return err;
}
