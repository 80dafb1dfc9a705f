// SPDX-License-Identifier: GPL-2.0
/* Two kinds of core: CPU 0 is big, and has counters that CPU 1 lacks. */
#include "open.h"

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
