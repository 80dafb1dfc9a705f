// SPDX-License-Identifier: GPL-2.0
/* What a user can take, and what it costs, is bounded. */
#include <sys/resource.h>

#include "lib/helpers.h"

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

static int64_t ms_for_100_opens(void)
{
	int64_t start = now_ms();

	for (int i = 0; i < 100; i++)
		pmcd_close(open_set(WORK, NULL));
	return now_ms() - start;
}

/* Compared, because on a real-time kernel perf itself waits for RCU at each. */
TEST(the_only_set_opens_and_closes_as_fast_as_a_second_one)
{
	struct pmcd *other = open_set("cycles", NULL);
	int64_t beside_other = ms_for_100_opens();

	pmcd_close(other);
	EXPECT_GT(beside_other + beside_other / 4 + 100, ms_for_100_opens());
}

TEST_HARNESS_MAIN
