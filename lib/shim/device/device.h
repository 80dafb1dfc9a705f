/* SPDX-License-Identifier: MIT */
/* Counts with the module, and puts its refusals into words. */
#ifndef PMCD_DEVICE_H
#define PMCD_DEVICE_H

#include "lib/shim/part/part.h"

/* The least that a caller's structures can be, however they grow. */
#define INFO_V1_SIZE		88
#define OPEN_ACCESS_V1_SIZE	264

int pmcd_open_module_part(struct pmcd_part **part, struct pmcd_request *request);
int pmcd_ask_module(unsigned long command, void *argument, const struct pmcd_refusal *why,
		    const struct pmcd_events *events);

/* These return -@code. @request->config has the refusal. */
int pmcd_explain_refusal(int code, const struct pmcd_request *request);
int pmcd_explain_missing(int code, const struct pmcd_request *request);

#endif
