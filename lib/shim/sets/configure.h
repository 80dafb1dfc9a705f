/* SPDX-License-Identifier: MIT */
#ifndef PMCD_SETS_CONFIGURE_H
#define PMCD_SETS_CONFIGURE_H

#include "lib/shim/device/handle.h"

int pmcd_configure(struct pmcd_handle *handle, const char *events,
		   const struct pmcd_options *given, uint32_t more_flags);
void pmcd_release(const struct pmcd_handle *handle, bool has_descriptor);

#endif
