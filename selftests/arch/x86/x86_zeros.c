// SPDX-License-Identifier: GPL-2.0
/* A hypervisor answers RDPMC in user mode with 0, and gives the kernel the true count. */
#define ALSO_THROUGH_PERF
#include "lib/helpers.h"

TEST(the_set_is_read_by_system_call)
{
	struct pmcd *set = open_set(WORK, NULL);

	EXPECT_EQ(PMCD_READS_BY_SYSCALL, pmcd_properties(set) & ~PMCD_THROUGH_PERF);
	EXPECT_EQ(3, work_of(MEASURE(set, work(3))));
}

TEST_HARNESS_MAIN
