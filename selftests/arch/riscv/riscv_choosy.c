// SPDX-License-Identifier: GPL-2.0
/* Firmware has two general counters for WORK, and only the one that it prefers for CHOOSY. */
#include "lib/helpers.h"

#define CHOOSY	"dTLB-load-misses"

TEST(whether_events_fit_does_not_depend_on_their_order)
{
	struct pmcd *set;

	EXPECT_EQ(0, try_open(CHOOSY "," WORK, NULL));
	set = open_set(WORK "," CHOOSY, NULL);
	EXPECT_EQ(3, work_of(MEASURE(set, work(3))));
	EXPECT_EQ(-EBUSY, try_open(WORK "," CHOOSY "," CHOOSY ":k", NULL));
}

TEST_HARNESS_MAIN
