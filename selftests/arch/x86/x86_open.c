// SPDX-License-Identifier: GPL-2.0
/* What is particular to open access on x86. */
#include "lib/open.h"

static long count_nmis(void)
{
	shell("awk '/NMI/ { print $2 }' /proc/interrupts");
	return atol(said);
}

TEST_F(open, the_watchdog_moves_aside_and_goes_on)
{
	long before = count_nmis();

	EXPECT_OPEN();
	write_file("/proc/sys/kernel/watchdog_thresh", "1");
	move_to(0);
	for (int i = 0; i < 200 && count_nmis() == before; i++)
		spin(20000000);
	EXPECT_LT(before, count_nmis());
	EXPECT_OPEN();
	write_file("/proc/sys/kernel/watchdog_thresh", "10");
	EXPECT_EQ('1', peek(WATCHDOG));
}

TEST(rdpmc_goes_back_to_what_it_was)
{
	for (char was[] = "2"; *was >= '0'; --*was) {
		write_file(PERF_USER_ACCESS, was);
		EXPECT_RUNS("pmcdirect enable && pmcdirect enable");
		EXPECT_EQ('2', peek(PERF_USER_ACCESS));
		EXPECT_RUNS("pmcdirect disable");
		EXPECT_EQ(*was, peek(PERF_USER_ACCESS));
	}
	write_file(PERF_USER_ACCESS, "1");
}

TEST_F(open, a_later_choice_of_the_administrator_stands)
{
	write_file(PERF_USER_ACCESS, "0");
	EXPECT_RUNS("pmcdirect disable");
	EXPECT_EQ('0', peek(PERF_USER_ACCESS));
	write_file(PERF_USER_ACCESS, "1");
}

TEST_F(open, arms_options_are_refused)
{
	EXPECT_EQ(1, shell("pmcdirect enable --writable"));
	EXPECT_SAID("only Arm's");
	EXPECT_EQ(1, shell("pmcdirect enable -e tsc"));
	EXPECT_SAID("is a clock");
	EXPECT_OPEN();
}

TEST(it_pushes_no_pinned_event_out)
{
	int fds[64];
	unsigned int count = perf_take_all(1, (struct perf_event_attr){ PERF_GENERIC(CPU_CYCLES) },
					   fds);

	EXPECT_EQ(1, shell("pmcdirect enable"));
	EXPECT_SAID("no counter is left");
	for (unsigned int i = 0; i < count; i++)
		EXPECT_LT(0, perf_read(fds[i]).running);
}

/* perf gives Zen's event for floating-point operations counters 0 and 1. */
TEST_F(open, it_comes_back_after_an_event_that_needed_its_counter)
{
	int fd;

	if (is_intel())
		SKIP(return, "no event that the model knows needs it");
	fd = PERF_OPEN(1, .type = PERF_TYPE_RAW, .config = 0xff03);
	EXPECT_EQ(1, get_open().refusal.cpu);
	usleep(300000);
	close(fd);
	for (int i = 0; i < 100 && get_open().refusal.reason; i++)
		usleep(100000);
	EXPECT_OPEN();
}

TEST_HARNESS_MAIN
