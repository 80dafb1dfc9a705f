// SPDX-License-Identifier: GPL-2.0
/* What a debug kernel has to say after all the other programs. */
#include "lib/open.h"

#define KMEMLEAK	"/sys/kernel/debug/kmemleak"

FIXTURE(unloaded) { };

FIXTURE_SETUP(unloaded)
{
	EXPECT_RUNS("rmmod pmcdirect");
}

FIXTURE_TEARDOWN(unloaded) { }

/* It reports only what is five seconds old, and the same at two scans. */
TEST_F_TIMEOUT(unloaded, no_memory_is_left, 300)
{
	sleep(6);
	for (int i = 0; i < 3; i++)
		write_file(KMEMLEAK, "scan");
	EXPECT_RUNS("cat " KMEMLEAK);
	EXPECT_STREQ("", said);
}

TEST(lockdep_has_kept_watch_to_the_end)
{
	EXPECT_RUNS("grep 'debug_locks: *1$' /proc/lockdep_stats");
}

TEST_HARNESS_MAIN
