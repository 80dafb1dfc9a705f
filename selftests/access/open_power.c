// SPDX-License-Identifier: GPL-2.0
/* Open access survives hotplug and suspend, with the watchdog on. */
#include "lib/open.h"

static void replug(void)
{
	for (int i = 0; i < 3; i++) {
		write_file(CPU1, "0");
		write_file(CPU1, "1");
		usleep(50000);
	}
}

TEST_F(open, over_hotplug)
{
	EXPECT_RUNS("pmcdirect enable -e " OPEN_FURTHER);
	EXPECT_CLOCK_SURVIVES(replug());
	EXPECT_RUNS("bare further %u", get_open().slots[0]);
	EXPECT_EQ(-1, get_open().refusal.cpu);
}

TEST_F(open, over_suspend)
{
	if (access(WAKE_ALARM, W_OK))
		SKIP(return, "nothing could wake the machine");
	EXPECT_CLOCK_SURVIVES(suspend());
}

TEST_F(open, an_offline_cpu_follows_the_switch)
{
	write_file(CPU1, "0");
	EXPECT_RUNS("pmcdirect disable");
	write_file(CPU1, "1");
	EXPECT_EQ(-BARE_READ_SIGNAL, IN_CHILD(move_to(1); bare_read()));

	write_file(CPU1, "0");
	EXPECT_RUNS("pmcdirect enable");
	write_file(CPU1, "1");
	EXPECT_OPEN();
}

TEST_HARNESS_MAIN
