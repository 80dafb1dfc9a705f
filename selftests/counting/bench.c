// SPDX-License-Identifier: GPL-2.0
/* The benchmark helper. Needs a machine that counts instructions exactly. */
#define ALSO_THROUGH_PERF
#include <sys/mount.h>

#include "lib/bench.h"

static void empty(void *unused __attribute__((unused)))
{
}

static void hundred(void *unused __attribute__((unused)))
{
	asm volatile(".rept 100; nop; .endr");
}

/* Call n takes n turns, or sleeps if its number is a multiple of @period. */
struct varying {
	unsigned long calls;
	unsigned long period;
};

static void vary(void *argument)
{
	struct varying *state = argument;

	spin(++state->calls);
	if (state->period && state->calls % state->period == 0)
		usleep(1000);
}

static struct pmcd_results *run(struct pmcd_bench_case one,
				const struct pmcd_bench_options *options)
{
	struct pmcd_results *results;

	if (pmcd_bench(&results, &one, 1, options))
		errx(KSFT_FAIL, "%s", pmcd_error());
	return results;
}

#define STATS_OF(function_, argument_, ...)						\
	pmcd_bench_get(run((struct pmcd_bench_case){ "f", function_, argument_ },	\
			   BENCH(__VA_ARGS__)), 0, 0)

TEST(n_instructions_measure_n)
{
	const struct pmcd_bench_case cases[] = { { NULL, empty }, { "nops", hundred, NULL, 40 } };
	const struct pmcd_bench_stats *stats;
	struct pmcd_results *results;

	ASSERT_EQ(0, pmcd_bench(&results, cases, 2, NULL));
	for (int i = 0; i < 2; i++) {
		stats = pmcd_bench_get(results, i, 1);
		EXPECT_STREQ("instructions", stats->event);
		EXPECT_EQ(100 * i, stats->minimum);
		EXPECT_EQ(100 * i, stats->median);
		EXPECT_EQ(0, stats->spread);
		EXPECT_EQ(1001, stats->nr_samples);
		EXPECT_LT(5, stats->overhead);
	}
	EXPECT_STREQ("case 1", pmcd_bench_get(results, 0, 0)->name);
	EXPECT_EQ(NULL, pmcd_bench_get(results, 2, 0));
	EXPECT_STREQ("time", pmcd_bench_get(results, 0, 2)->event);
	EXPECT_EQ(NULL, pmcd_bench_get(results, 0, 3));
	EXPECT_HAS(report_of(results, PMCD_BENCH_TABLE), "  2.50  +100\n");
	EXPECT_HAS(report_of(results, PMCD_BENCH_CSV), "\nnops,instructions,100,100,");
	EXPECT_HAS(report_of(results, PMCD_BENCH_JSON), "\"median_per_byte\":2.5,");
	pmcd_bench_free(results);
}

TEST(the_figures_are_those_of_the_samples_after_the_warm_up)
{
	struct varying state = { };
	const struct pmcd_bench_stats *stats =
		STATS_OF(vary, &state, .events = "instructions", .samples = 9, .warmups = 100);

	if (stats->nr_kept < 9 || stats->maximum > 1000)
		stats = STATS_OF(vary, memset(&state, 0, sizeof(state)), .events = "instructions",
				 .samples = 9, .warmups = 100);
	EXPECT_EQ(109, state.calls);
	EXPECT_LE(2 * 101, stats->minimum);
	EXPECT_EQ(stats->minimum + 8, stats->median);
	EXPECT_EQ(stats->minimum + 16, stats->maximum);
	EXPECT_EQ(8, stats->spread);
	for (int i = 0; i < 9; i++)
		EXPECT_EQ(stats->overhead + stats->minimum + 2 * i, stats->counts[i]);
}

TEST(switched_samples_are_dropped_while_enough_others_remain)
{
	struct varying sometimes = { .period = 4 }, always = { .period = 1 };
	const struct pmcd_bench_stats *stats;

	stats = STATS_OF(vary, &sometimes, .samples = 40, .warmups = 4);
	EXPECT_LE(10, stats->nr_switched);
	EXPECT_EQ(40 - stats->nr_switched, stats->nr_kept);
	EXPECT_EQ(PMCD_SWITCHED | PMCD_BENCH_DROPPED, stats->flags[3]);

	stats = STATS_OF(vary, &always, .samples = 40, .batch = 1);
	EXPECT_EQ(40, stats->nr_switched);
	EXPECT_EQ(40, stats->nr_kept);
}

TEST(more_events_than_counters_take_several_passes)
{
	struct pmcd_results *results;
	char events[1024];
	unsigned int count = 1;

	while (!try_open(spare_events(0, count), NULL))
		count++;
	snprintf(events, sizeof(events), "%sinstructions", spare_events(0, count));
	results = run((struct pmcd_bench_case){ "nops", hundred },
		      BENCH(.events = events, .samples = 21));
	EXPECT_EQ(0, pmcd_bench_get(results, 0, count - 2)->pass);
	EXPECT_EQ(1, pmcd_bench_get(results, 0, count - 1)->pass);
	EXPECT_EQ(21, pmcd_bench_get(results, 0, count)->nr_samples);
	EXPECT_HAS(report_of(results, PMCD_BENCH_TABLE), "counted in 2 passes");
	if (!(pmcd_bench_get(results, 0, count)->properties & PMCD_READS_BY_SYSCALL))
		EXPECT_EQ(100, pmcd_bench_get(results, 0, count)->median);
}

static void slow_once_in_100(void *calls)
{
	spin(++*(int *)calls % 100 ? 1 : 50001);
}

TEST(a_rare_slow_call_shows_in_the_mean_and_the_maximum)
{
	int calls = 0;
	struct pmcd_bench_case one = { "f", slow_once_in_100, &calls };
	struct pmcd_results *results = run(one, BENCH(.events = "instructions", .samples = 1000));
	const struct pmcd_bench_stats *stats = pmcd_bench_get(results, 0, 0);
	uint64_t sum = 0;
	char words[64];

	for (unsigned int i = 0; i < stats->nr_samples; i++)
		if (!(stats->flags[i] & PMCD_BENCH_DROPPED))
			sum += stats->counts[i] - stats->overhead;
	EXPECT_EQ(0, stats->spread);
	EXPECT_LE(100000, stats->maximum);
	EXPECT_LT(stats->median + 500, (uint64_t)stats->mean);
	EXPECT_EQ(sum / stats->nr_kept, (uint64_t)stats->mean);
	sprintf(words, " %.0f  %7ju\n", stats->mean, (uintmax_t)stats->maximum);
	EXPECT_HAS(report_of(results, PMCD_BENCH_TABLE), words);
	sprintf(words, "\"mean\":%ju", (uintmax_t)stats->mean);
	EXPECT_HAS(report_of(results, PMCD_BENCH_JSON), words);
}

static void never(void *unused __attribute__((unused)))
{
	abort();
}

TEST(samples_that_cannot_fit_into_memory_are_refused)
{
	struct pmcd_bench_case cases[256];
	struct pmcd_results *results;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		cases[i] = (struct pmcd_bench_case){ "f", never };
	EXPECT_EQ(-ENOMEM,
		  pmcd_bench(&results, cases, ARRAY_SIZE(cases), BENCH(.samples = 200000)));
	EXPECT_ERROR_SAYS("MB is available: ask for fewer");
}

#ifdef __GLIBC__
/* It unwinds the stack as a C++ exception does. musl's does not. */
static void throw(void *unused)
{
	pthread_exit(unused);
}

static void *bench_and_end(void *unused)
{
	STATS_OF(throw, NULL);
	return unused;
}

TEST(an_exception_leaves_no_set_open)
{
	int lowest_free = dup(0);

	close(lowest_free);
	join(start_thread(bench_and_end, NULL));
	EXPECT_ERRNO(EBADF, fcntl(lowest_free, F_GETFD));
}
#endif

static void slow(void *unused __attribute__((unused)))
{
	usleep(200000);
}

TEST(a_slow_function_gets_few_samples_and_shows_progress_on_a_terminal)
{
	char shown[4096] = "";
	int terminal;

	mkdir("/dev/pts", 0755);
	mount("devpts", "/dev/pts", "devpts", 0, NULL);
	MUST(terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK));
	MUST(unlockpt(terminal));
	MUST(dup2(open(ptsname(terminal), O_WRONLY | O_NOCTTY), STDERR_FILENO));

	STATS_OF(slow, NULL, .flags = PMCD_BENCH_QUIET, .samples = 5);
	EXPECT_ERRNO(EAGAIN, read(terminal, shown, sizeof(shown) - 1));
	EXPECT_EQ(11, STATS_OF(slow, NULL)->nr_samples);
	usleep(10000);
	MUST(read(terminal, shown, sizeof(shown) - 1));
	EXPECT_HAS(shown, "\rf: pass 1, sample 7");
}

TEST(bad_requests_are_named)
{
	struct pmcd_bench_case one = { "f", empty }, none = { };
	struct pmcd_results *results;

	EXPECT_EQ(-EINVAL, pmcd_bench(&results, &none, 1, NULL));
	EXPECT_ERROR_SAYS("case 1 has no function");
	EXPECT_EQ(NULL, results);
	EXPECT_EQ(-EINVAL, pmcd_bench(&results, &one, 0, NULL));
	EXPECT_EQ(-EINVAL, pmcd_bench(&results, &one, 1, &(struct pmcd_bench_options){ }));
	EXPECT_ERROR_SAYS("options.size");
	EXPECT_EQ(-EINVAL, pmcd_bench(&results, &one, 1, BENCH(.events = "cylces")));
	EXPECT_EQ(-EOPNOTSUPP, pmcd_bench(&results, &one, 1, BENCH(.events = MISSING_EVENT)));
	EXPECT_EQ(-E2BIG, pmcd_bench(&results, &one, 1, BENCH(.samples = -1)));
	EXPECT_EQ(-EINVAL, pmcd_bench(&results, &one, 1, BENCH(.flags = 1U << 31)));
	EXPECT_ERROR_SAYS("options.flags");
	EXPECT_EQ(-EINVAL, pmcd_bench(NULL, &one, 1, NULL));
	EXPECT_ERROR_SAYS("nowhere to put");
	EXPECT_EQ(-EINVAL, pmcd_bench_print(NULL, stdout, PMCD_BENCH_CSV));
	EXPECT_ERROR_SAYS("no results");
	EXPECT_EQ(-EINVAL, pmcd_bench_print(run(one, NULL), stdout, 99));
	EXPECT_ERROR_SAYS("the format is 99");
	EXPECT_EQ(-ENOSPC, pmcd_bench_print(run(one, NULL), fopen("/dev/full", "w"),
					    PMCD_BENCH_CSV));
}

TEST_HARNESS_MAIN
