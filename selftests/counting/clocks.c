// SPDX-License-Identifier: GPL-2.0
/* The events "time" and "tsc". */
#define ALSO_THROUGH_PERF
#define SAFE_ON_REAL_MACHINES
#include <sys/param.h>

#include "lib/filters.h"

#define MILLISECOND	1000000
#define CLOCKSOURCE	"/sys/devices/system/clocksource/clocksource0/current_clocksource"

static uint64_t linux_now(void)
{
	struct timespec now;

	MUST(clock_gettime(CLOCK_MONOTONIC_RAW, &now));
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* The event @index has to count what passes between two readings inside it and two outside it. */
static void check_sleep(struct __test_metadata *_metadata, struct pmcd *set, unsigned int index,
			unsigned int microseconds)
{
	uint64_t outer = -linux_now(), inner, slack = 2000 + microseconds / 10;
	struct sample sample = MEASURE(set, inner = -linux_now(); usleep(microseconds);
				       inner += linux_now());

	outer += linux_now();
	/* The rate is known as well as the clock can be read, which takes an emulator long. */
	slack += in_guest() ? 200000 : 0;
	ASSERT_EQ(0, sample.flags & PMCD_INVALID) TH_LOG("%s", pmcd_error());
	EXPECT_LE(inner, sample.counts[index] + slack);
	EXPECT_GE(outer + slack, sample.counts[index]);
}

TEST(time_is_that_of_the_wall_clock_from_the_first_sample_on)
{
	uint64_t began = linux_now();
	struct pmcd *set = open_set("time, Duration_Time", NULL);
	struct sample sample;

	check_sleep(_metadata, set, 0, 1200000);
	for (unsigned int microseconds = 1; microseconds <= 100000; microseconds *= 10)
		check_sleep(_metadata, set, 1, microseconds);
	sample = MEASURE(set, spin(1000));
	EXPECT_EQ(sample.counts[0], sample.counts[1]);
	EXPECT_LT(1311 * MILLISECOND, total(set));
	began += total(set);
	EXPECT_GT(linux_now() + MILLISECOND, began);
	EXPECT_EQ(PMCD_TIME_ONLY, pmcd_properties(set));
}

TEST(it_goes_anywhere_in_a_list)
{
	static const char * const formats[] = {
		"time,%s,faults", "%s,time,faults", "faults,%s,time"
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(formats); i++) {
		unsigned int of_work = i != 1;
		uint64_t totals[3];
		struct sample sample;
		struct pmcd *set;
		char list[64];

		sprintf(list, formats[i], WORK);
		set = open_set(list, NULL);
		sample = MEASURE(set, work(3));
		EXPECT_EQ(3, work_in(sample.counts[of_work]));
		ASSERT_EQ(0, pmcd_read(set, totals));
		EXPECT_EQ(3, work_in_long_run(totals[of_work]));
		EXPECT_LE(sample.counts[i], totals[i]);
		check_sleep(_metadata, set, i, 20000);
		EXPECT_EQ(0, pmcd_properties(set) & PMCD_TIME_ONLY);
		pmcd_close(set);
	}
}

static struct __test_metadata *shared_metadata;

static void *check_there(void *set)
{
	check_sleep(shared_metadata, set, 0, 20000);
	return NULL;
}

TEST(it_works_in_any_scope_and_needs_no_device_perf_or_right)
{
	const struct pmcd_options *scopes[] = {
		NULL, PROCESS(.flags = PMCD_CHILDREN), OPTIONS(.scope = PMCD_SCOPE_CPUS),
		OPTIONS(.pid = getppid()),
	};

	shared_metadata = _metadata;
	if (!geteuid())
		become_nobody(NOBODY);
	forbid(SYS_perf_event_open, SECCOMP_RET_KILL_PROCESS);
	forbid(SYS_ioctl, SECCOMP_RET_KILL_PROCESS);
	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++) {
		struct pmcd *set = open_set("time", scopes[i]);
		uint64_t count;

		check_sleep(_metadata, set, 0, 20000);
		join(start_thread(check_there, set));
		EXPECT_EQ(0, pmcd_read_cpu(set, PMCD_ALL_CPUS, &count));
		EXPECT_LT(39 * MILLISECOND, count);
	}
}

TEST(its_totals_never_go_back_while_its_rate_is_refined)
{
	struct pmcd *set = open_set("time", NULL);

	for (uint64_t last = 0, now; last < 300 * MILLISECOND; last = now) {
		now = total(set);
		ASSERT_LE(last, now);
		ASSERT_EQ(0, MEASURE(set).flags);
	}
}

TEST(it_is_refused_for_a_cpu_or_a_process_that_does_not_exist)
{
	EXPECT_EQ(-ENXIO, try_open("time", OPTIONS(.scope = PMCD_SCOPE_CPUS, .cpus = "8000")));
	EXPECT_EQ(-ESRCH, try_open("time", OPTIONS(.pid = 1 << 30)));
}

TEST(ticks_that_go_back_are_flagged)
{
	struct pmcd *set = open_set("time", NULL);
	struct pmcd_snapshot before, after;
	uint64_t count;

	pmcd_start(set, &before);
	usleep(1000);
	pmcd_stop(set, &after);
	EXPECT_TRUE(pmcd_delta(set, &after, &before, &count) & PMCD_INVALID);

	/* A suspend can set the clock to zero. */
	after.terms[0].value = 0;
	after.terms[0].base = 0;
	EXPECT_TRUE(pmcd_delta(set, &before, &after, &count) & PMCD_INVALID);
}

static bool is_read_inline(struct pmcd *set)
{
	return page_of(set)->window_reader;
}

TEST(it_is_read_inline_only_where_linux_trusts_the_clock)
{
	char source[32] = "";

	MUST(read(open(CLOCKSOURCE, O_RDONLY), source, sizeof(source) - 1));
	EXPECT_EQ(sizeof(long) == 8 &&
		  strstr("tsc\n arch_sys_counter\n riscv_clocksource\n", source),
		  IN_CHILD(_exit(is_read_inline(open_set("time", NULL)))));
}

TEST(elsewhere_it_comes_from_linux)
{
	struct pmcd *set;

	/* With no descriptor to spare, the library cannot learn which clock Linux uses. */
	closefrom(3);
	MUST(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 3, 3 }));
	set = open_set("time", NULL);
	EXPECT_FALSE(is_read_inline(set));
	check_sleep(_metadata, set, 0, 20000);
}

/* To the library, a new time namespace looks as a suspend does: only one clock jumps. */
static int measure_across_jump(struct pmcd *set)
{
	struct sample sample = MEASURE(set, usleep(20000);
				       MUST(setns(open("/proc/self/ns/time_for_children", O_RDONLY),
						  0)));

	if (is_read_inline(set) != !(sample.flags & PMCD_INVALID))
		return 1;
	return sample.flags & PMCD_INVALID && strstr(pmcd_error(), "parted") ? 0 : 2;
}

TEST(a_clock_that_parts_from_linuxs_is_flagged_and_then_left_alone)
{
	struct pmcd *set = open_set("time", NULL);

	if (!is_read_inline(set) || unshare(CLONE_NEWTIME))
		SKIP(return, "it needs a trusted clock, and a time namespace");
	write_file("/proc/self/timens_offsets", "monotonic 1000 0");
	usleep(1100000);
	EXPECT_EQ(0, measure_across_jump(set));
	check_sleep(_metadata, set, 0, 20000);
}

#ifdef __x86_64__
static uint64_t ticks_now(void)
{
	pmcd__fence();
	return pmcd__read_clock();
}

static void check_tsc(struct __test_metadata *_metadata)
{
	struct pmcd *set = open_set("tsc", NULL);
	uint64_t outer, inner, earlier, slept;
	struct sample sample;
	long switched;

	EXPECT_EQ(0, pmcd_properties(set) & PMCD_READS_BY_SYSCALL);
	do {
		switched = switches();
		outer = -ticks_now();
		sample = MEASURE(set, inner = -ticks_now(); spin(100000); inner += ticks_now());
		outer += ticks_now();
	} while (switches() != switched);
	EXPECT_EQ(0, sample.flags);
	EXPECT_LE(inner, sample.counts[0]);
	EXPECT_GE(outer, sample.counts[0]);

	/* After a long step, the library asks the kernel before it reads the clock. */
	inner = UINT64_MAX;
	outer = UINT64_MAX;
	for (int i = 0; i < 20; i++) {
		for (earlier = ticks_now(); ticks_now() - earlier < 3000000;)
			;
		earlier = total(set);
		slept = total(set);
		inner = MIN(inner, slept - earlier);
		outer = MIN(outer, total(set) - slept);
	}
	EXPECT_GT(3 * outer + 100, inner);

	/* It counts only while its thread runs. */
	earlier = total(set);
	sample = MEASURE(set, slept = -ticks_now(); usleep(300000); slept += ticks_now());
	EXPECT_EQ(PMCD_SWITCHED, sample.flags & ~PMCD_MIGRATED);
	EXPECT_GT(slept / 4, sample.counts[0]);
	EXPECT_LE(earlier + sample.counts[0], total(set));
	EXPECT_EQ(1, IN_CHILD(_exit(!!(MEASURE(set).flags & PMCD_INVALID))));
}

TEST(tsc_is_read_inline)
{
	bool has_rate = IN_CHILD(_exit(is_read_inline(open_set("time", NULL))));

	if (geteuid() && !has_rate)
		SKIP(return, "perf gives it only to root");
	check_tsc(_metadata);
	if (geteuid() || !has_rate)
		return;
	become_member();
	check_tsc(_metadata);
}
#elif !defined(__i386__)
TEST(tsc_is_refused_on_other_architectures)
{
	EXPECT_EQ(-EOPNOTSUPP, try_open("tsc", NULL));
	EXPECT_EQ(-EOPNOTSUPP, try_open("cycles,tsc", NULL));
}
#endif

TEST_HARNESS_MAIN
