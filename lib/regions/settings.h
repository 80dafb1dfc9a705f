/* SPDX-License-Identifier: MIT */
#ifndef PMCD_REGIONS_SETTINGS_H
#define PMCD_REGIONS_SETTINGS_H

#include "lib/plan/plan.h"

/* What the regions of this process count. It has one pass. */
extern struct pmcd_plan pmcd_region_plan;

int pmcd_region_read_settings(void);

#endif
