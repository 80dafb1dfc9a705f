// SPDX-License-Identifier: GPL-2.0
/* From Intel's version 6 on, reserving the counters does not stop perf. */
#include "lib/helpers.h"

TEST(an_exclusive_set_is_refused_and_others_work)
{
	struct pmcd *set;

	EXPECT_EQ(-EOPNOTSUPP, try_open(WORK, OPTIONS(.flags = PMCD_EXCLUSIVE)));
	EXPECT_ERROR_SAYS("without PMCD_EXCLUSIVE");
	set = open_set(WORK, NULL);
	EXPECT_EQ(3, work_of(MEASURE(set, work(3))));
}

TEST(a_counter_that_perf_hides_from_rdpmc_is_read_by_system_call)
{
	struct pmcd *set;

	ask_test_module(TEST_HIDE_AT_START, true);
	set = open_set(WORK ",r010000c0", NULL);
	EXPECT_EQ(3, work_of(MEASURE(set, work(3))));
	EXPECT_EQ(3, work_in(MEASURE(set, work(3)).counts[1]));
	EXPECT_EQ(PMCD_READS_BY_SYSCALL, pmcd_properties(set));
	EXPECT_LT(0, ask_test_module(TEST_HIDE_AT_START, false));
}

TEST_HARNESS_MAIN
