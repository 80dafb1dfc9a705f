// SPDX-License-Identifier: MIT
/* Runs a benchmark: one pass for each group of events that fits on the counters. */
#define _GNU_SOURCE
#include <errno.h>
#include <pmcdirect_bench.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>

#include "lib/base/base.h"
#include "lib/bench/request.h"
#include "lib/bench/statistics.h"
#include "lib/bench/turns.h"
#include "lib/bench/unwinder.h"

#define CPU_SETS		(MAX_CPUS / CPU_SETSIZE)

/**
 * struct run - a benchmark under way
 * @pass: the current pass. Its options, rows and results serve all passes.
 * @compiler: the name of the program's compiler, or NULL
 * @properties: the properties of all passes' sets so far, ORed together
 * @confined: whether the thread's affinity has been narrowed
 * @affinity: the thread's affinity before that
 */
struct run {
	struct pmcd_pass pass;
	const char *compiler;
	unsigned int properties;
	bool confined;
	cpu_set_t affinity[CPU_SETS];
};

/* Opens as many of the events from pass->first on as there are counters for. */
static int open_pass(struct pmcd_pass *pass)
{
	const struct pmcd_results *results = pass->results;
	char list[MAX_EVENT_TEXT + 2];
	int err = -EBUSY;

	for (unsigned int end = results->nr_events; err == -EBUSY && end > pass->first; end--) {
		char *next = list;

		for (unsigned int i = pass->first; i < end; i++)
			next += sprintf(next, "%s%s", next > list ? "," : "", results->names[i]);
		err = pmcd_open(&pass->set, list, NULL);
	}
	return err;
}

static int summarize_event(const struct pmcd_pass *pass, unsigned int event)
{
	int err = 0;

	for (unsigned int row = 0; !err && row < pass->results->nr_rows; row++) {
		struct pmcd_bench_stats *stats = pmcd_stats_of(pass->results, row, event);

		stats->pass = pass->number;
		stats->properties = pmcd_properties(pass->set);
		err = pmcd_summarize(stats);
	}
	return err ?: pmcd_relate_rows(pass->results, event);
}

static int run_pass(struct run *run)
{
	struct pmcd_pass *pass = &run->pass;
	struct pmcd_results *results = pass->results;
	int err = open_pass(pass) ?: pmcd_sample_in_turns(pass);
	unsigned int nr_events = err ? 0 : pmcd_nr_events(pass->set);

	for (unsigned int i = 0; !err && i < nr_events; i++)
		err = summarize_event(pass, pass->first + i);
	err = err ?: pmcd_metrics_find(&results->metrics[pass->first],
				       (const char * const *)&results->names[pass->first],
				       nr_events, NULL);
	if (err)
		return err;

	run->properties |= pmcd_properties(pass->set);
	pass->first += nr_events;
	pass->number++;
	pmcd_close(pass->set);
	pass->set = NULL;
	return 0;
}

static uint32_t core_type_of(int cpu)
{
	struct pmcd_info info = { .size = sizeof(info) };

	return pmcd_get_info(cpu, &info) ? 0 : info.core_type;
}

/*
 * A big core's counts cannot be compared with a little one's. Returns whether the thread's affinity
 * was narrowed.
 */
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

	pmcd_close(run->pass.set);
	if (run->confined)
		sched_setaffinity(0, sizeof(run->affinity), run->affinity);
	pmcd_end_progress(&run->pass);
	pmcd_bench_free(run->pass.results);
	free(run->pass.surroundings.cpus);
	free(run->pass.turns);
	free(run->pass.rows);
}

/* After a success the caller owns *@results. After a failure end_run() frees them. */
static int run_passes(struct run *run, struct pmcd_results **results)
{
	struct pmcd_pass *pass = &run->pass;
	int err = 0;

	run->confined = keep_to_this_kind_of_core(run->affinity);
	pmcd_watch_surroundings(&pass->surroundings);
	pmcd_begin_progress(pass);
	while (!err && pass->first < pass->results->nr_events)
		err = run_pass(run);
	if (err)
		return err;

	pmcd_context_find(&pass->results->context, run->compiler, run->properties);
	pmcd_warn_of_surroundings(&pass->surroundings, pass->results);
	*results = pass->results;
	pass->results = NULL;
	return 0;
}

/* The cleanup ends the run even if a measured function throws a C++ exception. */
static __attribute__((noinline)) int run_with_cleanup(struct run *run,
						      struct pmcd_results **results)
{
	struct run *ending __attribute__((cleanup(end_run))) = run;

	return run_passes(ending, results);
}

static int begin_run(struct run *run, struct pmcd_results **results,
		     const struct pmcd_bench_options *options)
{
	if (!results)
		return pmcd_fail(EINVAL, "there is nowhere to put the results: pass the address of "
				 "a struct pmcd_results *");
	*results = NULL;
	return pmcd_read_bench_options(&run->pass.options, options);
}

/* A negative @nr_rows is the error from making the rows, and is returned after cleaning up. */
static int run_rows(struct run *run, struct pmcd_results **results, int nr_rows)
{
	struct pmcd_pass *pass = &run->pass;
	int err = nr_rows < 0 ? nr_rows : pmcd_choose_bench_events(&pass->options);

	err = err ?: pmcd_results_alloc(&pass->results, pass->rows, nr_rows, &pass->options,
					pass->options.samples ?: DEFAULT_SAMPLES);
	if (!err) {
		pass->turns = calloc(nr_rows, sizeof(*pass->turns));
		err = pass->turns ? 0 : pmcd_fail_for_samples();
	}

	if (!err && pmcd_unwinder)
		return run_with_cleanup(run, results);
	err = err ?: run_passes(run, results);
	end_run(&run);
	return err;
}

int pmcd__bench(struct pmcd_results **results, const struct pmcd_bench_case *cases,
		unsigned int nr_cases, const struct pmcd_bench_options *options,
		const char *compiler)
{
	struct run run = { .compiler = compiler };

	return begin_run(&run, results, options) ?:
	       run_rows(&run, results,
			pmcd_rows_of_cases(&run.pass.rows, cases, nr_cases, &run.pass.options));
}

int pmcd__bench_sequences(struct pmcd_results **results,
			  const struct pmcd_bench_sequence * const *sequences,
			  unsigned int nr_sequences, const struct pmcd_bench_options *options,
			  const char *compiler)
{
	struct run run = { .compiler = compiler };

	return begin_run(&run, results, options) ?:
	       run_rows(&run, results, pmcd_rows_of_sequences(&run.pass.rows, sequences,
							      nr_sequences, &run.pass.options));
}

/*
 * In the header these names are macros that pass the compiler's name. Other languages call the
 * functions.
 */
#undef pmcd_bench
#undef pmcd_bench_sequences

int pmcd_bench(struct pmcd_results **results, const struct pmcd_bench_case *cases,
	       unsigned int nr_cases, const struct pmcd_bench_options *options)
{
	return pmcd__bench(results, cases, nr_cases, options, NULL);
}

int pmcd_bench_sequences(struct pmcd_results **results,
			 const struct pmcd_bench_sequence * const *sequences,
			 unsigned int nr_sequences, const struct pmcd_bench_options *options)
{
	return pmcd__bench_sequences(results, sequences, nr_sequences, options, NULL);
}
