// SPDX-License-Identifier: GPL-2.0
/* perf has no driver, and firmware uses general counter 0 and fixed counter 1. */
#include "lib/perf.h"

TEST(there_is_no_driver)
{
	EXPECT_ERRNO(ENOENT, perf_try_open(-1, (struct perf_event_attr){ PERF_WORK }));
	/* The tables have no code for this one. */
	EXPECT_EQ(-EOPNOTSUPP, try_open("branch-loads", NULL));
	EXPECT_ERROR_SAYS("raw code");
}

TEST(firmware_keeps_its_counters_and_is_named)
{
	struct test_registers before, during;
	struct sample sample;
	struct pmcd *set;

	move_to(0);
	ask_test_module(TEST_GET_REGISTERS, (unsigned long)&before);
	set = open_set("instructions,cycles,r010000c0", OPTIONS(.flags = PMCD_EXCLUSIVE));
	sample = MEASURE(set, work(4));
	ask_test_module(TEST_GET_REGISTERS, (unsigned long)&during);
	pmcd_close(set);

	EXPECT_EQ(4, work_of(sample));
	EXPECT_EQ(12, work_in(sample.counts[1]));
	EXPECT_EQ(before.values[1] & 0xf0, during.values[1] & 0xf0);
	EXPECT_EQ(before.values[2], during.values[2]);
	/* Its counter 0 counts instructions in both modes, and was never reset. */
	EXPECT_LT(before.leftovers[3] + 4 * WORK_UNIT, during.leftovers[3]);
	EXPECT_GT(before.leftovers[3] + (1ULL << 32), during.leftovers[3]);

	EXPECT_EQ(-EBUSY, try_open(spare_events(0, describe(0).general_counters), NULL));
	EXPECT_ERROR_SAYS("firmware");
}

TEST(a_counter_that_a_tool_takes_is_flagged)
{
	struct pmcd *set;

	move_to(0);
	set = open_set("r010000c0", NULL);
	EXPECT_EQ(-1, work_of(MEASURE(set, ask_test_module(TEST_STEAL, 0); IN_CHILD())));
	EXPECT_ERROR_SAYS("took or reset");
	EXPECT_EQ(-1, work_of(MEASURE(set, work(1))));
}

TEST(a_loss_that_the_ioctl_finds_reaches_inline_reads)
{
	struct pmcd *set;
	uint64_t count;

	move_to(0);
	set = open_set("r010000c0", NULL);
	EXPECT_EQ(-1, work_of(MEASURE(set, ask_test_module(TEST_STEAL, 0);
				      EXPECT_EQ(-EIO, pmcd_read_cpu(set, PMCD_ALL_CPUS, &count));
				      work(1))));
	EXPECT_EQ(-EIO, pmcd_read(set, &count));
}

TEST(a_new_set_counts_after_a_theft_and_the_old_one_leaves_it_alone)
{
	struct pmcd *old, *new;

	move_to(0);
	old = open_set("r010000c0", NULL);
	ask_test_module(TEST_STEAL, 0);
	new = open_set("r010000c0", NULL);
	EXPECT_EQ(2, work_of(MEASURE(new, work(2))));
	EXPECT_EQ(-1, work_of(MEASURE(old, work(2))));
	EXPECT_EQ(3, work_of(MEASURE(new, pmcd_close(old); work(3); be_switched_out())));
}

TEST(open_access_is_refused_as_firmware_has_the_counter_for_cycles)
{
	EXPECT_EQ(-EBUSY, pmcd_enable_open_access(NULL, 0));
	/* The command prints this too. */
	EXPECT_EQ(NULL, strstr(pmcd_error(), "pmcd_"));
	EXPECT_EQ(-SIGSEGV, IN_CHILD(bare_read()));
}

TEST_HARNESS_MAIN
