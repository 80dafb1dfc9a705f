// SPDX-License-Identifier: GPL-2.0
/* Regions over threads, forks, mistakes and gaps. Needs two CPUs. */
#define ALSO_THROUGH_PERF
#define SAFE_ON_REAL_MACHINES
#include "lib/regions.h"

#define EXPECT_ROW(row_, calls_, invalid_, units) do {		\
	struct row found = row_;				\
								\
	EXPECT_EQ(calls_, found.calls);				\
	EXPECT_EQ(invalid_, found.invalid);			\
	/* A call's cost may be taken off a little too well. */	\
	EXPECT_EQ(units, work_in(found.count + MOST_STRAY / 2)); \
} while (0)

FIXTURE(regions) { };

FIXTURE_SETUP(regions)
{
	count_regions(WORK);
}

FIXTURE_TEARDOWN(regions)
{
	char path[64];

	sprintf(path, "/tmp/regions%d.csv", getpid());
	unlink(path);
}

static void *work_and_end(void *units)
{
	REGION("worker", work((long)units); REGION("part", work(1)));
	return (void *)syscall(SYS_gettid);
}

TEST_F(regions, threads_that_have_ended_are_in_the_sum_and_have_rows_of_their_own)
{
	pid_t first, second;

	REGION("main", first = join(start_thread(work_and_end, (void *)2));
	       second = join(start_thread(work_and_end, (void *)3)); work(1));

	EXPECT_EQ(1, work_in_long_run(row_of("main").count));
	EXPECT_ROW(row_of("worker"), 2, 0, 7);
	EXPECT_ROW(row_of("worker/part"), 2, 0, 2);
	EXPECT_ROW(row_in(getpid(), first, "worker"), 1, 0, 3);
	EXPECT_ROW(row_in(getpid(), second, "worker"), 1, 0, 4);
}

static void *only_work(void *units)
{
	work((long)units);
	return NULL;
}

TEST_F(regions, threads_outside_regions_are_counted_with_the_main_threads_region)
{
	if (!TWO_SETS_COUNT_WORK)
		SKIP(return, "QEMU counts an event only once");
	REGION("alone", work(1));
	REGION("main", join(start_thread(only_work, (void *)3));
	       join(start_thread(work_and_end, (void *)2)); work(1));
	REGION("again", join(start_thread(only_work, (void *)2)));

	EXPECT_EQ(0, row_of("alone").others);
	EXPECT_EQ(1, work_in_long_run(row_of("main").count));
	EXPECT_EQ(THROUGH_PERF && perf_needs_children(), row_of("main").is_of_one_thread);
	if (row_of("main").is_of_one_thread)
		return;
	EXPECT_EQ(3, work_in_long_run(row_of("main").others));
	EXPECT_EQ(2, work_in_long_run(row_of("again").others));
}

TEST_F(regions, a_thread_may_be_bound_elsewhere_after_its_first_region)
{
	move_to(0);
	REGION("moving", work(1); move_to(1); work(2));
	EXPECT_ROW(row_of("moving"), 1, 0, 3);
}

TEST_F(regions, a_child_reports_only_its_own_work_under_the_same_paths)
{
	char path[64];
	pid_t child;

	pmcd_region_begin("outer");
	REGION("inner", work(2));
	child = SPAWN(REGION("inner", work(3)); pmcd_region_end("outer"); REGION("after", work(1));
		      pmcd_region_report());
	ASSERT_EQ(0, wait_for(child));
	pmcd_region_end("outer");

	EXPECT_ROW(row_of("outer/inner"), 1, 0, 2);
	EXPECT_ROW(row_in(child, 0, "outer"), 0, 0, 0);
	EXPECT_ROW(row_in(child, 0, "outer/inner"), 1, 0, 3);
	EXPECT_ROW(row_in(child, 0, "after"), 1, 0, 1);
	sprintf(path, "/tmp/regions%d.csv", child);
	unlink(path);
}

TEST_F(regions, a_wrong_or_missing_end_spoils_only_its_own_region)
{
	REGION("outer", pmcd_region_begin("forgotten"); work(2); pmcd_region_end("misspelt"));
	REGION("later", work(1); REGION(NULL, REGION("unseen", work(1))));
	pmcd_region_begin("last");

	EXPECT_ROW(row_of("outer"), 1, 0, 2);
	EXPECT_ROW(row_of("outer/forgotten"), 1, 1, 0);
	EXPECT_ROW(row_of("later"), 1, 0, 2);
	EXPECT_ROW(row_of("later/(name missing or too long)"), 2, 0, 1);
	EXPECT_ROW(row_of("last"), 1, 1, 0);
}

static void alternate(int levels)
{
	if (levels)
		REGION(levels % 2 ? "a" : "b", alternate(levels - 1));
	else
		work(1);
}

TEST_F(regions, nesting_past_the_limit_is_counted_in_the_regions_round_it)
{
	alternate(2001);
	REGION("later", work(1));
	EXPECT_EQ(1, work_among_others(row_of("a").count + MOST_STRAY));
	EXPECT_ROW(row_of("later"), 1, 0, 1);
}

/* The module's set lacks a CPU that comes online later. perf's set loses its descriptors. */
static void cause_gap(void)
{
	if (THROUGH_PERF) {
		MUST(syscall(SYS_close_range, 3, ~0U, 0));
	} else {
		write_file(CPU1, "1");
		move_to(1);
	}
}

TEST_F(regions, a_sample_over_a_gap_is_left_out_and_later_ones_count)
{
	if (THROUGH_PERF)
		count_regions("page-faults");
	else if (in_guest())
		write_file(CPU1, "0");
	else
		SKIP(return, "it takes a CPU offline");
	REGION("outer", REGION("inner", (void)0); REGION("inner", cause_gap());
	       REGION("inner", THROUGH_PERF ? touch_new_pages(2) : work(2)));

	EXPECT_ROW(row_of("outer"), 1, 1, 0);
	EXPECT_EQ(3, row_of("outer/inner").calls);
	EXPECT_EQ(1, row_of("outer/inner").invalid);
	EXPECT_LE(2, row_of("outer/inner").count);
}

TEST_HARNESS_MAIN
