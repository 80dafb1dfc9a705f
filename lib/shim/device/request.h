/* SPDX-License-Identifier: MIT */
#ifndef PMCD_DEVICE_REQUEST_H
#define PMCD_DEVICE_REQUEST_H

#include "lib/shim/device/handle.h"

int pmcd_request(unsigned long command, void *request, const struct pmcd_refusal *why,
		 struct pmcd_handle *handle);

#endif
