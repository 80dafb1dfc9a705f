/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_STAT_PLAN_H
#define PMCD_TOOLS_STAT_PLAN_H

#include "stat/events.h"

unsigned int fit_events(struct pmcd_plan *plan, struct sets *sets);

#endif
