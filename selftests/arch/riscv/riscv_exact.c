// SPDX-License-Identifier: GPL-2.0
/* cycle and instret, counted exactly. */
#define ALSO_THROUGH_PERF
#include <sys/random.h>

#include "lib/open.h"

/* Interrupts are counted too, so the least of several is the loop's own. */
static uint64_t least_for(struct pmcd *set, uint64_t turns)
{
	uint64_t least = UINT64_MAX;

	for (int i = 0; i < 10; i++) {
		uint64_t count = measure_loop(set, turns).counts[0];

		least = count < least ? count : least;
	}
	return least;
}

TEST(a_loop_counts_its_instructions)
{
	struct pmcd *set = open_set("instructions", NULL);
	uint64_t one_turn = least_for(set, 1);

	TH_LOG("an empty sample counts %lu instructions", (unsigned long)one_turn - 2);
	EXPECT_GE(THROUGH_PERF ? 400 : 24, one_turn - 2);
	EXPECT_EQ(one_turn + 200000, least_for(set, 100001));
}

TEST(a_read_is_cheap)
{
	uint64_t cost = cost_of_read(open_set("instructions", NULL));

	TH_LOG("pmcd_read costs %lu instructions", (unsigned long)cost);
	EXPECT_LT(5, cost);
	EXPECT_GE(THROUGH_PERF ? 60 : 45, cost);
}

static void work_in_kernel(void)
{
	static char sink[1 << 16];

	MUST(getrandom(sink, sizeof(sink), GRND_INSECURE));
}

MODULE_TEST(the_set_leaves_the_kernel_out_or_says_that_it_cannot)
{
	unsigned int properties = FILTERS_WORK ? 0 : PMCD_UNFILTERED;
	struct pmcd *set = open_set("instructions", NULL);
	struct sample sample = MEASURE(set, work_in_kernel());

	EXPECT_EQ(0, sample.flags & PMCD_INVALID);
	EXPECT_TRUE(FILTERS_WORK ? sample.counts[0] < 1000 : sample.counts[0] > 100000)
		TH_LOG("it counts %lu", (unsigned long)sample.counts[0]);
	EXPECT_EQ(properties, pmcd_properties(set));
	EXPECT_EQ(properties, pmcd_properties(open_set("cycles:uk,cycles:k", NULL)));
	EXPECT_EQ(0, pmcd_properties(open_set("cycles:uk,instructions:uk", NULL)));
}

TEST(a_busy_neighbour_is_left_out)
{
	struct pmcd *set = open_set("instructions", NULL);
	pid_t neighbour = SPAWN(spin(100000000));
	struct sample sample = measure_loop(set, 30000000);

	EXPECT_EQ(PMCD_SWITCHED, sample.flags);
	EXPECT_LE(60000000, sample.counts[0]);
	EXPECT_GE(61000000, sample.counts[0]);
	kill_holder(neighbour);
}

/* Where firmware gives cycles and instructions no other counter, perf has to wait. */
MODULE_TEST(perf_cannot_stop_or_reset_ours)
{
	struct pmcd *set = open_set("instructions", NULL);
	struct perf_event_attr attr = { PERF_GENERIC(INSTRUCTIONS) };
	struct sample sample = MEASURE(set, spin(5000000);
				       close(perf_try_open(-1, attr));
				       spin(5000000));

	EXPECT_LE(20000000, sample.counts[0]);
	EXPECT_GE(21000000, sample.counts[0]);
}

#if !THROUGH_PERF
TEST_F(open, gives_rdcycle_and_rdinstret)
{
	EXPECT_OPEN();
	EXPECT_RUNS("bare further 2");
}
#endif

TEST_HARNESS_MAIN
