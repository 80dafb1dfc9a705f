// SPDX-License-Identifier: GPL-2.0
/* Many sets on few counters. */
#define SAFE_ON_REAL_MACHINES
#include <sys/prctl.h>

#include "lib/perf.h"

/* As many spare events as can be opened now: the NMI watchdog may have a counter. */
static unsigned int room(void)
{
	unsigned int count = describe(0).general_counters;

	while (count && try_open(spare_events(0, count), NULL))
		count--;
	return count;
}

static void *count_own_work(void *units)
{
	struct pmcd *set = open_set(WORK ",cycles", NULL);
	long right = 0;

	for (int i = 0; i < 5; i++)
		right += work_of(MEASURE(set, work(1); usleep(1000); work((long)units))) ==
			 (long)units + 1;
	pmcd_close(set);
	return (void *)right;
}

static int run_threads(void)
{
	pthread_t threads[8];
	int right = 0;

	for (long i = 0; i < ARRAY_SIZE(threads); i++)
		threads[i] = start_thread(count_own_work, (void *)i);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		right += join(threads[i]);
	return right;
}

TEST(many_processes_and_threads_count_at_once)
{
	pid_t children[8];

	for (size_t i = 0; i < ARRAY_SIZE(children); i++)
		children[i] = SPAWN(_exit(run_threads()));
	for (size_t i = 0; i < ARRAY_SIZE(children); i++)
		EXPECT_EQ(8 * 5, wait_for(children[i]));
}

TEST(sets_of_one_event_share_a_counter_and_keep_their_own_totals)
{
	unsigned int beside_one = 0;
	struct pmcd *sets[100];
	uint64_t totals[100];

	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		sets[i] = open_set("cycles," WORK, NULL);
		if (!i)
			beside_one = perf_room(0);
		work(1);
	}
	EXPECT_EQ(beside_one, perf_room(0));
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		uint64_t counts[2];

		ASSERT_EQ(0, pmcd_read(sets[i], counts));
		totals[i] = counts[1];
		if (i)
			EXPECT_EQ(1, work_in(totals[i - 1] - totals[i]));
		pmcd_close(sets[i]);
	}
}

TEST(running_out_says_how_many_there_are_and_who_has_them)
{
	unsigned int available = room();
	struct pmcd_info info = describe(0);
	char words[64];
	pid_t holder;

	prctl(PR_SET_NAME, "hoarder\033");
	holder = spawn_holder(spare_events(0, available - 1), NULL);
	EXPECT_EQ(-EBUSY, try_open(spare_events(available, 2), NULL));

	sprintf(words, "'" SPARE_EVENT_FORMAT "'", SPARE_EVENT_FIRST + available + 1);
	EXPECT_ERROR_SAYS(words);
	sprintf(words, "has %u counters (%u general", info.general_counters + info.fixed_counters,
		info.general_counters);
	EXPECT_ERROR_SAYS(words);
	sprintf(words, "process %d (hoarder?) holds %u", holder, available - 1);
	EXPECT_ERROR_SAYS(words);

	/* The failed open kept nothing, and what the holder counts is still to be had. */
	EXPECT_EQ(0, try_open(spare_events(0, available), NULL));
	kill_holder(holder);
	EXPECT_EQ(0, try_open(spare_events(available, available), NULL));
}

TEST(a_set_takes_counters_only_on_its_cpus)
{
	unsigned int available = room();

	open_set(spare_events(0, available), OPTIONS(.cpus = "1"));
	EXPECT_EQ(0, try_open(spare_events(available, available), OPTIONS(.cpus = "0")));
	EXPECT_EQ(-EBUSY, try_open(spare_events(available, available), NULL));
	EXPECT_ERROR_SAYS("CPU 1 has");
	EXPECT_EQ(0, try_open(spare_events(2 * available, available), OPTIONS(.cpus = "0")));
}

TEST_HARNESS_MAIN
