// SPDX-License-Identifier: GPL-2.0
/* What works with each of the hooks for a kernel that has no tracepoints. One CPU is enough. */
#include "lib/open.h"

#define KEPT_FILES	64

static bool sees_switches(void)
{
	return describe(0).hook != PMCD_HOOK_NONE;
}

static int last_cpu(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN) - 1;
}

/* The set is what lets an outsider do the work, and it shares the counter too. */
static void outside_work(void)
{
	open_set(WORK, NULL);
	work(5);
}

static bool counters_are_given_back(void)
{
	for (int i = 0; i < 200 && holder_of(PMCD_HOLDER_SETS).slots; i++)
		usleep(10000);
	return !holder_of(PMCD_HOLDER_SETS).slots;
}

FIXTURE(threads) { };

FIXTURE_SETUP(threads)
{
	move_to(0);
	if (!sees_switches())
		SKIP(return, "there is no hook");
}

FIXTURE_TEARDOWN(threads) { }

TEST(the_hook_is_the_expected_one_and_the_doctor_says_what_is_missing)
{
	int status = shell("pmcdirect doctor");

	EXPECT_EQ(setting("HOOK", -1), describe(0).hook);
	/* A missing hook is no problem. QEMU's RISC-V counter of instructions can be one. */
	EXPECT_EQ(!!strstr(said, "follows time and not instructions"), status) TH_LOG("%s", said);
	EXPECT_SAID("CONFIG_FTRACE and CONFIG_ENABLE_DEFAULT_TRACERS");
	EXPECT_EQ(0, describe(0).failed_assumptions & PMCD_ASSUME_HOOK);
}

TEST(thread_scope_works_or_the_refusal_names_every_option)
{
	static const char * const options[] = {
		"CONFIG_FTRACE", "CONFIG_ENABLE_DEFAULT_TRACERS", "CONFIG_PERF_EVENTS",
		"CONFIG_KPROBES", "CONFIG_KVM",
	};

	ASSERT_EQ(sees_switches() ? 0 : -EOPNOTSUPP, try_open(WORK, NULL));
	for (size_t i = 0; !sees_switches() && i < ARRAY_SIZE(options); i++) {
		/* The macro is two statements. */
		EXPECT_ERROR_SAYS(options[i]);
	}
}

TEST(process_scope_goes_through_perf_or_names_the_options)
{
	bool has_perf = perf_has_driver();
	struct pmcd *set;

	EXPECT_EQ(-EOPNOTSUPP, try_open("cycles", PROCESS()));
	EXPECT_ERROR_SAYS("CONFIG_FTRACE and CONFIG_ENABLE_DEFAULT_TRACERS");
	unsetenv("PMCDIRECT_BACKEND");
	ASSERT_EQ(has_perf ? 0 : -EOPNOTSUPP, pmcd_open(&set, "cycles", PROCESS()));
	if (!has_perf) {
		EXPECT_ERROR_SAYS("CONFIG_FTRACE and CONFIG_ENABLE_DEFAULT_TRACERS");
		return;
	}
	EXPECT_LT(1000, measure_loop(set, 100000).counts[0]);
	EXPECT_RUNS("pmcdirect stat -e cycles true");
}

TEST(cpu_scope_counts_and_ends_with_its_process)
{
	struct pmcd *set;

	move_to(0);
	set = open_set("cycles", OPTIONS(.scope = PMCD_SCOPE_CPUS));
	EXPECT_LT(measure_loop(set, 1).counts[0], measure_loop(set, 10000000).counts[0]);
	EXPECT_EQ(0, measure_loop(set, 1).flags & PMCD_INVALID);
	pmcd_close(set);
	kill_holder(spawn_holder("cycles", OPTIONS(.scope = PMCD_SCOPE_CPUS)));
	EXPECT_TRUE(counters_are_given_back());
}

TEST_F(open, it_works_beside_sets)
{
	EXPECT_CLOCK_SURVIVES(IN_CHILD(try_open("cycles", NULL); be_switched_out()));
}

TEST_F(threads, a_switch_is_flagged_and_others_are_left_out)
{
	struct pmcd *set = open_set(WORK, NULL);
	struct sample sample = MEASURE(set, work(3); IN_CHILD(outside_work()); work(4));

	EXPECT_EQ(PMCD_SWITCHED, sample.flags);
	EXPECT_EQ(7, work_of(sample));
	EXPECT_EQ(7, work_in(total(set)));
}

TEST_F(threads, a_migration_is_flagged_and_counted_through)
{
	struct pmcd *set = open_set(WORK, OPTIONS(.cpus = last_cpu() ? "0-1" : "0"));
	struct sample sample = MEASURE(set, work(3); move_to(last_cpu()); work(4));

	EXPECT_EQ(last_cpu() ? PMCD_MIGRATED : 0, sample.flags & PMCD_MIGRATED);
	EXPECT_EQ(7, work_of(sample));
}

TEST_F(threads, a_child_and_a_new_program_have_no_access)
{
	struct pmcd *set = open_set("cycles", NULL);

	EXPECT_EQ(PMCD_INVALID, IN_CHILD(_exit(measure_loop(set, 1).flags & PMCD_INVALID)));
	EXPECT_EQ(-BARE_READ_SIGNAL, IN_CHILD(bare_read()));
	EXPECT_EQ(-BARE_READ_SIGNAL,
		  IN_CHILD(open_set("cycles", NULL); execlp("bare", "bare", "cycles", "0", NULL)));
}

static void exec_with_set_open(void)
{
	open_set(WORK, NULL);
	for (int fd = 3; fd < KEPT_FILES; fd++)
		fcntl(fd, F_SETFD, 0);
	execlp("sleep", "sleep", "60", NULL);
}

TEST_F(threads, an_exec_ends_a_set_whose_file_stays_open)
{
	pid_t pid = SPAWN(exec_with_set_open());

	while (shell("grep -q sleep /proc/%d/comm", pid))
		;
	EXPECT_TRUE(counters_are_given_back());
	kill_holder(pid);
}

static void *work_and_end(void *unused)
{
	struct pmcd *set = open_set(WORK, NULL);

	work(3);
	return unused ?: set;
}

TEST_F(threads, the_total_outlasts_its_thread_and_the_counters_do_not)
{
	struct pmcd *set = (struct pmcd *)join(start_thread(work_and_end, NULL));
	uint64_t count;

	IN_CHILD(outside_work());
	EXPECT_TRUE(counters_are_given_back());
	ASSERT_EQ(0, pmcd_read_cpu(set, PMCD_ALL_CPUS, &count));
	EXPECT_EQ(3, work_in(count));
	pmcd_close(set);
}

static void *close_set(void *set)
{
	pmcd_close(set);
	return NULL;
}

static void *churn(void *units)
{
	int64_t end = now_ms() + 2000;
	long wrong = 0;

	for (int round = 0; round < 3 || now_ms() < end; round++) {
		struct pmcd *set = open_set(WORK, OPTIONS(.cpus = last_cpu() ? "0-1" : "0"));
		struct sample sample = MEASURE(set, move_to(round & 1 ? last_cpu() : 0);
					       work((long)units); sched_yield());

		wrong += work_of(sample) != (long)units;
		if (round % 3)
			join(start_thread(close_set, set));
		else
			pmcd_close(set);
	}
	return (void *)wrong;
}

TEST_F(threads, counts_are_exact_while_other_threads_open_close_and_end)
{
	pthread_t threads[3];

	for (long i = 0; i < ARRAY_SIZE(threads); i++)
		threads[i] = start_thread(churn, (void *)(i + 1));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		EXPECT_EQ(0, join(threads[i]));
}

TEST_F(threads, the_module_unloads_once_another_thread_has_closed_the_set)
{
	join(start_thread(close_set, open_set(WORK, NULL)));
	usleep(100000);
	EXPECT_RUNS("rmmod pmcdirect && " LOAD_MODULE(""));
}

TEST_HARNESS_MAIN
