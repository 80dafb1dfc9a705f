// SPDX-License-Identifier: GPL-2.0
/* pmcdirect info, list and stat, on two CPUs. */
#define ALSO_THROUGH_PERF
#include <pmcdirect_bench.h>

#include "lib/open.h"

#define EXPECT_NOT_SAID(words) \
	EXPECT_EQ(NULL, strstr(said, words)) TH_LOG("\"%s\" in: %s", words, said)

#define STAT	"pmcdirect stat -x, --all-user -e " WORK

/* What STAT says after its counts. */
#ifdef __riscv
#define WARNING	"pmcdirect: warning: this CPU may count both modes, whatever the modifiers say\n"
#else
#define WARNING	""
#endif

#if THROUGH_PERF
#define WORKLOAD	"commands_perf workload"
#else
#define WORKLOAD	"commands workload"
#endif

/* On Arm, the set that counts it is what lets it work. */
static void *work_some(void *units)
{
	work((long)units);
	return NULL;
}

/* What stat is to count: 1 unit here, 2 in a thread, and 4 in a child on the other CPU. */
static int play_workload(bool with_permit)
{
	/* This is for the thread and the child, if stat leaves them out. */
	if (with_permit && !THROUGH_PERF)
		open_set(WORK, OPTIONS(.flags = PMCD_CHILDREN, .scope = PMCD_SCOPE_PROCESS));
	move_to(0);
	work(1);
	join(start_thread(work_some, (void *)2));
	return IN_CHILD(move_to(1); work(4));
}

MODULE_TEST(info_shows_counters_holders_and_reads)
{
	struct pmcd_info info = describe(0);
	char words[64];
	pid_t holder = spawn_holder(WORK, OPTIONS(.cpus = "1"));

	EXPECT_RUNS("pmcdirect enable >/dev/null && pmcdirect info; pmcdirect disable");
	sprintf(words, "CPUs 0-1: %s", info.pmu);
	EXPECT_SAID(words);
	sprintf(words, "general counters: %u, of %u bits", info.general_counters,
		info.general_bits);
	EXPECT_SAID(words);
	sprintf(words, "1 by sets of process %d (commands)", holder);
	EXPECT_NE(NULL, strstr(strstr(said, "Held on CPUs 1:") ?: "", words)) TH_LOG("%s", said);
	EXPECT_SAID("by open access");
	EXPECT_EQ(peek(WATCHDOG) == '1', !!strstr(said, "1 by the NMI watchdog"));
	EXPECT_SAID("Reads: inline");
	kill_holder(holder);
}

TEST(list_shows_what_works_and_nothing_else)
{
	char names[sizeof(said)];
	int count = 0;

	EXPECT_RUNS("pmcdirect list | cut -d ' ' -f 1");
	EXPECT_NOT_SAID(MISSING_EVENT);
	memcpy(names, said, sizeof(said));
	for (char *name = strtok(names, "\n"); name; name = strtok(NULL, "\n"), count++)
		EXPECT_EQ(0, try_open(name, NULL)) TH_LOG("%s", pmcd_error());
	EXPECT_LE(3, count);

	EXPECT_RUNS("pmcdirect list 'CYC?ES'");
	EXPECT_STREQ("cycles                          Cycles of the core's clock\n", said);
	EXPECT_RUNS("pmcdirect list \"core's CLOCK\"");
	EXPECT_SAID("cycles ");
	EXPECT_RUNS("pmcdirect list cpu-cycles");
	EXPECT_SAID("Another name for cycles");
	EXPECT_RUNS("pmcdirect list teapot");
	EXPECT_SAID("no event that works here matches 'teapot'");
}

TEST(stat_counts_threads_and_children_on_every_cpu)
{
	move_to(0);
	EXPECT_RUNS(STAT " -- " WORKLOAD);
	EXPECT_EQ(7, work_among_others(atoll(said)));
	EXPECT_SAID(",," WORK ",");
	EXPECT_RUNS(STAT " -r 3 " WORKLOAD);
	EXPECT_EQ(7, work_among_others(atoll(said)));
	EXPECT_SAID("%,");
}

TEST(stat_leaves_the_command_its_output_and_status)
{
	EXPECT_EQ(7, shell(STAT " sh -c 'echo out; exit 7' 2>/dev/null"));
	EXPECT_STREQ("out\n", said);
	EXPECT_EQ(128 + SIGUSR1, shell("pmcdirect stat sh -c 'kill -USR1 $$'"));
	EXPECT_SAID("seconds time elapsed");
	EXPECT_EQ(255, shell(STAT " no-such-command"));
	EXPECT_SAID("cannot run 'no-such-command': No such file");
	EXPECT_EQ(-SIGTERM, shell("exec " STAT " -r 9 sh -c 'kill $PPID; exec sleep 60'"));
	EXPECT_SAID(",," WORK ",0.00%,");
	EXPECT_RUNS(STAT " echo -e -r '$(false)' 2>/dev/null");
	EXPECT_STREQ("-r $(false)\n", said);
}

TEST(stat_leaves_out_an_interrupted_run_and_owns_up_to_failed_ones)
{
	EXPECT_EQ(-SIGTERM, shell("exec pmcdirect stat -e cycles --json -o - -r 9 sh -c "
				  "'rm once || exec touch once; kill $PPID; exec sleep 60'"));
	EXPECT_SAID("\"runs\":1,");
	EXPECT_RUNS(STAT " -r 2 sh -c 'rm once || ! touch once'");
	EXPECT_SAID("1 of the 2 runs failed");
}

TEST(stat_refuses_bad_usage_and_runs_nothing)
{
	static const char * const bad[] = {
		"-r -1", "-r 2x", "-I 0", "-r 2 -I 10", "-x ''", "-x, --json", "-e cylces",
		"-C 1-0", "--interval-count 2", "--colour",
	};

	EXPECT_RUNS("echo old >counts");
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(129, shell("pmcdirect stat -o counts %s touch ran", bad[i]));
	EXPECT_EQ(129, shell("pmcdirect stat -r 2"));
	EXPECT_EQ(255, shell("pmcdirect stat -o /no/such/file touch ran"));
	EXPECT_ERRNO(ENOENT, access("ran", F_OK));
	EXPECT_EQ(255, shell("pmcdirect stat -o /dev/full true"));
	EXPECT_RUNS(STAT " -o counts --append true && head -n 1 counts && wc -l <counts");
	EXPECT_STREQ(WARNING "old\n2\n", said);
}

TEST(stat_goes_on_without_an_event_that_the_cpu_lacks)
{
	move_to(0);
	EXPECT_RUNS(STAT "," MISSING_EVENT " " WORKLOAD);
	EXPECT_EQ(7, work_among_others(atoll(said)));
	EXPECT_SAID("\n<not supported>,," MISSING_EVENT ",");
}

TEST(stat_leaves_threads_and_children_out_if_told_to)
{
	move_to(0);
	EXPECT_RUNS(STAT " -i " WORKLOAD " with_permit");
	EXPECT_EQ(1, work_among_others(atoll(said)));
}

TEST(stat_counts_whole_cpus_and_intervals)
{
	unsigned long long sum = 0, count;
	int lines = 0;

	move_to(0);
	EXPECT_RUNS(STAT " -C 1 " LET_WORK WORKLOAD);
	EXPECT_EQ(4, work_among_others(atoll(said)));
	EXPECT_RUNS(STAT " -a " LET_WORK WORKLOAD);
	EXPECT_EQ(7, work_among_others(atoll(said)));

	EXPECT_RUNS(STAT " -I 100 sh -c '" WORKLOAD "; sleep 1'");
	EXPECT_SAID(WARNING);
	said[strlen(said) - strlen(WARNING)] = 0;
	for (char *line = strtok(said, "\n"); line; line = strtok(NULL, "\n"), lines++)
		sum += sscanf(line, "%*f,%llu,", &count) == 1 ? count : 1ULL << 40;
	EXPECT_EQ(7, work_among_others(sum));
	EXPECT_LE(3, lines);
	EXPECT_RUNS(STAT " -a -I 20 --interval-count 3 2>&1 | wc -l");
	EXPECT_STREQ(*WARNING ? "4\n" : "3\n", said);
	EXPECT_RUNS("pmcdirect stat --timeout 20");
	EXPECT_SAID("Counts for CPUs 0-");
}

/* Returns 1 if the command ends with that status and says those words. */
static int as_member(int status, const char *command, const char *words)
{
	return IN_CHILD(become_member();
			_exit(shell("%s", command) == status && strstr(said, words)));
}

TEST(stat_takes_perfs_groups_and_labels)
{
	EXPECT_RUNS("pmcdirect stat -x, -e '{cycles,cycles/name=foo/}:u' true");
	EXPECT_SAID(",,cycles:u,");
	EXPECT_SAID(",,foo,");
}

TEST(stat_says_when_a_privileged_program_went_uncounted)
{
	EXPECT_RUNS("cp /usr/bin/pmcdirect /tmp/privileged && chmod 4755 /tmp/privileged");
	EXPECT_EQ(1, as_member(255, STAT " /tmp/privileged --version", "<not counted>,," WORK));
	EXPECT_EQ(1, as_member(255, STAT " /tmp/privileged --version", "was not counted"));
	EXPECT_EQ(1, as_member(255, "pmcdirect stat -j /tmp/privileged -V", "\"count\":null"));
	EXPECT_EQ(1, as_member(0, "pmcdirect stat -e cycles -j true", "\"cut_short\":false"));
	MUST(unlink("/tmp/privileged"));
}

MODULE_TEST(stat_flags_counts_that_are_of_no_use)
{
	write_file(CPU1, "0");
	EXPECT_EQ(255, shell(STAT " sh -c 'echo 1 >" CPU1 " && taskset 2 true'"));
	EXPECT_SAID("<not counted>,," WORK);
	EXPECT_SAID("no counters");
	EXPECT_NOT_SAID("pmcd_");
}

static void hop(void *calls)
{
	move_to(++*(int *)calls % 4 == 0);
}

MODULE_TEST(a_benchmark_drops_invalid_samples)
{
	struct pmcd_bench_options options = { sizeof(options), .samples = 40, .warmups = 4 };
	int calls = 0;
	struct pmcd_bench_case one = { "hop", hop, &calls };
	struct pmcd_results *results;

	move_to(0);
	ASSERT_EQ(0, pmcd_bench(&results, &one, 1, &options));
	EXPECT_EQ(20, pmcd_bench_get(results, 0, 0)->nr_invalid);
	EXPECT_GE(20, pmcd_bench_get(results, 0, 0)->nr_kept);

	move_to(0);
	calls = 0;
	options.samples = 1;
	EXPECT_EQ(-EIO, pmcd_bench(&results, &one, 1, &options));
	EXPECT_ERROR_SAYS("no counters");
}

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "workload"))
		return play_workload(argc > 2);
	return test_harness_run(argc, argv);
}
