// SPDX-License-Identifier: MIT
/* Runs a benchmark: one pass for each group of events that fits on the counters. */
#define _GNU_SOURCE
#include <errno.h>
#include <pmcdirect_bench.h>
#include <pmcdirect_text.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/error.h"
#include "lib/base/sized.h"
#include "lib/base/util.h"
#include "lib/bench/results.h"
#include "lib/bench/statistics.h"
#include "lib/bench/unwinder.h"

#define OPTIONS_V1_SIZE		(offsetof(struct pmcd_bench_options, events) + sizeof(char *))

#define DEFAULT_SAMPLES		1001
#define FEWEST_SAMPLES		11
#define SAMPLING_MS		1000
#define DEFAULT_WARMUPS		16
#define WARMING_MS		100
#define OVERHEAD_SAMPLES	201
#define MOST_SAMPLES		100000000

#define CPU_SETS		(MAX_CPUS / CPU_SETSIZE)

#define PROGRESS_AFTER_MS	500
#define PROGRESS_EVERY_MS	200

/**
 * struct run - a benchmark under way
 * @options: as given, with zeros for the defaults
 * @results: so far
 * @set: this pass's
 * @pass: its number
 * @first: the index of its first event
 * @overheads: for its events
 * @progress_at: when to show progress next, or 0 for never
 * @progress_shown: whether there is a line to be wiped
 * @confined: whether the thread's affinity has been narrowed
 * @affinity: what it was before
 */
struct run {
	struct pmcd_bench_options options;
	struct pmcd_results *results;
	struct pmcd *set;
	unsigned int pass;
	unsigned int first;
	uint64_t overheads[PMCD_MAX_EVENTS];
	int64_t progress_at;
	bool progress_shown;
	bool confined;
	cpu_set_t affinity[CPU_SETS];
};

static int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

#ifdef __arm__
#define RETURN	"bx lr"
#else
#define RETURN	"ret"
#endif

/* Where indirect calls are checked, each function that they reach begins with a mark. */
#if defined(__CET__) && defined(__x86_64__)
#define LANDING	"endbr64"
#elif defined(__ARM_FEATURE_BTI_DEFAULT)
#define LANDING	"hint #34"
#else
#define LANDING	""
#endif

/* In assembly, so that the overhead does not depend on how we were optimised. */
__attribute__((visibility("hidden"))) void pmcd_bench__nothing(void *argument);
__asm__(".pushsection .text\n"
	".balign 16\n"
	".globl pmcd_bench__nothing\n"
	".hidden pmcd_bench__nothing\n"
	".type pmcd_bench__nothing, %function\n"
	"pmcd_bench__nothing:\n"
	LANDING "\n"
	RETURN "\n"
	".popsection");

/* Every function is called by these same instructions, so that the overhead is the same. */
static __attribute__((noinline)) unsigned int
sample_once(const struct pmcd *set, void (*function)(void *), void *argument, uint64_t *counts)
{
	struct pmcd_snapshot before, after;

	pmcd_start(set, &before);
	function(argument);
	pmcd_stop(set, &after);
	return pmcd_delta(set, &before, &after, counts);
}

/* Through this, the compiler cannot make a copy of it for one of them. */
static __typeof__(sample_once) *volatile sample = sample_once;

static int measure_overhead(struct run *run)
{
	uint64_t counts[PMCD_MAX_EVENTS];
	bool valid = false;

	memset(run->overheads, 0xff, sizeof(run->overheads));
	for (int i = 0; i < OVERHEAD_SAMPLES; i++) {
		if (sample(run->set, pmcd_bench__nothing, NULL, counts) & PMCD_INVALID)
			continue;
		valid = true;
		for (unsigned int event = 0; event < pmcd_nr_events(run->set); event++)
			if (counts[event] < run->overheads[event])
				run->overheads[event] = counts[event];
	}
	return valid ? 0 : -EIO;
}

static void show_progress(struct run *run, const char *name, unsigned int done)
{
	if (!run->progress_at || now_ms() < run->progress_at)
		return;
	fputc('\r', stderr);
	pmcd_put_plain(stderr, name, 0);
	fprintf(stderr, ": pass %u, sample %u", run->pass + 1, done);
	if (run->options.samples)
		fprintf(stderr, " of %u", run->options.samples);
	fputs("\033[K", stderr);
	fflush(stderr);
	run->progress_at = now_ms() + PROGRESS_EVERY_MS;
	run->progress_shown = true;
}

static void warm_up(struct run *run, const struct pmcd_bench_case *one, const char *name)
{
	int64_t end = now_ms() + WARMING_MS;
	uint64_t counts[PMCD_MAX_EVENTS];

	for (unsigned int i = 0; i < (run->options.warmups ?: DEFAULT_WARMUPS); i++) {
		sample(run->set, one->function, one->argument, counts);
		show_progress(run, name, 0);
		if (!run->options.warmups && now_ms() > end)
			break;
	}
}

/* @stats are those of the pass's events. */
static void take_samples(struct run *run, const struct pmcd_bench_case *one,
			 struct pmcd_bench_stats *stats)
{
	int64_t end = now_ms() + SAMPLING_MS;
	uint64_t counts[PMCD_MAX_EVENTS];

	for (unsigned int i = 0; i < (run->options.samples ?: DEFAULT_SAMPLES); i++) {
		unsigned int flags = sample(run->set, one->function, one->argument, counts);

		for (unsigned int event = 0; event < pmcd_nr_events(run->set); event++) {
			((uint64_t *)stats[event].counts)[i] = counts[event];
			((uint32_t *)stats[event].flags)[i] = flags;
			stats[event].nr_samples++;
		}
		show_progress(run, stats->name, i + 1);
		if (!run->options.samples && i + 1 >= FEWEST_SAMPLES && now_ms() > end)
			break;
	}
}

static int measure_case(struct run *run, const struct pmcd_bench_case *one, unsigned int index)
{
	struct pmcd_bench_stats *stats =
		&run->results->stats[index * run->results->nr_events + run->first];
	int err = 0;

	warm_up(run, one, stats->name);
	take_samples(run, one, stats);
	for (unsigned int event = 0; !err && event < pmcd_nr_events(run->set); event++) {
		stats[event].overhead = run->overheads[event];
		stats[event].pass = run->pass;
		stats[event].properties = pmcd_properties(run->set);
		err = pmcd_summarize(&stats[event]);
	}
	return err;
}

/* Opens as many of the events from run->first on as there are counters for. */
static int open_pass(struct run *run)
{
	const struct pmcd_results *results = run->results;
	char list[MAX_EVENT_TEXT + 2];
	int err = -EBUSY;

	for (unsigned int end = results->nr_events; err == -EBUSY && end > run->first; end--) {
		char *next = list;

		for (unsigned int i = run->first; i < end; i++)
			next += sprintf(next, "%s%s", next > list ? "," : "", results->names[i]);
		err = pmcd_open(&run->set, list, NULL);
	}
	return err;
}

static int run_pass(struct run *run, const struct pmcd_bench_case *cases)
{
	int err = open_pass(run);

	if (err)
		return err;
	err = measure_overhead(run);
	for (unsigned int i = 0; !err && i < run->results->nr_cases; i++)
		err = measure_case(run, &cases[i], i);
	run->first += pmcd_nr_events(run->set);
	run->pass++;
	pmcd_close(run->set);
	run->set = NULL;
	return err;
}

static int check_request(struct run *run, const struct pmcd_bench_case *cases,
			 unsigned int nr_cases, const struct pmcd_bench_options *given)
{
	struct pmcd_bench_options *options = &run->options;
	int err = pmcd_copy_sized(options, sizeof(*options), given, OPTIONS_V1_SIZE,
				  "pmcd_bench_options");
	struct pmcd *set;

	if (err)
		return err;
	if (options->flags & ~PMCD_BENCH_QUIET)
		return pmcd_fail(EINVAL, "options.flags has unknown bits: zero the structure "
				 "before filling it in");
	if (options->samples > MOST_SAMPLES)
		return pmcd_fail(E2BIG, "options.samples is %u: ask for at most %d",
				 options->samples, MOST_SAMPLES);
	if (!cases || !nr_cases)
		return pmcd_fail(EINVAL, "there is nothing to measure: give at least one case");
	for (unsigned int i = 0; i < nr_cases; i++)
		if (!cases[i].function || cases[i].reserved[0] || cases[i].reserved[1])
			return pmcd_fail(EINVAL, "case %u has no function, or reserved fields that "
					 "are not zero: give it an initializer with one",
					 i + 1);

	if (!options->events) {
		err = pmcd_open(&set, "instructions", NULL);
		pmcd_close(set);
		options->events = err == -EOPNOTSUPP ? "cycles" : "cycles,instructions";
	}
	/* Not only once the passes before it have taken their time. */
	return pmcd_check(options->events, NULL);
}

static uint32_t core_type_of(int cpu)
{
	struct pmcd_info info = { .size = sizeof(info) };

	return pmcd_get_info(cpu, &info) ? 0 : info.core_type;
}

/* A big core's counts cannot be compared with a little one's. Returns whether it mattered. */
static bool keep_to_this_kind_of_core(cpu_set_t before[CPU_SETS])
{
	const size_t size = CPU_SETS * sizeof(*before);
	uint32_t kind = core_type_of(PMCD_THIS_CPU);
	cpu_set_t alike[CPU_SETS] = { };

	if (!kind || sched_getaffinity(0, size, before))
		return false;
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (CPU_ISSET_S(cpu, size, before) && core_type_of(cpu) == kind)
			CPU_SET_S(cpu, size, alike);
	return !CPU_EQUAL_S(size, alike, before) && !sched_setaffinity(0, size, alike);
}

static void end_run(struct run **ending)
{
	struct run *run = *ending;

	pmcd_close(run->set);
	if (run->confined)
		sched_setaffinity(0, sizeof(run->affinity), run->affinity);
	if (run->progress_shown)
		fputs("\r\033[K", stderr);
	pmcd_bench_free(run->results);
}

/* Hands the results over if all goes well. */
static int run_passes(struct run *run, const struct pmcd_bench_case *cases,
		      struct pmcd_results **results)
{
	int err = 0;

	run->confined = keep_to_this_kind_of_core(run->affinity);
	while (!err && run->first < run->results->nr_events)
		err = run_pass(run, cases);
	if (!err) {
		*results = run->results;
		run->results = NULL;
	}
	return err;
}

/* It ends the run even when an exception passes through. */
static __attribute__((noinline)) int
run_with_cleanup(struct run *run, const struct pmcd_bench_case *cases,
		 struct pmcd_results **results)
{
	struct run *ending __attribute__((cleanup(end_run))) = run;

	return run_passes(ending, cases, results);
}

int pmcd_bench(struct pmcd_results **results, const struct pmcd_bench_case *cases,
	       unsigned int nr_cases, const struct pmcd_bench_options *options)
{
	struct run *run = &(struct run){ };
	int err;

	if (!results)
		return pmcd_fail(EINVAL, "there is nowhere to put the results: pass the address of "
				 "a struct pmcd_results *");
	*results = NULL;
	err = check_request(run, cases, nr_cases, options) ?:
	      pmcd_results_alloc(&run->results, cases, nr_cases, run->options.events,
				 run->options.samples ?: DEFAULT_SAMPLES);
	if (!(run->options.flags & PMCD_BENCH_QUIET) && isatty(STDERR_FILENO))
		run->progress_at = now_ms() + PROGRESS_AFTER_MS;

	if (!err && pmcd_unwinder)
		return run_with_cleanup(run, cases, results);
	err = err ?: run_passes(run, cases, results);
	end_run(&run);
	return err;
}
