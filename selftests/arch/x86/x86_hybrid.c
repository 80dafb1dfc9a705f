// SPDX-License-Identifier: GPL-2.0
/* Two kinds of core: CPU 0 is big, and has counters that CPU 1 lacks. */
#include <pmcdirect_bench.h>

#include "lib/open.h"

TEST(info_tells_the_kinds_apart)
{
	EXPECT_RUNS("pmcdirect info");
	EXPECT_SAID("CPUs 0: intel_perfmon_v5 (performance core)\n  general counters: 8");
	EXPECT_SAID("CPUs 1: intel_perfmon_v5 (efficiency core)\n  general counters: 6");
}

TEST(each_kind_is_described)
{
	EXPECT_EQ(8, describe(0).general_counters);
	EXPECT_EQ(4, describe(0).fixed_counters);
	EXPECT_EQ(6, describe(1).general_counters);
	EXPECT_EQ(3, describe(1).fixed_counters);
}

TEST(an_event_that_one_kind_lacks_is_refused_with_its_cpus)
{
	EXPECT_EQ(-EOPNOTSUPP, try_open("L1-icache-loads", NULL));
	EXPECT_ERROR_SAYS("do not implement the event 'L1-icache-loads': 0;");
	EXPECT_EQ(0, try_open("L1-icache-loads", OPTIONS(.cpus = "1")));
}

TEST(a_model_specific_code_is_for_one_kind)
{
	EXPECT_EQ(-EOPNOTSUPP, try_open("r01c2", NULL));
	EXPECT_ERROR_SAYS("another kind of core");
	EXPECT_EQ(0, try_open("r01c2", OPTIONS(.cpus = "0")));
	EXPECT_EQ(0, try_open("r01c2", OPTIONS(.cpus = "1")));
	EXPECT_EQ(0, try_open("r01c2:f", NULL));
}

TEST(the_name_of_a_pmu_counts_on_its_cores_only)
{
	struct pmcd *set = open_set("cpu_core/instructions/," WORK ",CPU_ATOM/event=0xc0/", NULL);
	struct sample sample = MEASURE(set, move_to(0); work(3); move_to(1); work(4); move_to(0));
	uint64_t counts[3];

	EXPECT_EQ(0, pmcd_properties(set));
	EXPECT_EQ(3, work_of(sample));
	EXPECT_EQ(7, work_in(sample.counts[1]));
	EXPECT_EQ(4, work_in(sample.counts[2]));
	EXPECT_EQ(0, MEASURE(set, work(1)).counts[2]);
	ASSERT_EQ(0, pmcd_read(set, counts));
	EXPECT_EQ(4, work_in(counts[2]));

	EXPECT_RUNS("taskset 1 pmcdirect stat -x, -e cpu_atom/cycles/,cpu_core/cycles/ true");
	EXPECT_EQ(0, atoll(said));
	EXPECT_LT(0, atoll(strchr(said, '\n')));
	EXPECT_EQ(1, shell("pmcdirect enable -e cpu_atom/cycles/"));
	EXPECT_SAID("one kind of core");

	run_anywhere();
	/* The other kind need neither have the event nor mean the same by its code. */
	EXPECT_EQ(0, try_open("cpu_atom/L1-icache-loads/,cpu_core/r01c2/", NULL));
	EXPECT_EQ(-EOPNOTSUPP, try_open("cpu_core/L1-icache-loads/", NULL));
	EXPECT_EQ(-EINVAL, try_open("cpu_lowpower/cycles/", NULL));
	EXPECT_ERROR_SAYS("cpu_atom or cpu_core");
}

TEST(a_process_on_one_kind_opens_what_only_that_kind_has)
{
	move_to(1);
	EXPECT_EQ(0, try_open("L1-icache-loads", OPTIONS(.scope = PMCD_SCOPE_PROCESS)));
	EXPECT_EQ(0, try_open("r01c2", OPTIONS(.scope = PMCD_SCOPE_PROCESS)));
}

static int cpus_in_function, cpus_after;

static int nr_allowed_cpus(void)
{
	cpu_set_t cpus;

	MUST(sched_getaffinity(0, sizeof(cpus), &cpus));
	return CPU_COUNT(&cpus);
}

/* It unwinds the stack as a C++ exception does. */
static void throw(void *unused)
{
	cpus_in_function = nr_allowed_cpus();
	pthread_exit(unused);
}

static void catch(void *unused __attribute__((unused)))
{
	cpus_after = nr_allowed_cpus();
}

static void *bench_and_catch(void *unused)
{
	struct pmcd_results *results;

	pthread_cleanup_push(catch, NULL);
	pmcd_bench(&results, &(struct pmcd_bench_case){ "throw", throw }, 1, NULL);
	pthread_cleanup_pop(false);
	return unused;
}

TEST(an_exception_through_a_benchmark_unpins_the_thread)
{
	join(start_thread(bench_and_catch, NULL));
	EXPECT_EQ(1, cpus_in_function);
	EXPECT_EQ(2, cpus_after);
}

static volatile int reading = 1;

static void *push_about(void *reader)
{
	for (int i = 0; i < 2000; i++) {
		cpu_set_t cpus = { { 1 << i % 2 } };

		pthread_setaffinity_np((pthread_t)reader, sizeof(cpus), &cpus);
		usleep(200);
	}
	reading = 0;
	return NULL;
}

TEST(a_migration_never_faults_on_a_counter_that_only_big_cores_have)
{
	unsigned int migrations = 0;
	struct pmcd *set;
	pthread_t pusher;

	for (int i = 0; i < 6; i++)
		PERF_OPEN(0, .type = PERF_TYPE_RAW, .config = 0x020000c0, .pinned = 1);
	set = open_set("r010000c0", NULL);
	EXPECT_EQ(PMCD_READS_BY_SYSCALL, pmcd_properties(set));
	EXPECT_EQ(5, work_of(MEASURE(set, move_to(0); work(2); move_to(1); work(3))));

	pusher = start_thread(push_about, (void *)pthread_self());
	while (reading) {
		struct sample sample = MEASURE(set);

		ASSERT_EQ(0, work_of(sample));
		migrations += !!(sample.flags & PMCD_MIGRATED);
	}
	join(pusher);
	EXPECT_LT(50, migrations);
}

TEST_HARNESS_MAIN
