// SPDX-License-Identifier: GPL-2.0
/* Counting through perf where CPU 0 is a big core and CPU 1 a little one. */
#define THROUGH_PERF 1
#include <pmcdirect_bench.h>

#include "lib/open.h"
#include "lib/task_scopes.h"

#ifdef __x86_64__
#define WORK_ON_BIG	"cpu_core/instructions/"
#define WORK_ON_LITTLE	"cpu_atom/event=0xc0/"
#define ONLY_ONE_HAS	"L1-icache-loads"
#define CPU_THAT_HAS_IT	1
#else
#define WORK_ON_BIG	"armv8_cortex_a76/sw_incr/uk"
#define WORK_ON_LITTLE	"armv8_cortex_a55/event=0/uk"
#define ONLY_ONE_HAS	"stalled-cycles-frontend"
#define CPU_THAT_HAS_IT	0
#endif

TEST_F(scope, counts_add_up_and_a_pmus_name_counts_on_its_cores_only)
{
	struct pmcd *set = open_set(WORK "," WORK_ON_BIG "," WORK_ON_LITTLE ",cycles",
				    OPTIONS(.scope = variant->scope));
	struct sample sample = MEASURE(set, move_to(0); work(3); move_to(1); work(4); move_to(0));

	EXPECT_EQ(7, work_of(sample)) TH_LOG("%s", pmcd_error());
	EXPECT_TRUE(sample.flags & PMCD_SWITCHED);
	EXPECT_EQ(3, work_in(sample.counts[1]));
	EXPECT_EQ(4, work_in(sample.counts[2]));
	EXPECT_LT(0, sample.counts[3]);
	EXPECT_EQ(0, MEASURE(set, work(1)).counts[2]);
	EXPECT_EQ(8, work_in_long_run(total(set)));
}

TEST_F(scope, time_on_a_kind_that_lacks_an_event_is_flagged)
{
	struct pmcd *set;

	EXPECT_EQ(-EOPNOTSUPP, try_open(ONLY_ONE_HAS, OPTIONS(.scope = variant->scope)));
	move_to(CPU_THAT_HAS_IT);
	set = open_set(WORK "," ONLY_ONE_HAS, OPTIONS(.scope = variant->scope));
	EXPECT_EQ(2, work_of(MEASURE(set, work(2))));
	EXPECT_EQ(-1, work_of(MEASURE(set, move_to(!CPU_THAT_HAS_IT); work(1); busy_ms(2);
				      move_to(CPU_THAT_HAS_IT))));
	EXPECT_EQ(3, work_of(MEASURE(set, work(3))));
}

/* On x86, the big core allows these events only four of its counters. */
#ifndef __x86_64__
TEST(events_that_fit_only_the_big_core_are_refused)
{
	move_to(0);
	EXPECT_EQ(0, try_open(spare_events(0, 3), OPTIONS(.cpus = "0-1")));
	EXPECT_EQ(0, try_open(spare_events(0, 4), OPTIONS(.scope = PMCD_SCOPE_CPUS, .cpus = "0")));
	EXPECT_EQ(-EBUSY, try_open(spare_events(0, 4), OPTIONS(.cpus = "0-1")));
}
#endif

TEST(each_cpu_is_counted_by_its_own_kind)
{
	struct pmcd *set = open_set(WORK, OPTIONS(.scope = PMCD_SCOPE_CPUS));

	move_to(0);
	work(3);
	move_to(1);
	work(4);
	EXPECT_EQ(7, work_among_others(total(set)));
}

static volatile bool pushing = true;

static void *push_about(void *reader)
{
	for (int i = 0; i < 1000; i++) {
		cpu_set_t cpus = { { 1 << i % 2 } };

		pthread_setaffinity_np((pthread_t)reader, sizeof(cpus), &cpus);
		usleep(200);
	}
	pushing = false;
	return NULL;
}

/* The other events push WORK onto a counter that the little core does not have. */
TEST(a_thread_that_is_pushed_between_the_kinds_gets_every_count_right)
{
	struct pmcd *set = open_set(WORK, NULL);
	unsigned int migrations = 0;
	pthread_t pusher;

	EXPECT_EQ(0, pmcd_properties(set) & PMCD_READS_BY_SYSCALL);
	for (int i = 0; i < 3; i++)
		PERF_OPEN(0, PERF_WORK, .pinned = 1);
	pusher = start_thread(push_about, (void *)pthread_self());
	while (pushing) {
		struct sample sample = MEASURE(set, work(1));

		ASSERT_EQ(1, work_of(sample)) TH_LOG("%s", pmcd_error());
		migrations += !!(sample.flags & PMCD_MIGRATED);
	}
	join(pusher);
	EXPECT_LT(50, migrations);
}

TEST(info_tells_the_kinds_apart)
{
	EXPECT_RUNS("pmcdirect info");
	EXPECT_SAID("CPUs 0: ");
	EXPECT_SAID("CPUs 1: ");
}

/* The Arm guest's cores have the same MIDR. */
#ifdef __x86_64__
static void note_allowed_cpus(void *count)
{
	cpu_set_t cpus;

	MUST(sched_getaffinity(0, sizeof(cpus), &cpus));
	*(int *)count = CPU_COUNT(&cpus);
}

TEST(a_benchmark_keeps_to_one_kind)
{
	int allowed = 0;
	struct pmcd_bench_case one = { "f", note_allowed_cpus, &allowed };
	struct pmcd_results *results;

	ASSERT_EQ(0, pmcd_bench(&results, &one, 1, NULL)) TH_LOG("%s", pmcd_error());
	EXPECT_EQ(1, allowed);
}
#endif

TEST_HARNESS_MAIN
