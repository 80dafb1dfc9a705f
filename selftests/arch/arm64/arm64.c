// SPDX-License-Identifier: GPL-2.0
/* What is particular to Arm's PMU and its perf driver. */
#include "lib/perf.h"

TEST(a_raw_code_is_checked_against_what_the_core_lists)
{
	struct pmcd *set = open_set("r11,cycles", NULL);
	struct sample sample = MEASURE(set, spin(100000));

	EXPECT_LT(1000, sample.counts[0]);
	EXPECT_EQ(-EOPNOTSUPP, try_open("r3f:f", NULL));
	EXPECT_ERROR_SAYS("does not implement the event 'r3f:f'");
	EXPECT_EQ(-EOPNOTSUPP, try_open("r403f", NULL));
	EXPECT_ERROR_SAYS("does not implement");
	/* CHAIN would count another user's overflows. */
	EXPECT_EQ(-EOPNOTSUPP, try_open("r1e:f", NULL));
	/* These would be filter bits. */
	EXPECT_EQ(-EINVAL, try_open("r40000011", NULL));
	EXPECT_ERROR_SAYS("'r40000011'");
}

/* No table vouches for this one. */
TEST(a_code_that_no_core_can_confirm_has_to_be_forced)
{
	EXPECT_EQ(-EOPNOTSUPP, try_open("r7f", NULL));
	EXPECT_ERROR_SAYS("modifier f");
	EXPECT_EQ(0, try_open("r7f:f", NULL));
}

TEST(modes_are_told_apart)
{
	struct pmcd *set = open_set(WORK "," WORK ":u," WORK ":k," WORK ":uk", NULL);
	struct sample sample = MEASURE(set, work(3); ask_test_module(TEST_WORK, 40));

	EXPECT_EQ(3, work_of(sample));
	EXPECT_EQ(3, sample.counts[1]);
	EXPECT_EQ(40, sample.counts[2]);
	EXPECT_EQ(43, sample.counts[3]);
}

static void *read_bare(void *unused)
{
	bare_read();
	return unused;
}

TEST(access_is_for_one_thread_and_read_only)
{
	EXPECT_EQ(-SIGILL, IN_CHILD(open_set("cycles", NULL); join(start_thread(read_bare, NULL))));
	EXPECT_EQ(-SIGILL, IN_CHILD(open_set("cycles", NULL); asm("msr pmccntr_el0, xzr")));
	EXPECT_EQ(-SIGILL, IN_CHILD(open_set("cycles", NULL); work(1)));
}

TEST(deep_idle_loses_nothing)
{
	struct pmcd *set = open_set(WORK ",cycles", NULL);

	/* With two kinds of core, a thread's perf event counts on only one. */
	move_to(0);
	for (int with_perf = 0; with_perf < 2; with_perf++) {
		int fd = with_perf ? PERF_OPEN(0, PERF_WORK) : -1;
		struct sample sample =
			MEASURE(set, work(3); ask_test_module(TEST_DEEP_IDLE, 0); work(4));

		EXPECT_EQ(7, work_of(sample));
		EXPECT_GT(1000000000, sample.counts[1]);
		EXPECT_LT(1000, MEASURE(set, spin(100000)).counts[1]);
		if (with_perf)
			EXPECT_EQ(7, perf_read(fd).count);
	}
}

static volatile int reading;

static void *keep_reading(void *unused)
{
	struct pmcd *set;

	move_to(1);
	set = open_set(WORK, NULL);
	for (reading = 1; reading;)
		if (work_of(MEASURE(set, work(1))) != 1)
			return (void *)1;
	return unused;
}

TEST(turning_off_perfs_user_access_leaves_ours_on)
{
	struct pmcd *set;
	pthread_t reader;

	if (!peek(PERF_USER_ACCESS))
		SKIP(return, "this kernel has no such switch");
	reader = start_thread(keep_reading, NULL);
	move_to(0);
	set = open_set(WORK, NULL);
	while (!reading)
		usleep(1000);
	for (int i = 0; i < 10; i++)
		EXPECT_EQ(1, work_of(MEASURE(set, write_file(PERF_USER_ACCESS, "1");
					     write_file(PERF_USER_ACCESS, "0"); work(1))));
	reading = 0;
	EXPECT_EQ(0, join(reader));
}

TEST(a_pinned_pair_of_chained_counters_is_left_alone)
{
	unsigned int general = describe(0).general_counters;
	unsigned int used = describe(0).general_bits == 32 ? 2 : 1;
	int fd = PERF_OPEN(0, PERF_WORK, .config1 = 1, .pinned = 1);

	move_to(0);
	open_set(WORK, NULL);
	EXPECT_EQ(-EBUSY, try_open(spare_events(0, general - used), NULL));
	open_set(spare_events(0, general - used - 1), NULL);
	work(5);
	EXPECT_EQ(5, perf_read(fd).count);
}

TEST(an_exclusive_set_moves_unpinned_events_aside)
{
	int fd = PERF_OPEN(-1, PERF_WORK);
	struct pmcd *set = open_set(WORK, OPTIONS(.flags = PMCD_EXCLUSIVE));
	struct perf_reading theirs;

	EXPECT_EQ(5, work_of(MEASURE(set, work(5))));
	theirs = perf_read(fd);
	EXPECT_EQ(0, theirs.count);
	EXPECT_LT(theirs.running, theirs.enabled);
}

/* The first takes the 64-bit cycle counter, so the second gets a general one. */
#define WIDE_AND_NARROW	"cycles:uk,cycles:k"

TEST(a_stall_is_flagged_only_if_it_may_hide_a_wrap)
{
	struct pmcd *set = open_set(WIDE_AND_NARROW, NULL);
	struct sample sample;
	uint64_t counts[2];

	if (describe(0).general_bits > 32)
		SKIP(return, "the counters are too wide to wrap");

	EXPECT_EQ(0, MEASURE(set, ask_test_module(TEST_STALL, 400)).flags & PMCD_INVALID);

	/* The emulated cycle counter runs at 1 GHz. */
	sample = MEASURE(set, ask_test_module(TEST_STALL, 4500));
	EXPECT_TRUE(sample.flags & PMCD_INVALID);
	EXPECT_ERROR_SAYS("wrapped unseen");
	EXPECT_EQ(-EIO, pmcd_read(set, counts));
	EXPECT_EQ(0, MEASURE(set, spin(10)).flags & PMCD_INVALID);
}

TEST(a_short_stall_is_flagged_if_the_overflow_flag_shows_a_wrap)
{
	struct pmcd *set = open_set(WORK, NULL);

	if (describe(0).general_bits > 32)
		SKIP(return, "the counters are too wide to wrap");
	EXPECT_EQ(-1, work_of(MEASURE(set, ask_test_module(TEST_HIDE_WRAP, 300))));
	EXPECT_ERROR_SAYS("wrapped unseen");
}

/* A hypervisor may only imitate the flag. */
TEST(a_long_stall_is_flagged_even_if_it_does_not)
{
	struct pmcd *set = open_set(WORK, NULL);

	if (describe(0).general_bits > 32)
		SKIP(return, "the counters are too wide to wrap");
	EXPECT_EQ(-1, work_of(MEASURE(set, ask_test_module(TEST_STALL, 2200))));
	EXPECT_ERROR_SAYS("wrapped unseen");
}

/* A reader takes a change of 1 in seq to mean that a term has moved by less than half its range. */
TEST(a_term_that_jumps_by_half_a_wrap_does_not_pass_for_a_rebase)
{
	/* A switch would change seq by more in any case. */
	take_real_time_priority();
	for (int i = 0; i < 5; i++) {
		struct pmcd *set = open_set(WORK, NULL);
		const volatile struct pmcd_page *page = page_of(set);
		uint32_t seq;

		if (page->terms[0].mask > UINT32_MAX)
			SKIP(return, "the counters are too wide to wrap");
		move_to(0);
		ask_test_module(TEST_WIND_ON, 0xc0000000);
		/* If the page has followed already, there is no telling in how many steps. */
		seq = page->seq;
		if (page->terms[0].base < 0xc0000000) {
			while (page->seq == seq)
				;
			EXPECT_LT(PMCD_SEQ_REBASE, page->seq - seq);
			return;
		}
		pmcd_close(set);
	}
	EXPECT_TRUE(false) TH_LOG("the page never lagged behind the counter");
}

TEST_HARNESS_MAIN
