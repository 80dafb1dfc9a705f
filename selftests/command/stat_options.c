// SPDX-License-Identifier: GPL-2.0
/* pmcdirect stat attaches, splits and compares. Needs two CPUs. */
#define ALSO_THROUGH_PERF
#include "lib/open.h"
#include "lib/puppet.h"

#define STAT	"pmcdirect stat -x, --all-user "
#define SELF	program_invocation_short_name

/* The count in the line that begins with @start. */
static uint64_t count_after(const char *start)
{
	const char *line = strstr(said, start);

	if (!line)
		errx(KSFT_FAIL, "no \"%s\" in: %s", start, said);
	return atoll(line + strlen(start));
}

static void pause_until_counted(void)
{
	while (access("counting", F_OK))
		usleep(10000);
	MUST(unlink("counting"));
}

/* The command says when counting has begun, and lasts until the puppet has worked. */
#define DURING_STAT(work, options, ...) do {						\
	pid_t driver = SPAWN(pause_until_counted(); work; MUST(mkdir("done", 0777)));	\
											\
	EXPECT_RUNS(STAT "-e " WORK " " options " sh -c 'touch counting; "		\
		    "until rmdir done 2>/dev/null; do sleep 0.1; done'", __VA_ARGS__);	\
	EXPECT_EQ(0, wait_for(driver));							\
} while (0)

static void work_in_both_threads(struct puppet puppet)
{
	tell(puppet, WORK_1);
	tell(puppet, WORK_8_IN_HELPER);
}

TEST(it_attaches_to_processes_and_threads)
{
	struct puppet puppet = start_puppet(false), other = start_puppet(false);
	pid_t helper = tell(puppet, START_HELPER);
	char start[32];

	DURING_STAT(work_in_both_threads(puppet); tell(other, WORK_4_IN_CHILD),
		    "-p '%d %d' -p %d", puppet.pid, other.pid, helper);
	EXPECT_EQ(13, work_among_others(atoll(said)));
	DURING_STAT(tell(puppet, WORK_IN_OWN_SET); tell(puppet, WORK_8_IN_HELPER), "-t %d", helper);
	EXPECT_EQ(8, work_in(atoll(said)));

	DURING_STAT(work_in_both_threads(puppet), "--per-thread -p %d", puppet.pid);
	sprintf(start, "-%d,", puppet.pid);
	EXPECT_EQ(1, work_in(count_after(start)));
	sprintf(start, "-%d,", helper);
	EXPECT_EQ(8, work_in(count_after(start)));
}

static void await_first_interval(void)
{
	while (!peek("counts"))
		usleep(10000);
}

TEST(it_ends_with_its_task_or_at_a_privileged_exec)
{
	struct puppet puppet;

	/* Another program's would pass for the first interval. */
	unlink("counts");
	make_privileged_copy();
	puppet = start_puppet(true);
	SPAWN(await_first_interval(); tell(puppet, EXEC_PRIVILEGED));
	EXPECT_EQ(255, shell(STAT "-e cycles -I 200 -o counts -p %d", puppet.pid));
	EXPECT_SAID("was not counted");
	EXPECT_RUNS("head -n 1 counts | grep -v not && tail -n 1 counts | grep 'not counted'");

	MUST(unlink("counts"));
	SPAWN(await_first_interval(); tell(puppet, WORK_1); send_to(puppet.orders, -1));
	EXPECT_RUNS(STAT "-e " WORK " -I 200 -o counts -p %d && awk -F, '{ n += $2 } END { print n "
		    "}' counts", puppet.pid);
	EXPECT_EQ(1, work_in_long_run(atoll(said)));
	MUST(unlink("counts"));
}

TEST(it_refuses_a_process_that_the_user_may_not_trace)
{
	become_member();
	EXPECT_EQ(255, shell(STAT "-e cycles -p 1"));
	EXPECT_SAID("right to trace");
	EXPECT_EQ(255, shell(STAT "-p 1"));
	EXPECT_SAID("right to trace");
}

TEST(each_cpu_has_its_line)
{
	move_to(0);
	EXPECT_RUNS(STAT "-e " WORK " -a -A " LET_WORK "%s work", SELF);
	EXPECT_EQ(4, work_among_others(count_after("CPU1,")));
	EXPECT_RUNS(STAT "-e " WORK " -C 1 -A true");
	EXPECT_EQ(0, strncmp(said, "CPU1,", 5));
}

TEST(too_many_events_take_turns_where_perf_has_a_driver)
{
	const char *events = spare_events(0, 9);
	int status = perf_has_driver() ? 0 : 255;

	EXPECT_EQ(status, shell("pmcdirect stat -e %s" WORK " sh -c 'echo >>runs'", events))
		TH_LOG("%s", said);
	EXPECT_SAID("--split");
	EXPECT_EQ(!status, !!strstr(said, "%, estimate)")) TH_LOG("%s", said);
	shell("cat runs 2>/dev/null | wc -l; rm -f runs");
	EXPECT_EQ(!status, atoi(said));

	EXPECT_EQ(status, shell("pmcdirect stat -e %s" WORK " -a --timeout 200", events))
		TH_LOG("%s", said);
	EXPECT_EQ(!status, !!strstr(said, "%, estimate)")) TH_LOG("%s", said);
	EXPECT_EQ(!status, !!strstr(said, "--split")) TH_LOG("%s", said);
}

TEST(too_many_events_are_split_only_with_leave)
{
	const char *events = spare_events(0, 9);

	EXPECT_EQ(255, shell(STAT "--split -e '{%s" WORK "}' sh -c 'echo >>runs'", events));
	EXPECT_ERRNO(ENOENT, access("runs", F_OK));

	let_competitor_run(false);
	EXPECT_RUNS("echo | " STAT "--split -e %s" WORK " sh -c 'echo >>runs; exec taskset 2 "
		    "pmcdirect --version >/dev/null'", events);
	let_competitor_run(true);
	EXPECT_SAID("cannot be read twice");
	EXPECT_EQ(NULL, strstr(said, "<not"));
	EXPECT_EQ(count_after("split over "), ({ shell("wc -l <runs; rm runs"); atoi(said); }));
	EXPECT_LE(2, atoi(said));
}

TEST(the_defaults_are_perfs_and_what_is_left_out_is_named)
{
	let_competitor_run(false);
	EXPECT_RUNS("pmcdirect stat -r 2 sh -c 'echo >>runs' && wc -l <runs && rm runs");
	EXPECT_SAID("CPUs utilized");
	EXPECT_SAID(" GHz");
	EXPECT_SAID("seconds sys");
	EXPECT_SAID("\n2\n");
	EXPECT_RUNS("pmcdirect stat -ddd true 2>&1 | grep 'no such event'");
	let_competitor_run(true);
	EXPECT_SAID("Left out: ");
	EXPECT_SAID("L1-dcache-prefetch");
}

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "work")) {
		move_to(1);
		work(4);
		return 0;
	}
	return run_tests_or_puppet(argc, argv);
}
