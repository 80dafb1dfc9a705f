// SPDX-License-Identifier: GPL-2.0
/* Benchmarks and regions, where counts vary as real ones do. Needs a guest with noise. */
#define ALSO_THROUGH_PERF
#include "lib/bench.h"
#include "lib/regions.h"

#define TURNS		2000
#define BENCHMARKS	20

enum { CYCLES, INSTRUCTIONS, NR_EVENTS };

static void loop(void *turns)
{
	spin((uintptr_t)turns);
}

static struct pmcd_results *compare(void (*function)(void *), void *first, void *second,
				    unsigned int samples)
{
	const struct pmcd_bench_case cases[] = {
		{ "first", function, first }, { "second", function, second }
	};
	const struct pmcd_bench_options *options =
		BENCH(.events = "cycles,instructions", .samples = samples);
	struct pmcd_results *results;

	if (pmcd_bench(&results, cases, ARRAY_SIZE(cases), options))
		errx(KSFT_FAIL, "%s", pmcd_error());
	return results;
}

static unsigned int verdict_of(const struct pmcd_results *results, unsigned int event)
{
	return pmcd_bench_get(results, 1, event)->difference.verdict;
}

/* The manual allows a false verdict once in twenty. At that rate, four in twenty are rare. */
TEST(equal_cases_seldom_get_a_verdict)
{
	unsigned int wrong[NR_EVENTS] = { };

	for (int i = 0; i < BENCHMARKS; i++) {
		struct pmcd_results *results = compare(loop, (void *)TURNS, (void *)TURNS, 0);

		ASSERT_LT(0, pmcd_bench_get(results, 0, CYCLES)->spread) TH_LOG("no noise is on");
		for (int event = 0; event < NR_EVENTS; event++)
			wrong[event] += verdict_of(results, event) != PMCD_NO_DIFFERENCE_SEEN;
		pmcd_bench_free(results);
	}
	TH_LOG("%u of %d verdicts on cycles are false", wrong[CYCLES], BENCHMARKS);
	EXPECT_GE(3, wrong[CYCLES]);
	EXPECT_EQ(0, wrong[INSTRUCTIONS]);
}

TEST(a_tenth_more_is_always_seen)
{
	for (int i = 0; i < BENCHMARKS / 4; i++) {
		struct pmcd_results *results =
			compare(loop, (void *)TURNS, (void *)(TURNS + TURNS / 10), 0);

		for (int event = 0; event < NR_EVENTS; event++) {
			const struct pmcd_bench_stats *more = pmcd_bench_get(results, 1, event);
			double base = pmcd_bench_get(results, 0, event)->fine_median;

			/* Between two turns, the speed can drift by some percent. */
			EXPECT_EQ(PMCD_MORE, more->difference.verdict);
			EXPECT_TRUE(more->difference.low > 0.05 * base &&
				    more->difference.high < 0.15 * base)
				TH_LOG("%s", report_of(results, PMCD_BENCH_TABLE));
		}
		pmcd_bench_free(results);
	}
}

TEST(one_more_turn_of_a_short_loop_is_seen_in_the_instructions)
{
	struct pmcd_results *results = compare(loop, (void *)100, (void *)101, 0);

	EXPECT_EQ(PMCD_MORE, verdict_of(results, INSTRUCTIONS));
	EXPECT_EQ(2, pmcd_bench_get(results, 1, INSTRUCTIONS)->median -
		     pmcd_bench_get(results, 0, INSTRUCTIONS)->median);
}

static char *fleeting_page;

static void drop_page_and_read(void *address)
{
	madvise(fleeting_page, 1, MADV_DONTNEED);
	*(volatile char *)address;
}

TEST(a_page_fault_gives_no_verdict_on_instructions)
{
	struct pmcd_results *results;
	char present = 0;

	fleeting_page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ASSERT_NE(MAP_FAILED, fleeting_page);
	results = compare(drop_page_and_read, &present, fleeting_page, 200);
	EXPECT_EQ(PMCD_NO_DIFFERENCE_SEEN, verdict_of(results, INSTRUCTIONS))
		TH_LOG("%s", report_of(results, PMCD_BENCH_TABLE));
	results = compare(drop_page_and_read, fleeting_page, &present, 200);
	EXPECT_EQ(PMCD_NO_DIFFERENCE_SEEN, verdict_of(results, INSTRUCTIONS))
		TH_LOG("%s", report_of(results, PMCD_BENCH_TABLE));
}

#ifdef __x86_64__
#define LOOP_OF(instruction) do {						\
	unsigned long turns = 200000;						\
										\
	asm volatile("1: " instruction " %%xmm0, %%xmm0; dec %0; jnz 1b"	\
		     : "+r" (turns) : : "cc", "xmm0");				\
} while (0)

static void quick(void *unused __attribute__((unused)))
{
	LOOP_OF("movaps");
}

static void slow(void *unused __attribute__((unused)))
{
	LOOP_OF("sqrtpd");
}

TEST(nor_do_the_further_interrupts_of_a_slower_case)
{
	const struct pmcd_bench_case cases[] = { { "quick", quick }, { "slow", slow } };
	struct pmcd_results *results;

	ASSERT_EQ(0, pmcd_bench(&results, cases, ARRAY_SIZE(cases),
				BENCH(.events = "instructions", .samples = 300)));
	EXPECT_TRUE(pmcd_bench_get(results, 1, 0)->mean > pmcd_bench_get(results, 0, 0)->mean);
	EXPECT_EQ(PMCD_NO_DIFFERENCE_SEEN, verdict_of(results, 0))
		TH_LOG("%s", report_of(results, PMCD_BENCH_TABLE));
}
#endif

/* Those of all CPUs so far, and this thread's page faults. Only x86 counts them as instructions. */
static int64_t interruptions(void)
{
	long long interrupts = 0;
#ifdef __x86_64__
	FILE *file = fopen("/proc/stat", "r");
	struct rusage usage;
	char line[256];

	while (file && fgets(line, sizeof(line), file) &&
	       sscanf(line, "intr %lld", &interrupts) != 1)
		;
	if (!interrupts)
		errx(KSFT_FAIL, "/proc/stat has no count of interrupts");
	fclose(file);
	MUST(getrusage(RUSAGE_THREAD, &usage));
	interrupts += usage.ru_minflt + usage.ru_majflt;
#endif
	return interrupts;
}

#define CALLS		200
#define LONG_TURNS	50000

static __attribute__((noipa)) int64_t count_loops(uint64_t turns)
{
	struct pmcd_region_total instructions;

	pmcd_region_reset("loop");
	for (int i = 0; i < CALLS; i++)
		REGION("loop", spin(turns));
	MUST(pmcd_region_read("loop", &instructions, 1));
	return instructions.count;
}

TEST(a_regions_instructions_are_right_but_for_its_interrupts)
{
	int64_t added, of_one_turn, surplus;

	count_regions("instructions,cycles");
	/* Through perf, a read after a switch takes further instructions. */
	take_real_time_priority();
	count_loops(1);
	added = -interruptions();
	of_one_turn = count_loops(1);
	surplus = count_loops(LONG_TURNS + 1) - of_one_turn - 2LL * LONG_TURNS * CALLS;
	added += interruptions();

	TH_LOG("%jd more instructions, with %jd interruptions", (intmax_t)surplus, (intmax_t)added);
	EXPECT_GE(added, llabs(surplus));
	/* Beside its one turn, a call may take an instruction or two to load its arguments. */
	EXPECT_LE(2 * CALLS, of_one_turn);
	EXPECT_GE(4 * CALLS + added, of_one_turn);
	EXPECT_FALSE(event_of("loop", "cycles").is_rough);
}

static void expect_rough_and_small(struct __test_metadata *_metadata, const char *name,
				   double most_per_call)
{
	struct pmcd_region_total cycles;

	ASSERT_EQ(1, pmcd_region_read(name, &cycles, 1));
	EXPECT_TRUE(cycles.is_rough && cycles.count >= 0 &&
		    cycles.count <= most_per_call * cycles.calls)
		TH_LOG("'%s' has %.0f cycles in %ju calls", name, cycles.count,
		       (uintmax_t)cycles.calls);
}

/*
 * A stall that falls into a region is rightly counted there, so these have enough calls to make one
 * stall small. What is left of a call then has to be less than the cost that was taken off.
 */
TEST(the_cycles_of_empty_and_tiny_regions_are_rough_and_never_negative)
{
	count_regions("cycles");
	pmcd_region_begin("outer");
	for (int i = 0; i < 20000; i++) {
		REGION("empty", (void)0);
		REGION("tiny", spin(2));
	}
	pmcd_region_end("outer");

	expect_rough_and_small(_metadata, "empty", 50);
	expect_rough_and_small(_metadata, "tiny", 50);
	expect_rough_and_small(_metadata, "outer", 20000 * 2 * 100);
}

TEST_HARNESS_MAIN
