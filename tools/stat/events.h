/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_STAT_EVENTS_H
#define PMCD_TOOLS_STAT_EVENTS_H

#include "stat/sets.h"

/* The @left_out of a column on a machine that has no counters. */
#define NO_COUNTERS	(-ENODEV)
/* The name of a column whose counts are taken from the command's rusage. */
#define FROM_USAGE	"dummy"

unsigned int choose_events(struct pmcd_plan *plan, struct sets *sets);
int checked(int result);

static inline bool is_not_supported(const struct pmcd_column *column)
{
	return column->left_out && column->left_out != -EBUSY;
}

#endif
