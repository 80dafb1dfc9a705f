// SPDX-License-Identifier: GPL-2.0
/* A set that takes the whole PMU. */
#define SAFE_ON_REAL_MACHINES
#include "lib/perf.h"

#define EXCLUSIVE	OPTIONS(.flags = PMCD_EXCLUSIVE)

TEST(it_counts_over_switches_and_migrations)
{
	struct pmcd *set = open_set(WORK ",cycles", EXCLUSIVE);
	struct sample sample = MEASURE(set, move_to(0); work(3); move_to(1); work(4));

	EXPECT_EQ(7, work_of(sample));
	EXPECT_LT(0, sample.counts[1]);
}

TEST(it_keeps_other_sets_out_until_it_is_closed)
{
	struct pmcd *set = open_set(WORK, EXCLUSIVE);
	char words[64];

	EXPECT_EQ(-EBUSY, try_open(WORK, NULL));
	sprintf(words, "process %d (exclusive) holds all", getpid());
	EXPECT_ERROR_SAYS(words);
	EXPECT_EQ(-EBUSY, try_open(WORK, EXCLUSIVE));
	pmcd_close(set);
	EXPECT_EQ(0, try_open(WORK, NULL));
}

TEST(it_keeps_perf_out_until_it_is_closed)
{
	unsigned int room = perf_room(1);
	struct pmcd *set = open_set(WORK, EXCLUSIVE);

	EXPECT_EQ(0, perf_room(1));
	pmcd_close(set);
	EXPECT_EQ(room, perf_room(1));
}

TEST(it_is_refused_while_another_set_exists)
{
	struct pmcd *set = open_set("cycles", OPTIONS(.cpus = "1"));

	EXPECT_EQ(-EBUSY, try_open(WORK, EXCLUSIVE));
	EXPECT_ERROR_SAYS("needs every counter");
	EXPECT_EQ(0, try_open(WORK, NULL));
	pmcd_close(set);
	EXPECT_EQ(0, try_open(WORK, EXCLUSIVE));
}

TEST(it_is_refused_while_perf_has_pinned_an_event)
{
	int fd;

	if (!perf_has_driver())
		SKIP(return, "perf has no driver");
	fd = PERF_OPEN(1, PERF_GENERIC(CPU_CYCLES), .pinned = 1);
	EXPECT_EQ(-EBUSY, try_open(WORK, EXCLUSIVE));
	EXPECT_ERROR_SAYS("perf");
	close(fd);
	EXPECT_EQ(0, try_open(WORK, EXCLUSIVE));
}

int main(int argc, char **argv)
{
	return run_without_watchdog(argc, argv);
}
