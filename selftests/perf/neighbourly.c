// SPDX-License-Identifier: GPL-2.0
/* Sets that count through perf, in a program that has its own uses for perf and for descriptors. */
#define THROUGH_PERF 1
#define SAFE_ON_REAL_MACHINES
#include "lib/filters.h"

FIXTURE(stopped) {
	struct pmcd *set;
};

FIXTURE_VARIANT(stopped) {
	enum pmcd_scope scope;
	bool attaches;
	bool by_syscall;
	bool of_kernel;
};

FIXTURE_VARIANT_ADD(stopped, thread) { PMCD_SCOPE_THREAD };
FIXTURE_VARIANT_ADD(stopped, by_system_call) { PMCD_SCOPE_THREAD, .by_syscall = true };
FIXTURE_VARIANT_ADD(stopped, kernels_event) { PMCD_SCOPE_THREAD, .of_kernel = true };
FIXTURE_VARIANT_ADD(stopped, process) { PMCD_SCOPE_PROCESS };
FIXTURE_VARIANT_ADD(stopped, attached) { PMCD_SCOPE_THREAD, .attaches = true };

static void allow_user_reads(const char *setting)
{
	if (in_guest() && peek(PERF_USER_ACCESS))
		write_file(PERF_USER_ACCESS, setting);
}

FIXTURE_SETUP(stopped)
{
	char list[64];

	sprintf(list, "%s%s", WORK, variant->of_kernel ? ",task-clock" : "");
	allow_user_reads(variant->by_syscall ? "0" : "1");
	self->set = open_set(list, OPTIONS(.scope = variant->scope,
					   .flags = variant->scope ? process_flags() : 0,
					   .pid = variant->attaches ? getpid() : 0));
}

FIXTURE_TEARDOWN(stopped)
{
	allow_user_reads("1");
}

static void stop_events(void)
{
	MUST(prctl(PR_TASK_PERF_EVENTS_DISABLE));
}

static void start_events(void)
{
	MUST(prctl(PR_TASK_PERF_EVENTS_ENABLE));
}

TEST_F(stopped, in_a_sample_flags_it_and_later_samples_are_good)
{
	uint64_t counts[2];

	EXPECT_EQ(2, work_of(MEASURE(self->set, work(2))));
	EXPECT_EQ(-1, work_of(MEASURE(self->set, work(1); stop_events(); work(1))));
	EXPECT_ERROR_SAYS("prctl");
	EXPECT_EQ(3, work_of(MEASURE(self->set, work(3))));
	EXPECT_EQ(-EIO, pmcd_read(self->set, counts));
}

TEST_F(stopped, and_started_again_flags_it_too)
{
	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(-1, work_of(MEASURE(self->set, stop_events(); work(1); start_events())));
		EXPECT_ERROR_SAYS("prctl");
		EXPECT_EQ(3, work_of(MEASURE(self->set, work(3))));
	}
}

TEST_F(stopped, before_a_sample_never_gives_zero)
{
	int64_t counted;

	stop_events();
	counted = work_of(MEASURE(self->set, work(2)));
	EXPECT_TRUE(counted == -1 || counted == 2) TH_LOG("%jd", (intmax_t)counted);
}

TEST_F(stopped, spoils_the_totals)
{
	uint64_t counts[2];

	EXPECT_EQ(0, pmcd_read(self->set, counts));
	stop_events();
	EXPECT_EQ(-EIO, pmcd_read(self->set, counts));
}

TEST_F(stopped, for_a_while_spoils_them_too)
{
	uint64_t counts[2];

	EXPECT_EQ(0, pmcd_read(self->set, counts));
	stop_events();
	start_events();
	EXPECT_EQ(-EIO, pmcd_read(self->set, counts));
}

TEST(a_stop_spoils_the_totals_of_the_kernels_events_alone)
{
	struct pmcd *set = open_set("task-clock", NULL);
	uint64_t count;

	EXPECT_EQ(0, pmcd_read(set, &count));
	stop_events();
	EXPECT_EQ(-EIO, pmcd_read(set, &count));
}

static volatile int phase;

static void *read_all_the_time(void *set)
{
	uint64_t count;

	while (phase)
		pmcd_read(set, &count);
	return NULL;
}

TEST(a_stop_that_another_reader_finds_first_flags_a_sample_too)
{
	struct pmcd *set = open_set("task-clock", PROCESS(.flags = process_flags()));
	pthread_t reader;

	phase = 1;
	reader = start_thread(read_all_the_time, set);
	for (int i = 0; i < 30; i++)
		EXPECT_TRUE(MEASURE(set, stop_events(); busy_ms(2)).flags & PMCD_INVALID);
	phase = 0;
	join(reader);
}

#ifdef __x86_64__
TEST(a_stopped_tsc_does_not_count_a_sleep)
{
	struct pmcd *set;

	if (pmcd_open(&set, "tsc", NULL))
		SKIP(return, "%s", pmcd_error());
	EXPECT_TRUE(MEASURE(set, stop_events(); usleep(20000)).flags & PMCD_INVALID);
	EXPECT_EQ(PMCD_SWITCHED, MEASURE(set, be_switched_out()).flags & ~PMCD_MIGRATED);
}
#endif

static int count_free_descriptors(void)
{
	int fd = dup(0), count;

	if (fd < 0)
		return 0;
	count = 1 + count_free_descriptors();
	close(fd);
	return count;
}

TEST(many_sets_leave_the_program_its_descriptors_and_its_limit)
{
	struct pmcd *sets[100];
	struct rlimit limit;
	int at_first;

	MUST(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 64, 1024 }));
	at_first = count_free_descriptors();
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++)
		sets[i] = open_set("page-faults,task-clock", NULL);
	EXPECT_LE(at_first - 4, count_free_descriptors());
	MUST(getrlimit(RLIMIT_NOFILE, &limit));
	EXPECT_EQ(64, limit.rlim_cur);

	touch_new_pages(500);
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		EXPECT_LE(500, total(sets[i]));
		pmcd_close(sets[i]);
	}
	EXPECT_EQ(at_first, count_free_descriptors());
}

TEST(with_no_room_beyond_the_limit_sets_are_refused_before_the_program_is)
{
	struct pmcd *set;
	int result;

	closefrom(3);
	MUST(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 128, 128 }));
	do
		result = pmcd_open(&set, "page-faults", NULL);
	while (!result);
	EXPECT_EQ(-EMFILE, result);
	EXPECT_LE(128 / 4 - 3, count_free_descriptors());
}

static void *open_for_ever(void *unused)
{
	for (;; pthread_testcancel())
		try_open("page-faults", NULL);
	return unused;
}

TEST(a_thread_that_is_cancelled_in_an_open_holds_up_no_fork)
{
	MUST(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 64, 1024 }));
	open_set("page-faults,task-clock,minor-faults", NULL);
	for (int i = 0; i < 20; i++) {
		pthread_t thread = start_thread(open_for_ever, NULL);

		usleep(1000 + 100 * i);
		pthread_cancel(thread);
		join(thread);
		EXPECT_EQ(0, IN_CHILD((void)0));
	}
}

/* A read() of the program's own file would take its data away. */
TEST(a_file_that_has_taken_a_sets_number_is_not_read)
{
	struct pmcd *set;
	uint64_t count;
	int ends[2];
	char letter;

	closefrom(3);
	set = open_set("page-faults", NULL);
	closefrom(3);
	MUST(pipe2(ends, O_NONBLOCK));
	MUST(write(ends[1], "x", 1));
	EXPECT_EQ(-EBADF, pmcd_read(set, &count));
	EXPECT_EQ(1, read(ends[0], &letter, 1));
}

static void *count_and_end(void *set)
{
	*(struct pmcd **)set = open_set(WORK, NULL);
	work(2);
	return NULL;
}

TEST(it_needs_no_call_that_android_forbids)
{
	struct pmcd *set;

	forbid(SYS_get_robust_list, SECCOMP_RET_TRAP);
	join(start_thread(count_and_end, &set));
	EXPECT_EQ(2, work_in_long_run(total(set)));
}

TEST_HARNESS_MAIN
