/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_STAT_PLAN_H
#define PMCD_TOOLS_STAT_PLAN_H

#include "lib/plan/plan.h"
#include "stat/sets.h"

/* With several passes, *@common is the event that each of them has. */
void make_plan(struct pmcd_plan *plan, unsigned int *common, struct sets *sets);

#endif
