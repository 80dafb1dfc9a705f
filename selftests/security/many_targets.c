// SPDX-License-Identifier: GPL-2.0
/* The worst case for a switch: the most sets, of which no two count the same tasks. */
#include "lib/sleeps.h"

/* A set that waits for an exec cannot join those that have had theirs. */
static void open_each_before_an_exec(int left, const char *with_one)
{
	char text[16], events[1024];
	int fd = dup(0);

	if (!left) {
		int64_t with_all = ns_for_sleep();

		warnx("%s ns with one set, %jd with all", with_one, (intmax_t)with_all);
		_exit(with_all > MOST_TIMES_SLOWER * atoll(with_one));
	}
	sprintf(events, "%scycles", spare_events(0, describe(0).general_counters -
						    (peek(WATCHDOG) == '1')));
	/* The set gets the lowest descriptor that is free. */
	close(fd);
	open_set(events, PROCESS(.flags = PMCD_FROM_EXEC, .cpus = "0"));
	MUST(fcntl(fd, F_SETFD, 0));
	sprintf(text, "%d", left - 1);
	execl("/proc/self/exe", "open", text, with_one, NULL);
}

FIXTURE(many) { };
FIXTURE_SETUP(many) { allow_many_files(); }
FIXTURE_TEARDOWN(many) { }

TEST_F_TIMEOUT(many, with_every_counter_cost_a_sleep_little_more_than_one, 900)
{
	struct pmcd *one = open_set(WORK, NULL);
	char with_one[24];

	sprintf(with_one, "%jd", (intmax_t)ns_for_sleep());
	pmcd_close(one);
	EXPECT_EQ(0, IN_CHILD(closefrom(3); open_each_before_an_exec(PMCD_MAX_SETS, with_one);
			      _exit(2)));
}

int main(int argc, char **argv)
{
	if (strcmp(argv[0], "open"))
		return test_harness_run(argc, argv);
	open_each_before_an_exec(atoi(argv[1]), argv[2]);
	return 2;
}
