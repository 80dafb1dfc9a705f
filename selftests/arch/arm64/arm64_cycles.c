// SPDX-License-Identifier: GPL-2.0
/* perf can give a reader 64-bit cycles only on the cycle counter, where the others are narrow. */
#include "lib/perf.h"

#define LONG_AND_READABLE	3

FIXTURE(cycles) { };

FIXTURE_SETUP(cycles)
{
	move_to(0);
	write_file(PERF_USER_ACCESS, "1");
}

FIXTURE_TEARDOWN(cycles)
{
	write_file(PERF_USER_ACCESS, PERF_USER_ACCESS_DEFAULT);
}

static int open_long_cycles(void)
{
	return PERF_OPEN(-1, PERF_GENERIC(CPU_CYCLES), .config1 = LONG_AND_READABLE);
}

static void expect_both_count(struct __test_metadata *_metadata, struct pmcd *set, int fd)
{
	uint64_t before = perf_read(fd).count, ours = measure_loop(set, 1000000).counts[0];
	struct perf_reading after = perf_read(fd);

	EXPECT_EQ(2000, ours / 1000);
	EXPECT_EQ(2000, (after.count - before) / 1000);
	EXPECT_EQ(after.enabled, after.running);
}

TEST_F(cycles, a_set_moves_off_it_and_loses_nothing)
{
	struct pmcd *set = open_set("cycles", NULL);
	struct sample sample;
	int fd;

	sample = MEASURE(set, spin(1000000); fd = open_long_cycles(); spin(1000000));
	EXPECT_EQ(4000, sample.counts[0] / 1000);
	expect_both_count(_metadata, set, fd);
}

TEST_F(cycles, a_later_set_leaves_it_alone)
{
	int fd = open_long_cycles();

	expect_both_count(_metadata, open_set("cycles", NULL), fd);
}

TEST_HARNESS_MAIN
