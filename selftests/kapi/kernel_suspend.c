// SPDX-License-Identifier: GPL-2.0
/* The kernel API over a sleep in which the boot CPU loses its registers. */
#include "lib/client.h"

#define UNITS	500

/* In steps, since interrupts are off for each. */
static void work_in_kernel(void)
{
	for (int done = 0; done < UNITS; done += UNITS / 50)
		ask_test_module(TEST_WORK, UNITS / 50);
}

TEST_F(open, a_set_and_a_sampler_go_on)
{
	const uint64_t each_side = (uint64_t)UNITS * WORK_UNIT;
	int fd = NEW_CLIENT(OPEN, .events = WORK);

	ASK(fd, START, .hz = 500);
	move_to(0);
	EXPECT_EQ(PMCD_SWITCHED,
		  KERNEL_MEASURE(fd, work_in_kernel(); suspend(); work_in_kernel())->flags);
	/* The suspend itself is less work than either side, so neither can go missing. */
	EXPECT_LE(2 * each_side, answer.counts[0]);
	EXPECT_GT(3 * each_side, answer.counts[0]);

	EXPECT_EQ(0, KERNEL_MEASURE(fd, work_in_kernel())->flags & PMCD_INVALID);
	EXPECT_LE(each_side, answer.counts[0]);
	EXPECT_SAMPLED(fd, 0);
	close(fd);
}

int main(int argc, char **argv)
{
	load_client(0);
	return test_harness_run(argc, argv);
}
