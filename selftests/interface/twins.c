// SPDX-License-Identifier: GPL-2.0
/* The exported reads, called as another language would: by name, with no inline code. */
#define SAFE_ON_REAL_MACHINES
#include "lib/harness.h"
#include "twins.h"

#define SNAPSHOT_SIZE	1056
#define INVALID		4

TEST(they_count)
{
	uint64_t before[SNAPSHOT_SIZE / 8], after[SNAPSHOT_SIZE / 8], count, total;
	struct pmcd *set;

	ASSERT_EQ(0, pmcd_open(&set, "cycles", NULL));
	pmcd_start(set, before);
	for (volatile int i = 0; i < 100000; i++)
		;
	pmcd_stop(set, after);
	EXPECT_EQ(0, pmcd_delta(set, before, after, &count) & INVALID);
	EXPECT_LT(50000, count);
	EXPECT_EQ(0, pmcd_read(set, &total));
	EXPECT_LE(count, total);
}

TEST_HARNESS_MAIN
