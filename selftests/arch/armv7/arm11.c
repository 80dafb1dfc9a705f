// SPDX-License-Identifier: GPL-2.0
/* The ARM1176. In its model an instruction takes 3 cycles. */
#include "lib/open.h"
#include "lib/unfiltered.h"

#define LONG_TURNS	10000000
/* Far more than the interrupts during a loop of that length. */
#define SLACK		(LONG_TURNS / 2)

#define EXPECT_ABOUT(expected, count) do {		\
	uint64_t count_ = count;			\
							\
	EXPECT_LE(expected, count_);			\
	EXPECT_GT((expected) + SLACK, count_);		\
} while (0)

static uint64_t least_by_perf(int fd, unsigned long turns)
{
	uint64_t least = UINT64_MAX;

	for (int i = 0; i < 20; i++) {
		uint64_t count = perf_read(fd).count;

		spin(turns);
		count = perf_read(fd).count - count;
		least = count < least ? count : least;
	}
	return least;
}

TEST(linuxs_own_driver_accepts_the_model)
{
	int instructions, cycles;

	if (!perf_has_driver())
		SKIP(return, "perf has no driver");
	instructions = PERF_OPEN(-1, PERF_GENERIC(INSTRUCTIONS));
	cycles = PERF_OPEN(-1, PERF_GENERIC(CPU_CYCLES));
	EXPECT_EQ(2 * TURNS,
		  least_by_perf(instructions, TURNS + 1) - least_by_perf(instructions, 1));
	EXPECT_EQ(6 * TURNS, least_by_perf(cycles, TURNS + 1) - least_by_perf(cycles, 1));
}

TEST(a_loop_is_counted_by_system_call_on_all_three_counters)
{
	struct pmcd *set = open_set("branches,instructions,cycles", NULL);

	EXPECT_EQ(PMCD_READS_BY_SYSCALL | PMCD_UNFILTERED, pmcd_properties(set));
	EXPECT_EQ(0, count_of_turns(set, 0));
	EXPECT_EQ(2 * TURNS, count_of_turns(set, 1));
	EXPECT_EQ(6 * TURNS, count_of_turns(set, 2));
	EXPECT_EQ(-EBUSY, try_open("branch-misses", NULL));
	pmcd_close(set);
	EXPECT_EQ(0, try_open("branch-misses,L1-dcache-loads", NULL));
	EXPECT_EQ(-EOPNOTSUPP, try_open("r8", NULL));
}

TEST(another_process_is_left_out_unless_it_is_in_the_scope)
{
	struct pmcd *thread = open_set("instructions", NULL);
	struct pmcd *family = open_set("instructions", PROCESS(.flags = PMCD_CHILDREN));

	IN_CHILD(spin(LONG_TURNS));
	spin(LONG_TURNS);
	EXPECT_ABOUT(2 * LONG_TURNS, total(thread));
	EXPECT_ABOUT(4 * LONG_TURNS, total(family));
}

TEST(a_count_goes_on_past_32_bits)
{
	struct pmcd *set = open_set("instructions,cycles", NULL);
	struct sample sample = measure_loop(set, 80 * LONG_TURNS);

	EXPECT_EQ(0, sample.flags & PMCD_INVALID);
	EXPECT_LT(1ULL << 32, sample.counts[1]);
	EXPECT_GT(SLACK, llabs((int64_t)(sample.counts[1] - 3 * sample.counts[0])));
}

TEST(open_access_is_refused_with_the_reason)
{
	EXPECT_EQ(1, shell("pmcdirect enable"));
	EXPECT_SAID("cannot safely let programs read");
}

/* This core has no ISB, and the reads must do without one rather than catch its signal. */
TEST(a_sample_needs_no_signal_handler)
{
	struct pmcd *set = open_set("cycles", NULL);

	EXPECT_EQ(SIG_DFL, signal(SIGILL, SIG_DFL));
	EXPECT_EQ(0, MEASURE(set, spin(1000)).flags & PMCD_INVALID);
}

TEST_HARNESS_MAIN
