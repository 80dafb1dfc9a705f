/* SPDX-License-Identifier: MIT */
#ifndef PMCD_DEVICE_REFUSAL_H
#define PMCD_DEVICE_REFUSAL_H

#include "lib/shim/device/handle.h"

#define NO_SUCH_CPU \
	"CPU %d is offline or does not exist: choose from /sys/devices/system/cpu/online"

int pmcd_explain_refusal(int code, const struct pmcd_handle *set,
			 const struct pmcd_config *config);

#endif
