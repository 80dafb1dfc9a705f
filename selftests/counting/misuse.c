// SPDX-License-Identifier: GPL-2.0
/* A set in the wrong hands gives the right number or an error, and never a signal. */
#define ALSO_THROUGH_PERF
#define SAFE_ON_REAL_MACHINES
#include <sys/time.h>

#include "lib/helpers.h"

static void *use_as_stranger(void *set)
{
	uint64_t count;

	return (void *)(long)(work_of(MEASURE(set, spin(10))) == -1 &&
			      strstr(pmcd_error(), "another thread") &&
			      pmcd_read(set, &count) == -EPERM &&
			      !pmcd_read_cpu(set, PMCD_ALL_CPUS, &count) && work_in(count) == 4);
}

static void *use_beside_own_set(void *set)
{
	open_set(WORK, NULL);
	work(9);
	return use_as_stranger(set);
}

TEST(another_thread_gets_errors_or_asks_for_the_totals)
{
	struct pmcd *set = open_set(WORK, NULL);

	work(4);
	EXPECT_TRUE(join(start_thread(use_as_stranger, set)));
	EXPECT_TRUE(join(start_thread(use_beside_own_set, set)));
	EXPECT_EQ(4, work_in(total(set)));
}

TEST(so_does_a_forked_child)
{
	struct pmcd *set = open_set(WORK, NULL);

	work(4);
	EXPECT_EQ(1, IN_CHILD(_exit(!!use_as_stranger(set))));
	EXPECT_EQ(1, IN_CHILD(_exit(!!use_beside_own_set(set))));
	EXPECT_EQ(0, IN_CHILD(pmcd_close(set)));
	EXPECT_EQ(2, work_of(MEASURE(set, work(2))));
}

TEST(a_fork_inside_a_sample_spoils_only_the_childs)
{
	struct pmcd *set = open_set(WORK, NULL);
	struct sample sample;
	pid_t child;

	sample = MEASURE(set, work(2); child = fork());
	if (!child)
		_exit(work_of(sample) == -1);
	EXPECT_EQ(1, wait_for(child));
	EXPECT_EQ(2, work_of(sample));
}

static void *open_or_use(void *set)
{
	struct pmcd *old = *(struct pmcd **)set;

	if (old)
		return (void *)(long)work_of(MEASURE(old, spin(10)));
	*(struct pmcd **)set = open_set(WORK, NULL);
	return NULL;
}

/* libc gives the second thread the first one's stack and thread pointer. */
TEST(a_new_thread_is_not_taken_for_a_dead_one)
{
	for (int i = 0; i < 20; i++) {
		struct pmcd *set = NULL;

		join(start_thread(open_or_use, &set));
		EXPECT_EQ(-1, join(start_thread(open_or_use, &set)));
		pmcd_close(set);
	}
}

/* The kernel frees a thread's own files after it has let pthread_join() return. */
static void *open_and_end_slowly(void *set)
{
	move_to(1);
	open_or_use(set);
	MUST(unshare(CLONE_FILES));
	MUST(fallocate(memfd_create("ballast", 0), 0, 0, 16 << 20));
	return NULL;
}

TEST(nor_for_one_that_is_still_ending)
{
	for (int i = 0; i < 5; i++) {
		struct pmcd *set = NULL;

		move_to(0);
		join(start_thread(open_and_end_slowly, &set));
		EXPECT_EQ(-1, join(start_thread(open_or_use, &set)));
		pmcd_close(set);
	}
}

static struct pmcd *shared;
static volatile unsigned int handled, handled_wrongly;

static void measure_in_handler(int number __attribute__((unused)))
{
	handled_wrongly += work_of(MEASURE(shared, work(1))) != 1;
	handled++;
}

TEST(a_signal_handler_may_interrupt_a_read_with_its_own)
{
	struct itimerval soon = { .it_value.tv_usec = 300 };
	uint64_t last = 0;

	shared = open_set(WORK, NULL);
	signal(SIGALRM, measure_in_handler);
	while (handled < 500) {
		unsigned int earlier = handled;

		MUST(setitimer(ITIMER_REAL, &soon, NULL));
		while (handled == earlier) {
			int64_t seen = work_of(MEASURE(shared));
			uint64_t now = total(shared);

			ASSERT_TRUE(!seen || (seen == 1 && handled != earlier));
			ASSERT_LE(last, now);
			last = now;
		}
	}
	EXPECT_EQ(0, handled_wrongly);
}

TEST(snapshots_that_do_not_belong_together_are_flagged)
{
	struct pmcd *set = open_set(WORK, NULL), *other = open_set(WORK, NULL);
	struct pmcd_snapshot before, after, blank = { };
	uint64_t count;

	pmcd_start(set, &before);
	work(1);
	pmcd_stop(set, &after);
	EXPECT_TRUE(pmcd_delta(set, &after, &before, &count) & PMCD_INVALID);
	EXPECT_ERROR_SAYS("wrong order");
	EXPECT_EQ(0, count);
	EXPECT_TRUE(pmcd_delta(other, &before, &after, &count) & PMCD_INVALID);
	EXPECT_ERROR_SAYS("not of this set");
	EXPECT_TRUE(pmcd_delta(set, &blank, &after, &count) & PMCD_INVALID);
	EXPECT_TRUE(pmcd_delta(set, &blank, &blank, &count) & PMCD_INVALID);
}

TEST(a_closed_descriptor_is_an_error_and_no_count)
{
	struct pmcd *set = open_set(WORK, PROCESS(.flags = process_flags()));
	uint64_t count;

	closefrom(3);
	EXPECT_EQ(-1, work_of(MEASURE(set, work(1))));
	EXPECT_EQ(-EBADF, pmcd_read(set, &count));
	EXPECT_ERROR_SAYS("file descriptor");
}

static void *enter(void *set)
{
	struct pmcd_window window;

	return (void *)(long)pmcd_enter(set, &window);
}

TEST(a_tight_window_is_refused_or_flagged_for_all_that_it_cannot_follow)
{
	struct pmcd *set = open_set(WORK, NULL);
	struct pmcd_window window;
	uint64_t count;

	if (refuses_windows(_metadata, set))
		return;
	EXPECT_EQ(-EPERM, join(start_thread(enter, set)));
	EXPECT_EQ(EPERM, IN_CHILD(_exit(-(long)enter(set))));
	EXPECT_EQ(-EOPNOTSUPP, (long)enter(open_set(WORK, PROCESS(.flags = process_flags()))));
	EXPECT_ERROR_SAYS("use pmcd_start()");

	ASSERT_EQ(0, pmcd_enter(set, &window));
	work(1);
	be_switched_out();
	EXPECT_EQ(PMCD_INVALID, pmcd_leave(set, &window, &count));
	EXPECT_EQ(0, count);
	EXPECT_ERROR_SAYS("switched out");
}

/* As pmcd_stop() does when the page has changed under it, with no switch to show for that. */
MODULE_TEST(a_read_that_had_to_be_repeated_is_flagged)
{
	struct pmcd *set = open_set(WORK, NULL);
	struct pmcd_snapshot before, after;
	uint64_t count;

	for (int i = 0; i < 10; i++) {
		pmcd_start(set, &before);
		pmcd__finish_stop(set, &after, NULL, 0);
		EXPECT_EQ(PMCD_SWITCHED, pmcd_delta(set, &before, &after, &count) & ~PMCD_MIGRATED);
	}
}

static struct pmcd_window handed_over;
static volatile int left_with = -1;
static volatile bool entered;

static void *leave_for_another(void *set)
{
	uint64_t count;

	move_to(1);
	left_with = -2;
	while (!entered)
		;
	left_with = pmcd_leave(set, &handed_over, &count);
	return NULL;
}

/* The opener keeps its CPU meanwhile, so its page does not change. */
TEST(a_tight_window_that_another_thread_ends_is_flagged)
{
	struct pmcd *set = open_set(WORK, NULL);
	pthread_t thread;

	if (refuses_windows(_metadata, set))
		return;
	move_to(0);
	thread = start_thread(leave_for_another, set);
	while (left_with != -2)
		usleep(1000);
	ASSERT_EQ(0, pmcd_enter(set, &handed_over));
	entered = true;
	while (left_with < 0)
		;
	join(thread);
	EXPECT_EQ(PMCD_INVALID, left_with);
}

/* A rebase may come between the read of a counter and the copy of its term. */
MODULE_TEST(a_value_from_just_before_a_rebase_gives_the_right_count)
{
	struct pmcd *set = open_set(WORK, NULL);
	struct pmcd_snapshot before, after;
	const struct pmcd_page *page = pmcd__head_of(set)->any.page;
	struct sample sample;

	move_to(0);
	take_real_time_priority();
	pmcd_start(set, &before);
	work(3);
	pmcd_stop(set, &after);

	/* The switch moves the term past the value, and is then passed off as a rebase. */
	work(2);
	be_switched_out();
	pmcd__finish_stop(set, &after, page, page_of(set)->seq - PMCD_SEQ_REBASE);
	sample.flags = pmcd_delta(set, &before, &after, sample.counts);
	EXPECT_FALSE(after.retried);
	EXPECT_EQ(0, sample.flags & PMCD_INVALID);
	EXPECT_EQ(3, (sample.counts[0] + WORK_UNIT / 2) / WORK_UNIT);
}

TEST_HARNESS_MAIN
