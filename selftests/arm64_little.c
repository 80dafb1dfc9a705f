// SPDX-License-Identifier: GPL-2.0
/* CPU 0 has six general counters. CPU 1 has three, and no STALL_FRONTEND. */
#include "open.h"

#define BIG	OPTIONS(.cpus = "0")

static int64_t work_on_both(struct pmcd *set)
{
	return work_of(MEASURE(set, move_to(0); work(3); move_to(1); work(4)));
}

TEST(counts_add_up_across_the_kinds)
{
	struct pmcd *set = open_set(WORK ",cycles", NULL);
	uint64_t parts[2];

	EXPECT_EQ(6, describe(0).general_counters);
	EXPECT_EQ(3, describe(1).general_counters);
	EXPECT_EQ(0, pmcd_properties(set));
	EXPECT_EQ(7, work_on_both(set));
	ASSERT_EQ(0, pmcd_read_cpu(set, 1, parts));
	EXPECT_EQ(4, parts[0]);
}

TEST(an_event_that_one_kind_lacks_is_refused_with_its_cpus)
{
	EXPECT_EQ(-EOPNOTSUPP, try_open("stalled-cycles-frontend", NULL));
	EXPECT_ERROR_SAYS("do not implement the event 'stalled-cycles-frontend': 1;");
	EXPECT_EQ(-EOPNOTSUPP, try_open("r23", NULL));
	EXPECT_ERROR_SAYS("'r23': 1;");
	EXPECT_EQ(0, try_open("stalled-cycles-frontend,r23", BIG));
}

TEST(the_smaller_kind_runs_out_first)
{
	EXPECT_EQ(0, try_open(spare_events(0, 6), BIG));
	EXPECT_EQ(-EBUSY, try_open(spare_events(0, 4), NULL));
	EXPECT_ERROR_SAYS("CPU 1 has 4 counters (3 general");
}

TEST(a_counter_that_only_big_cores_have_is_read_by_system_call)
{
	struct pmcd *set;

	open_set(spare_events(0, 3), BIG);
	set = open_set(WORK, NULL);
	EXPECT_EQ(PMCD_READS_BY_SYSCALL, pmcd_properties(set));
	EXPECT_EQ(7, work_on_both(set));
}

TEST(info_tells_the_kinds_apart)
{
	EXPECT_RUNS("pmcdirect info");
	EXPECT_SAID("CPUs 0: arm_pmuv3 (implementer 0x41, part 0xd0b)\n  general counters: 6");
	EXPECT_SAID("CPUs 1: arm_pmuv3 (implementer 0x41, part 0xd0b)\n  general counters: 3");
}

TEST_F(open, only_what_all_kinds_have)
{
	EXPECT_EQ(1, shell("pmcdirect enable -e r23"));
	EXPECT_SAID("'r23': 1");
	EXPECT_EQ(1, shell("pmcdirect enable -e %s", spare_events(0, 4)));
	EXPECT_SAID("CPU 1 has 4 counters");
	EXPECT_OPEN();
}

TEST_HARNESS_MAIN
