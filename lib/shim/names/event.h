/* SPDX-License-Identifier: MIT */
#ifndef PMCD_NAMES_EVENT_H
#define PMCD_NAMES_EVENT_H

#include "common/event_name.h"

int pmcd_parse_name(const char *text, struct pmcd_name *name);

#endif
