// SPDX-License-Identifier: GPL-2.0
/* Setups, sweeps, batches, turns and verdicts. Needs a machine that counts exactly. */
#include <sys/mount.h>

#include "lib/bench.h"

#define RUN(cases, ...) ({									\
	struct pmcd_results *results_;								\
												\
	if (pmcd_bench(&results_, cases, ARRAY_SIZE(cases), BENCH(__VA_ARGS__)))		\
		errx(KSFT_FAIL, "%s", pmcd_error());						\
	results_;										\
})

#define EXPECT_MILLI(thousandths, value)	EXPECT_EQ(thousandths, (long)((value) * 1000 + 0.5))

static uint64_t turns;

static void loop(void *unused __attribute__((unused)))
{
	spin(turns);
}

static void three(void *unused __attribute__((unused)))
{
	asm volatile("nop; nop; nop");
}

static void consume(void *unused __attribute__((unused)))
{
	spin(turns);
	turns = 1;
}

static void refill(void *calls)
{
	spin(5000);
	turns = 100;
	++*(int *)calls;
}

TEST(a_setup_comes_before_each_sample_and_is_not_counted)
{
	int calls = 0;
	struct pmcd_bench_case cases[] = { { "f", consume, &calls, .setup = refill } };
	const struct pmcd_bench_stats *stats =
		pmcd_bench_get(RUN(cases, .events = "instructions", .samples = 50, .warmups = 3),
			       0, 0);

	EXPECT_EQ(53, calls);
	EXPECT_LE(200, stats->minimum);
	EXPECT_GE(210, stats->median);
	EXPECT_EQ(0, stats->spread);
}

static void square(void *unused __attribute__((unused)))
{
	spin(turns * turns);
}

TEST(a_sweep_gives_the_fixed_cost_and_the_slope_and_says_if_there_is_no_line)
{
	static const uint64_t values[] = { 1, 10, 100, 300 };
	struct pmcd_bench_case cases[] = { { "loop", loop, NULL, 8 }, { "square", square } };
	struct pmcd_results *results = RUN(cases, .events = "instructions", .samples = 21,
					   .values = values, .nr_values = 4, .value = &turns,
					   .parameter = "turns");
	const struct pmcd_bench_stats *last = pmcd_bench_get(results, 3, 0);

	EXPECT_EQ(300, last->value);
	EXPECT_EQ(2400, last->bytes);
	EXPECT_MILLI(2000, last->slope);
	EXPECT_MILLI(1000 * (last->median - 600), last->fixed_cost);
	EXPECT_MILLI(0, last->fit_error);
	EXPECT_EQ(PMCD_MORE, pmcd_bench_get(results, 7, 0)->difference.verdict);
	EXPECT_EQ(NULL, pmcd_bench_get(results, 8, 0));
	EXPECT_HAS(report_of(results, PMCD_BENCH_TABLE), "a slope of 2.00\n");
	EXPECT_HAS(report_of(results, PMCD_BENCH_TABLE), ", but that line is off by");
	EXPECT_HAS(report_of(results, PMCD_BENCH_JSON), "\"value\":300,\"median_per_item\":2.0");
}

/* One call in four has two more instructions. */
static void uneven(void *calls)
{
	spin(1 + !(++*(unsigned int *)calls & 3));
}

TEST(a_batch_gives_fractions)
{
	unsigned int calls = 0;
	struct pmcd_bench_case cases[] = { { "three", three }, { "uneven", uneven, &calls } };
	struct pmcd_results *results = RUN(cases, .events = "instructions", .samples = 21,
					   .batch = 100);

	EXPECT_EQ(3, pmcd_bench_get(results, 0, 0)->median);
	EXPECT_MILLI(3000, pmcd_bench_get(results, 0, 0)->fine_median);
	EXPECT_EQ(500, (long)(pmcd_bench_get(results, 1, 0)->fine_median * 1000 + 0.5) % 1000);
	EXPECT_HAS(report_of(results, PMCD_BENCH_CSV), "\nthree,instructions,3,3,");
}

PMCD_BENCH_SEQUENCE(twice, unsigned long, PMCD_IN_INTEGER, 3, x *= x; asm("" : "+r" (x)); x *= x);

TEST(a_sequence_counts_its_own_instructions_alone)
{
	const struct pmcd_bench_sequence *sequences[] = { &twice };
	struct pmcd_results *results;

	ASSERT_EQ(0, pmcd_bench_sequences(&results, sequences, 1,
					  BENCH(.events = "instructions", .samples = 21)));
	EXPECT_STREQ("twice, latency", pmcd_bench_get(results, 0, 0)->name);
	EXPECT_STREQ("twice, throughput", pmcd_bench_get(results, 1, 0)->name);
	EXPECT_MILLI(2000, pmcd_bench_get(results, 0, 0)->fine_median);
	EXPECT_EQ(2, pmcd_bench_get(results, 1, 0)->median);
}

static void nothing(void *unused __attribute__((unused)))
{
}

TEST(a_benchmark_says_when_the_overhead_exceeds_the_sample)
{
	const struct pmcd_bench_sequence backwards = { "f", nothing, nothing, three, three };
	const struct pmcd_bench_sequence *sequences[] = { &backwards };
	struct pmcd_results *results;

	ASSERT_EQ(0, pmcd_bench_sequences(&results, sequences, 1,
					  BENCH(.events = "instructions", .samples = 21)));
	EXPECT_LT(pmcd_bench_get(results, 0, 0)->nr_kept / 2,
		  pmcd_bench_get(results, 0, 0)->nr_below_overhead);
	EXPECT_HAS(report_of(results, PMCD_BENCH_TABLE), "  <overhead\n");
	EXPECT_HAS(report_of(results, PMCD_BENCH_TABLE), "too short to tell");
}

struct drifter {
	unsigned int extra_turns, naps;
};

static void drift(void *argument)
{
	struct drifter *drifter = argument;

	if (drifter->naps) {
		drifter->naps--;
		usleep(1000);
	}
	spin(++turns + drifter->extra_turns);
}

/* The samples with a nap are dropped, and that must not put the later ones out of step. */
TEST(a_drift_makes_no_difference_and_hides_none)
{
	struct drifter plain = { }, napping = { .naps = 40 }, longer = { .extra_turns = 100 };
	struct pmcd_bench_case cases[] = {
		{ "one", drift, &plain }, { "same", drift, &napping }, { "more", drift, &longer },
	};
	const struct pmcd_difference *more;
	struct pmcd_results *results;

	/* One verdict in twenty is wrong by chance, so nothing else may disturb the samples. */
	take_real_time_priority();
	results = RUN(cases, .events = "instructions", .samples = 1001, .warmups = 16);
	more = &pmcd_bench_get(results, 2, 0)->difference;

	EXPECT_LE(20, pmcd_bench_get(results, 1, 0)->nr_switched);
	EXPECT_EQ(PMCD_NO_DIFFERENCE_SEEN, pmcd_bench_get(results, 1, 0)->difference.verdict);
	EXPECT_EQ(PMCD_MORE, more->verdict);
	EXPECT_TRUE(more->low > 150 && more->low <= 200 && more->high >= 200 && more->high < 250)
		TH_LOG("%f to %f", more->low, more->high);
	EXPECT_HAS(report_of(results, PMCD_BENCH_TABLE), "  no difference seen\n");
	EXPECT_HAS(report_of(RUN(cases, .samples = 5), PMCD_BENCH_TABLE), "too few samples");
}

static void dropped(void *unused __attribute__((unused)))
{
	unsigned long x = 3;

	PMCD_HIDE(x);
	PMCD_KEEP(x * x * x * x * x * x * x + x / 7);
}

TEST(the_barrier_keeps_the_work_and_the_results_say_where_they_are_from)
{
	struct pmcd_bench_case cases[] = { { "kept", dropped } };
	struct pmcd_results *results = RUN(cases, .samples = 21);
	const char *json = report_of(results, PMCD_BENCH_JSON);
	struct utsname kernel;

	MUST(uname(&kernel));
	EXPECT_LE(7, pmcd_bench_get(results, 0, 1)->median);
	EXPECT_HAS(json, kernel.release);
	EXPECT_HAS(json, "\"compiler\":\"gcc " __VERSION__ "\",\"counting\":\"module, inline");
	EXPECT_HAS(json, "\"metrics\":{\"instructions_per_cycle\":");
	EXPECT_HAS(report_of(results, PMCD_BENCH_CSV), kernel.release);
	EXPECT_HAS(report_of(results, PMCD_BENCH_TABLE), "insn per cycle");
	EXPECT_EQ(NULL, pmcd_bench_warning(results, 0));
}

static void keep_sibling_busy(void *calls)
{
	char text[128];

	sprintf(text, "cpu 0\ncpu0 9 0 0 0 0\ncpu1 %d 0 0 100 0\n", 100 + ++*(int *)calls);
	write_file("/tmp/stat", text);
}

TEST(a_scaling_clock_and_a_busy_sibling_are_warned_of)
{
	int calls = 0;
	struct pmcd_bench_case cases[] = { { "f", three, &calls, .setup = keep_sibling_busy } };
	struct pmcd_results *results;

	MUST(unshare(CLONE_NEWNS));
	ASSERT_EQ(0, system("cd /sys/devices/system/cpu; mount -t tmpfs none cpu0; cd cpu0; "
			    "mkdir cpufreq topology; echo 0-1 >topology/thread_siblings_list; "
			    "cd cpufreq; echo ondemand >scaling_governor; echo 1 "
			    ">scaling_min_freq; echo 2 >scaling_max_freq; touch /tmp/stat; "
			    "mount --bind /tmp/stat /proc/stat"));
	keep_sibling_busy(&calls);
	results = RUN(cases, .samples = 21);
	EXPECT_HAS(pmcd_bench_warning(results, 0) ?: "", "the governor 'ondemand'");
	EXPECT_HAS(report_of(results, PMCD_BENCH_TABLE), "Warning: CPU 1 was busy");

	write_file("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "performance");
	cases->setup = NULL;
	EXPECT_EQ(NULL, pmcd_bench_warning(RUN(cases, .samples = 21), 0));
}

TEST(bad_requests_are_named)
{
	const struct pmcd_bench_sequence *none[] = { NULL };
	struct pmcd_bench_case one = { "f", three };
	struct pmcd_results *results;

	EXPECT_EQ(-EINVAL, pmcd_bench(&results, &one, 1, BENCH(.nr_values = 1, .values = &turns)));
	EXPECT_ERROR_SAYS("options.value");
	EXPECT_EQ(-E2BIG, pmcd_bench(&results, &one, 1, BENCH(.batch = -1)));
	EXPECT_EQ(-EINVAL, pmcd_bench_sequences(&results, none, 1, NULL));
	EXPECT_ERROR_SAYS("PMCD_BENCH_SEQUENCE");
}

TEST_HARNESS_MAIN
