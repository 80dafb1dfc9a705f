// SPDX-License-Identifier: GPL-2.0
/* The kernel API over a sleep in which the boot CPU loses its registers. */
#include "lib/client.h"

TEST_F(open, a_set_and_a_sampler_go_on)
{
	int fd = NEW_CLIENT(OPEN, .events = WORK ":u");

	ASK(fd, START, .hz = 500);
	move_to(0);
	EXPECT_EQ(PMCD_SWITCHED, KERNEL_MEASURE(fd, work(3); suspend(); work(4))->flags);
	EXPECT_EQ(7, work_among_others(answer.counts[0]));

	EXPECT_EQ(0, KERNEL_MEASURE(fd, work(5))->flags & PMCD_INVALID);
	EXPECT_EQ(5, work_among_others(answer.counts[0]));
	EXPECT_SAMPLED(fd, 0);
	close(fd);
}

int main(int argc, char **argv)
{
	load_client(0);
	return test_harness_run(argc, argv);
}
