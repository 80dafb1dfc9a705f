// SPDX-License-Identifier: GPL-2.0
/* Instruction counts known by construction. Needs a machine that counts them exactly. */
#define ALSO_THROUGH_PERF
#include <sys/param.h>

#include "lib/perf.h"

#ifdef __arm__
#define AT_MOST(limit)	((limit) * 3 / 2)
#else
#define AT_MOST(limit)	(limit)
#endif

/*
 * After a switch, ARMv7's first VFP instruction traps, and QEMU counts it twice. A read by
 * system call has some.
 */
static uint64_t count_of(struct sample sample, uint64_t expected __attribute__((unused)))
{
#if THROUGH_PERF && defined(__arm__)
	if (sample.flags == PMCD_SWITCHED && sample.counts[0] == expected + 1)
		return expected;
#endif
	return sample.counts[0];
}

TEST(a_loop_counts_its_instructions)
{
	struct pmcd *set = open_set("instructions", NULL);
	uint64_t one_turn = measure_loop(set, 1).counts[0];

	/* The longest spans timer interrupts, and so rebases of the page. */
	for (uint64_t turns = 10; turns <= 100000000; turns *= 10) {
		uint64_t expected = one_turn + 2 * (turns - 1);

		EXPECT_EQ(expected, count_of(measure_loop(set, turns), expected));
	}
}

TEST(an_empty_sample_is_small_and_always_the_same)
{
	struct pmcd *set = open_set("instructions", NULL);
	uint64_t empty = measure_loop(set, 1).counts[0];
	bool is_inline = !(pmcd_properties(set) & PMCD_READS_BY_SYSCALL);
	int64_t end = now_ms() + 1500;

	TH_LOG("an empty sample counts %lu instructions", (unsigned long)empty - 2);
	EXPECT_GE(AT_MOST(!THROUGH_PERF ? 17 : is_inline ? 24 : 800), empty - 2);
	/* Long enough for rebases to fall into pmcd_stop(). */
	while (now_ms() < end) {
		long flagged = 0, earlier = switches();

		for (int i = 0; i < 1000; i++) {
			struct sample sample = measure_loop(set, 1);

			flagged += !!sample.flags;
			if (!sample.flags)
				ASSERT_EQ(empty, sample.counts[0]);
		}
		ASSERT_GE(switches() - earlier, flagged);
	}
}

static __attribute__((noipa)) struct sample measure_with_perf(struct pmcd *set, int fd,
							      uint64_t turns, uint64_t *theirs)
{
	return MEASURE(set, *theirs = -perf_read(fd).count; spin(turns);
		       *theirs += perf_read(fd).count);
}

TEST(perf_agrees)
{
	struct pmcd *set = open_set("instructions", NULL);
	uint64_t ours[2], theirs[2];
	int fd;

	if (!perf_has_driver())
		SKIP(return, "perf has no driver");
	fd = PERF_OPEN(-1, PERF_GENERIC(INSTRUCTIONS));
	ours[0] = measure_with_perf(set, fd, 1000, &theirs[0]).counts[0];
	ours[1] = count_of(measure_with_perf(set, fd, 5001000, &theirs[1]), ours[0] + 10000000);
	EXPECT_EQ(10000000, ours[1] - ours[0]);
	EXPECT_EQ(10000000, theirs[1] - theirs[0]);
}

/* Kernel mode is counted too, so a system call would show. */
TEST(a_read_is_cheap)
{
	struct pmcd *set = open_set("instructions:uk", NULL);
	uint64_t cost = cost_of_read(set);

	TH_LOG("pmcd_read costs %lu instructions", (unsigned long)cost);
	EXPECT_LT(5, cost);
	EXPECT_EQ(THROUGH_PERF && pmcd_properties(set) & PMCD_READS_BY_SYSCALL,
		  cost > AT_MOST(30));
}

static __attribute__((noipa)) struct sample enter_loop(struct pmcd *set, unsigned long turns)
{
	struct pmcd_window window;
	struct sample sample;

	MUST(pmcd_enter(set, &window));
	spin(turns);
	sample.flags = pmcd_leave(set, &window, sample.counts);
	return sample;
}

/* A kernel thread may run at any time, and then the window is rightly invalid. */
static struct sample enter_loop_unswitched(struct pmcd *set, unsigned long turns)
{
	for (int tries = 0; tries < 10; tries++) {
		long earlier = switches();
		struct sample sample = enter_loop(set, turns);

		if (switches() == earlier)
			return sample;
	}
	errx(KSFT_FAIL, "switched out in every window");
}

TEST(the_tight_window_counts_a_loop_and_little_else)
{
	struct pmcd *set = open_set("instructions,cycles", NULL);
	struct sample one;

	if (refuses_windows(_metadata, set))
		return;
	one = enter_loop_unswitched(set, 1);
	ASSERT_EQ(0, one.flags);
	EXPECT_GE(AT_MOST(THROUGH_PERF ? 16 : 8), one.counts[0] - 2);
	/* Enough for ticks to fall into some. */
	for (int i = 0; i < 500; i++) {
		struct sample many = enter_loop_unswitched(set, 100001);

		ASSERT_EQ(0, many.flags);
		ASSERT_EQ(one.counts[0] + 200000, many.counts[0]);
	}
}

TEST(start_and_stop_stay_out_of_the_kernel)
{
	struct pmcd *kernel = open_set("instructions:k", NULL);
	struct pmcd *thread = open_set("cycles", NULL);
	struct pmcd *cpus = open_set("cycles", OPTIONS(.scope = PMCD_SCOPE_CPUS));
	uint64_t least = UINT64_MAX;

	for (int i = 0; i < 5; i++) {
		uint64_t before = total(kernel), spent;

		measure_loop(thread, 1);
		if (!THROUGH_PERF)
			measure_loop(cpus, 1);
		spent = total(kernel) - before;
		least = spent < least ? spent : least;
	}
	EXPECT_EQ(THROUGH_PERF && pmcd_properties(thread) & PMCD_READS_BY_SYSCALL, least > 0);
	EXPECT_LT(20, MEASURE(kernel, syscall(SYS_getppid)).counts[0]);
}

/* Kernel mode is counted too, so their system calls would show. */
TEST(the_kernels_events_are_read_outside_the_window)
{
	struct pmcd *alone = open_set("instructions:uk", NULL);
	struct pmcd *mixed = open_set("task-clock,instructions:uk,page-faults", NULL);
	uint64_t plain = UINT64_MAX, beside = UINT64_MAX;

	for (int i = 0; i < 5; i++) {
		plain = MIN(plain, measure_loop(alone, 1).counts[0]);
		beside = MIN(beside, measure_loop(mixed, 1).counts[1]);
	}
	EXPECT_LE(plain, beside);
	EXPECT_GE(plain, beside);
}

static void *spin_elsewhere(void *unused)
{
	spin(30000000);
	return unused;
}

TEST(a_busy_neighbour_adds_nothing)
{
	struct pmcd *set = open_set("instructions", NULL);
	uint64_t one_turn = measure_loop(set, 1).counts[0];
	pthread_t neighbour = start_thread(spin_elsewhere, NULL);
	struct sample sample = measure_loop(set, 30000001);

	EXPECT_EQ(PMCD_SWITCHED, sample.flags);
	EXPECT_EQ(one_turn + 60000000, count_of(sample, one_turn + 60000000));
	join(neighbour);
}

TEST_HARNESS_MAIN
