// SPDX-License-Identifier: GPL-2.0
/* The inline read of a 32-bit Arm program, on either kernel. */
#include <sys/time.h>

#include "lib/helpers.h"

#define RT_RUNTIME	"/proc/sys/kernel/sched_rt_runtime_us"
#define SOFT_WATCHDOG	"/proc/sys/kernel/soft_watchdog"

static volatile unsigned int handled;

static void select_another(int number __attribute__((unused)))
{
	asm volatile("mcr p15, 0, %0, c9, c12, 5" : : "r" (1));
	handled++;
}

TEST(an_interrupt_may_select_another_counter)
{
	struct itimerval soon = { .it_value.tv_usec = 100 };
	struct pmcd *set = open_set(WORK "," WORK ":k", NULL);

	work(7);
	signal(SIGALRM, select_another);
	while (handled < 2000) {
		unsigned int earlier = handled;

		MUST(setitimer(ITIMER_REAL, &soon, NULL));
		while (handled == earlier)
			ASSERT_EQ(7, total(set));
	}
}

/* Small kernels have none. */
static void set_soft_watchdog(const char *value)
{
	if (!access(SOFT_WATCHDOG, F_OK))
		write_file(SOFT_WATCHDOG, value);
}

/* The emulated cycle counter runs at 1 GHz, so 32 bits of it last 4.3 s. */
TEST(cycles_go_on_past_32_bits)
{
	struct pmcd *set = open_set("cycles:uk", NULL);
	uint64_t by_kernel, last = 0;

	/* A switch would rebase the page as well as the timer does. */
	move_to(1);
	set_soft_watchdog("0");
	write_file(RT_RUNTIME, "-1");
	take_real_time_priority();

	EXPECT_EQ(0, pmcd_properties(set));
	while (last < 5000000000) {
		uint64_t now = total(set);

		ASSERT_LE(last, now);
		ASSERT_GT(last + (1U << 31), now);
		last = now;
	}
	write_file(RT_RUNTIME, "950000");
	set_soft_watchdog("1");
	ASSERT_EQ(0, pmcd_read_cpu(set, PMCD_ALL_CPUS, &by_kernel));
	EXPECT_GT(1U << 30, by_kernel - last);
}

TEST_HARNESS_MAIN
