// SPDX-License-Identifier: GPL-2.0
/* A kernel set with interrupts off for long. Needs 32-bit counters that run at 1 GHz. */
#include "lib/client.h"

TEST(it_is_flagged_only_if_a_wrap_may_have_gone_unseen)
{
	/* The first takes the wide counter. */
	int fd = NEW_CLIENT(OPEN, .events = "cycles:uk,cycles");

	EXPECT_EQ(0, ASK(fd, MEASURE, .context = WITHOUT_INTERRUPTS, .turns = 1,
			 .delay_ms = 300)->flags);
	EXPECT_LT(250000000, answer.counts[1]);
	EXPECT_EQ(PMCD_INVALID, ASK(fd, MEASURE, .context = WITHOUT_INTERRUPTS, .turns = 1,
				    .delay_ms = 4500)->flags);
}

int main(int argc, char **argv)
{
	load_client(0);
	return test_harness_run(argc, argv);
}
