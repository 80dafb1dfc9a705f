// SPDX-License-Identifier: GPL-2.0
/* From Intel's version 6 on, reserving the counters does not stop perf. */
#include "helpers.h"

TEST(an_exclusive_set_is_refused_and_others_work)
{
	struct pmcd *set;

	EXPECT_EQ(-EOPNOTSUPP, try_open(WORK, OPTIONS(.flags = PMCD_EXCLUSIVE)));
	EXPECT_ERROR_SAYS("without PMCD_EXCLUSIVE");
	set = open_set(WORK, NULL);
	EXPECT_EQ(3, work_of(MEASURE(set, work(3))));
}

TEST_HARNESS_MAIN
