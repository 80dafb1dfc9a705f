/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_KAPI_EVENT_NAMES_H
#define PMCD_KAPI_EVENT_NAMES_H

#include "kapi/kernel_set.h"

int pmcd_parse_kernel_events(struct pmcd *set, const char *events, struct pmcd_refusal *why);

#endif
