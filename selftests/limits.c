// SPDX-License-Identifier: GPL-2.0
/* What a user can take, and what it costs, is bounded. */
#include <sys/resource.h>

#include "helpers.h"

FIXTURE(limit) { };
FIXTURE_SETUP(limit) { }
FIXTURE_TEARDOWN(limit) { }

TEST_F_TIMEOUT(limit, a_thread_cannot_pile_up_sets_without_end, 200)
{
	struct rlimit files = { 2 * PMCD_MAX_SETS, 2 * PMCD_MAX_SETS };
	struct pmcd *set;

	MUST(setrlimit(RLIMIT_NOFILE, &files));
	move_to(0);
	for (int i = 0; i < PMCD_MAX_SETS; i++)
		set = open_set(WORK, NULL);
	EXPECT_EQ(-EMFILE, try_open(WORK, NULL));
	EXPECT_ERROR_SAYS("2048 sets");
	EXPECT_EQ(2, work_of(MEASURE(set, work(2))));
	pmcd_close(set);
	EXPECT_EQ(0, try_open(WORK, NULL));
}

TEST(opening_and_closing_in_a_loop_does_not_wait_for_the_kernel)
{
	int64_t start;

	ASSERT_EQ(0, try_open(WORK, NULL));
	start = now_ms();
	for (int i = 0; i < 100; i++)
		ASSERT_EQ(0, try_open(WORK, NULL));
	EXPECT_GT(200, now_ms() - start);
}

TEST_HARNESS_MAIN
