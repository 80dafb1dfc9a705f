// SPDX-License-Identifier: GPL-2.0
/* CPU 0 has six general counters. CPU 1 has three, and no STALL_FRONTEND. */
#include "lib/client.h"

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

TEST(the_name_of_a_pmu_counts_on_its_cores_only)
{
	struct pmcd *set = open_set("armv8_cortex_a76/sw_incr/," WORK
				    ",ARMV8_Cortex_A55/event=0/", NULL);
	struct sample sample = MEASURE(set, move_to(0); work(3); move_to(1); work(4); move_to(0));
	uint64_t counts[3];

	EXPECT_EQ(0, pmcd_properties(set));
	EXPECT_EQ(3, work_of(sample));
	EXPECT_EQ(7, work_in(sample.counts[1]));
	EXPECT_EQ(4, work_in(sample.counts[2]));
	EXPECT_EQ(0, MEASURE(set, work(1)).counts[2]);
	ASSERT_EQ(0, pmcd_read(set, counts));
	EXPECT_EQ(4, work_in(counts[2]));

	EXPECT_RUNS("taskset 1 pmcdirect stat -x, "
		    "-e armv8_cortex_a55/cycles/,armv8_cortex_a76/cycles/ true");
	EXPECT_EQ(0, atoll(said));
	EXPECT_LT(0, atoll(strchr(said, '\n')));
	EXPECT_EQ(1, shell("pmcdirect enable -e armv8_cortex_a55/cycles/"));
	EXPECT_SAID("one kind of core");

	run_anywhere();
	EXPECT_EQ(0, try_open("armv8_cortex_a76/stall_frontend/", NULL));
	EXPECT_EQ(-EOPNOTSUPP, try_open("armv8_cortex_a55/stall_frontend/", NULL));
	EXPECT_EQ(7, work_on_both(open_set("armv8_pmuv3/sw_incr/", NULL)));
	EXPECT_EQ(-EINVAL, try_open("armv8_cortex_a53/cpu_cycles/", NULL));
	EXPECT_ERROR_SAYS("armv8_cortex_a55 or armv8_cortex_a76");
}

TEST(so_it_does_for_kernel_code)
{
	int fd;

	EXPECT_RUNS("insmod " MODULES "pmcdirect_client.ko");
	fd = NEW_CLIENT(OPEN, .events = "{armv8_cortex_a76/cycles/,armv8_cortex_a55/cycles/}:k");
	for (int cpu = 0; cpu < 2; cpu++) {
		move_to(cpu);
		EXPECT_EQ(0, KERNEL_MEASURE(fd, busy_ms(1))->flags & PMCD_INVALID);
		EXPECT_LT(0, answer.counts[cpu]);
		EXPECT_EQ(0, answer.counts[!cpu]);
	}
	EXPECT_EQ(-EINVAL, TRY(fd, OPEN, .events = "armv8_cortex_a53/cycles/"));
	close(fd);
	EXPECT_RUNS("rmmod pmcdirect_client");
}

TEST(a_smaller_kind_that_comes_online_later_ends_inline_reads_of_what_it_lacks)
{
	struct pmcd *set;

	write_file(CPU1, "0");
	EXPECT_RUNS("rmmod pmcdirect && " LOAD_MODULE(""));
	open_set(spare_events(0, 3), BIG);
	set = open_set(WORK, BIG);
	EXPECT_NE(0, page_of(set)->window_reader);
	write_file(CPU1, "1");
	move_to(0);
	EXPECT_EQ(0, page_of(set)->window_reader);
	EXPECT_EQ(2, work_of(MEASURE(set, work(2))));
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
