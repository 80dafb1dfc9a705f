// SPDX-License-Identifier: GPL-2.0
/* pmcdirect stat beside perf's own count. Needs a machine that counts exactly. */
#define ALSO_THROUGH_PERF
#include "lib/open.h"

#if THROUGH_PERF
#define SELF	"stat_exact_perf"
#else
#define SELF	"stat_exact"
#endif

static void *spin_there(void *turns)
{
	spin((unsigned long)turns);
	return NULL;
}

static int play_workload(unsigned long turns)
{
	spin(turns);
	join(start_thread(spin_there, (void *)turns));
	return IN_CHILD(spin(turns));
}

/* As perf stat does it. */
static uint64_t count_with_perf(const char *turns)
{
	struct perf_event_attr attr = {
		PERF_GENERIC(INSTRUCTIONS), .size = sizeof(attr), .exclude_kernel = 1,
		.disabled = 1, .inherit = 1, .enable_on_exec = 1,
	};
	pid_t pid = SPAWN(raise(SIGSTOP);
			  execlp(SELF, SELF, "workload", turns, NULL));
	int fd;

	MUST(waitpid(pid, NULL, WUNTRACED));
	MUST(fd = syscall(SYS_perf_event_open, &attr, pid, -1, -1, 0));
	MUST(kill(pid, SIGCONT));
	wait_for(pid);
	return perf_read(fd).count;
}

static uint64_t count_with_stat(const char *turns)
{
	shell("pmcdirect stat -x, --all-user -e instructions " SELF " workload %s", turns);
	return atoll(said);
}

/* The two differ in their environments, and in whether a join has to wait. */
#define EXPECT_WITHIN(slack, one, other)	EXPECT_GE(slack, llabs((int64_t)((one) - (other))))

TEST(it_agrees_with_perf_and_with_the_program)
{
	uint64_t little = count_with_stat("0000001"), much = count_with_stat("1000001");

	EXPECT_WITHIN(200, much - little, 6000000);
	EXPECT_WITHIN(500, little, count_with_perf("0000001"));
	EXPECT_WITHIN(500, much, count_with_perf("1000001"));
}

TEST(it_gives_instructions_per_cycle_and_the_spread)
{
	unsigned long long cycles, instructions;
	double spread, ratio;
	int found;

	EXPECT_RUNS("echo 1000000 >turns && pmcdirect stat -x, -r 2 --all-user "
		    "-e cycles,instructions sh -c "
		    "'read n <turns; echo 3000000 >turns; exec " SELF " workload $n'");
	found = sscanf(said, "%llu,,cycles,%*s %llu,,instructions,%lf%%,%*u,100.00,%lf,insn per",
		       &cycles, &instructions, &spread, &ratio);
	ASSERT_EQ(4, found) TH_LOG("%s", said);
	EXPECT_WITHIN(100000, instructions, 12000000);
	EXPECT_WITHIN(1, (int64_t)(ratio * 100), (int64_t)(100 * instructions / cycles));
	/* 6 and 18 million. */
	EXPECT_WITHIN(1, (int64_t)(spread + 0.5), 50);
}

TEST(split_runs_are_exact_and_each_metric_has_its_events_in_one)
{
	uint64_t alone = count_with_stat("1000001");
	const char *twice;

	let_competitor_run(false);
	EXPECT_RUNS("pmcdirect stat -x, --all-user --split -e %s "
		    "-M 'twice=2*instructions+0*" SPARE_EVENT_FORMAT "' " SELF
		    " workload 1000001 </dev/null", spare_events(0, 8), SPARE_EVENT_FIRST + 7);
	let_competitor_run(true);
	EXPECT_SAID("whose instructions differ by 0.0");
	twice = strstr(said, ",100.00,12");
	ASSERT_NE(NULL, twice) TH_LOG("%s", said);
	EXPECT_WITHIN(500, alone, (uint64_t)atoll(twice + strlen(",100.00,")) / 2);
}

TEST(two_commands_get_a_verdict_on_each_event)
{
	EXPECT_RUNS("pmcdirect stat -x, --all-user -e instructions --versus -r 6 "
		    "'" SELF " workload 1000000' '" SELF " workload 1500000'");
	EXPECT_SAID(",+49.");
}

int main(int argc, char **argv)
{
	if (argc > 2 && !strcmp(argv[1], "workload"))
		return play_workload(atol(argv[2]));
	return test_harness_run(argc, argv);
}
