// SPDX-License-Identifier: GPL-2.0
/* However many sets a user has, all count and the machine is no slower. Needs an exact clock. */
#include <semaphore.h>

#include "lib/sleeps.h"

static struct pmcd *sets[PMCD_MAX_SETS];

FIXTURE(many) { };
FIXTURE_TEARDOWN(many) { }

FIXTURE_SETUP(many)
{
	allow_many_files();
	move_to(0);
}

static const char *most_events(void)
{
	static char list[PMCD_MAX_EVENTS * 32];
	char *end = list;

	for (int i = 0; i < PMCD_MAX_EVENTS; i++)
		end += sprintf(end, "%s,", i % 2 ? "cycles" : WORK);
	return list;
}

TEST_F_TIMEOUT(many, cost_a_sleep_little_more_than_one, 300)
{
	struct pmcd *first = open_set(WORK, NULL);
	int64_t with_one = ns_for_sleep(), with_all;

	for (int i = 1; i < PMCD_MAX_SETS; i++)
		open_set(most_events(), NULL);
	for (int i = 0; i < PMCD_MAX_SETS; i++)
		open_set(most_events(), PROCESS(.flags = i % 2 ? PMCD_CHILDREN : 0));
	with_all = ns_for_sleep();
	TH_LOG("%jd ns with one set, %jd with all", (intmax_t)with_one, (intmax_t)with_all);
	EXPECT_GT(MOST_TIMES_SLOWER * with_one, with_all);
	EXPECT_EQ(2, work_of(MEASURE(first, work(2))));
}

/* Every child inherits all that came before it, so these make 20,000 links. */
static void open_each_before_a_fork(void)
{
	setpgid(0, 0);
	for (int i = 0; i < 200; i++) {
		open_set(WORK, PROCESS(.flags = PMCD_CHILDREN));
		SPAWN(pause());
	}
	raise(SIGSTOP);
}

TEST_F_TIMEOUT(many, of_others_cost_a_sleep_nothing, 300)
{
	pid_t holder = spawn_holder(WORK, NULL), crowd;
	int64_t with_one = ns_for_sleep(), worst = 0;

	crowd = SPAWN(open_each_before_a_fork());
	MUST(waitpid(crowd, NULL, WUNTRACED));
	/* Each has another process, which may fall into a bucket with one of those. */
	for (int i = 0; i < 40; i++) {
		int64_t took = ns_for_sleep();

		worst = took > worst ? took : worst;
	}
	EXPECT_GT(with_one + with_one / 50, worst);
	MUST(kill(-crowd, SIGKILL));
	wait_for(crowd);
	kill_holder(holder);
}

/* A program that maps the page itself needs it to be right at once. */
TEST_F(many, are_all_read_inline_and_in_any_order)
{
	struct pmcd_snapshot starts[40], stop;
	struct sample sample;

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		sets[i] = open_set(WORK, NULL);
		pmcd_start(sets[i], &starts[i]);
		work(1);
	}
	be_switched_out();
	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		EXPECT_NE(0, page_of(sets[i])->window_reader);
		pmcd_stop(sets[i], &stop);
		sample.flags = pmcd_delta(sets[i], &starts[i], &stop, sample.counts);
		EXPECT_EQ(0, sample.flags & PMCD_INVALID);
		/* Each count spans the opening or the reading of all the other sets. */
		EXPECT_EQ(ARRAY_SIZE(starts) - i, work_among_others(sample.counts[0]));
		EXPECT_EQ(ARRAY_SIZE(starts) - i, work_among_others(total(sets[i])));
	}
}

static int64_t ns_to_close(int count)
{
	int64_t start = now_ns();

	while (count--)
		pmcd_close(sets[count]);
	return now_ns() - start;
}

static void open_hundred(const struct pmcd_options *options)
{
	for (int i = 0; i < 100; i++)
		sets[i] = open_set(WORK, options);
}

static sem_t opened;

static void *open_hundred_and_stay(void *unused)
{
	open_hundred(NULL);
	sem_post(&opened);
	pause();
	return unused;
}

TEST_F(many, close_without_waiting_for_other_cpus)
{
	int64_t own;

	open_set(WORK, NULL);
	open_hundred(NULL);
	own = ns_to_close(100);
	open_hundred(PROCESS(.flags = PMCD_CHILDREN));
	EXPECT_GT(3 * own, ns_to_close(100));

	sem_init(&opened, 0, 0);
	start_thread(open_hundred_and_stay, NULL);
	sem_wait(&opened);
	EXPECT_GT(3 * own, ns_to_close(100));
}

TEST_HARNESS_MAIN
