/* SPDX-License-Identifier: MIT */
#ifndef PMCD_DEVICE_REFUSAL_H
#define PMCD_DEVICE_REFUSAL_H

#include "lib/shim/device/handle.h"

int pmcd_explain_refusal(int code, const struct pmcd_handle *set,
			 const struct pmcd_config *config);

#endif
