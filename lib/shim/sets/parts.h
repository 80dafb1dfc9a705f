/* SPDX-License-Identifier: MIT */
#ifndef PMCD_SETS_PARTS_H
#define PMCD_SETS_PARTS_H

#include <stdbool.h>

#include "lib/shim/device/handle.h"

uint32_t pmcd_events_of_type(const struct pmcd_events *events, enum pmcd_event_type type);
int pmcd_open_parts(struct pmcd_handle *handle, const struct pmcd_config *config, int absence);

#endif
