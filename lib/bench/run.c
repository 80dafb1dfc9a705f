// SPDX-License-Identifier: MIT
/* Runs a benchmark: one pass for each group of events that fits on the counters. */
#define _GNU_SOURCE
#include <sched.h>

#include "lib/bench/bench.h"
#include "lib/bench/unwinder.h"

#define CPU_SETS		(MAX_CPUS / CPU_SETSIZE)

/**
 * struct call - one call of pmcd_bench()
 * @run: the benchmark
 * @compiler: the name of the program's compiler, or NULL
 * @properties: the properties of all passes' sets so far, ORed together
 * @confined: whether the thread's affinity has been narrowed
 * @affinity: the thread's affinity before that
 */
struct call {
	struct pmcd_bench_run run;
	const char *compiler;
	unsigned int properties;
	bool confined;
	cpu_set_t affinity[CPU_SETS];
};

/* The wall clock includes whatever a function waits for, so it needs no other thread counted. */
static bool may_miss_threads(const struct pmcd_bench_run *run)
{
	const struct pmcd_column *columns = run->results->plan.columns;

	for_each_in(i, run->pass->columns, run->pass->count)
		if (!pmcd_is_software(&columns[*i], PMCD_SOFTWARE_TIME) &&
		    !columns[*i].is_of_machine)
			return !run->doubt && !(run->options.flags & PMCD_BENCH_ONE_THREAD);
	return false;
}

static bool has_switched_to_all_threads(struct pmcd_bench_run *run, struct pmcd_others since)
{
	return may_miss_threads(run) && pmcd_others_have_run(since) &&
	       pmcd_count_other_threads(run);
}

/* A set of one thread is read faster and more exactly, so the pass begins with such a set. */
static int take_samples(struct pmcd_bench_run *run)
{
	struct pmcd_others start = pmcd_note_others();
	int err;

	pmcd_warm_up(run);
	if (!has_switched_to_all_threads(run, start)) {
		err = run->set ? pmcd_sample_in_turns(run) : -EIO;
		if (err || !has_switched_to_all_threads(run, start))
			return run->set ? err : -EIO;
	}
	pmcd_warm_up(run);
	return pmcd_sample_in_turns(run);
}

static int run_pass(struct call *call, const struct pmcd_pass *pass)
{
	struct pmcd_bench_run *run = &call->run;
	int err = pmcd_open(&run->set, pass->list, NULL);

	run->pass = pass;
	run->doubt = NULL;
	run->is_of_machine = false;
	for_each_in(column, pass->columns, pass->count)
		run->is_of_machine |= run->results->plan.columns[*column].is_of_machine;
	err = err ?: take_samples(run) ?: pmcd_work_out_figures(run);
	call->properties |= err ? 0 : pmcd_properties(run->set);
	pmcd_close(run->set);
	run->set = NULL;
	return err;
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

static void end_call(struct call **ending)
{
	struct call *call = *ending;

	pmcd_close(call->run.set);
	if (call->confined)
		sched_setaffinity(0, sizeof(call->affinity), call->affinity);
	pmcd_end_progress(&call->run);
	pmcd_bench_free(call->run.results);
	free(call->run.surroundings.cpus);
	free(call->run.order);
}

/* After a success the caller owns *@results. After a failure end_call() frees them. */
static int run_passes(struct call *call, struct pmcd_results **results)
{
	struct pmcd_bench_run *run = &call->run;
	int err;

	call->confined = keep_to_this_kind_of_core(call->affinity);
	err = pmcd_plan_bench(run) ?: pmcd_alloc_results(run) ?: pmcd_begin_bench_output();
	pmcd_watch_surroundings(&run->surroundings);
	pmcd_begin_progress(run);
	for_each_pass(pass, &run->results->plan)
		err = err ?: run_pass(call, pass);
	if (err)
		return err;

	pmcd_context_find(&run->results->report.context, call->compiler, call->properties);
	if (call->properties & PMCD_UNFILTERED)
		pmcd_bench_warn(run->results, "this CPU may count user and kernel mode alike");
	if (pmcd_sibling_warning(&run->results->report))
		pmcd_bench_warn(run->results, "%s", pmcd_sibling_warning(&run->results->report));
	pmcd_warn_of_surroundings(&run->surroundings, run->results);
	pmcd_save_bench_output(run->results);
	*results = run->results;
	run->results = NULL;
	return 0;
}

/* The cleanup ends the call even if a measured function throws a C++ exception. */
static NOINLINE int run_with_cleanup(struct call *call, struct pmcd_results **results)
{
	struct call *ending __attribute__((cleanup(end_call))) = call;

	return run_passes(ending, results);
}

static int begin_call(struct call *call, struct pmcd_results **results,
		      const struct pmcd_bench_options *options)
{
	if (!results)
		return pmcd_fail(EINVAL, "there is nowhere to put the results: pass the address of "
				 "a struct pmcd_results *");
	*results = NULL;
	call->run.results = calloc(1, sizeof(*call->run.results));
	return call->run.results ? pmcd_read_bench_options(&call->run.options, options) :
				   pmcd_fail_for_samples();
}

/* After an earlier failure @err, this only cleans up. */
static int finish_call(struct call *call, struct pmcd_results **results, int err)
{
	if (!err && pmcd_unwinder)
		return run_with_cleanup(call, results);
	err = err ?: run_passes(call, results);
	end_call(&call);
	return err;
}

int pmcd__bench(struct pmcd_results **results, const struct pmcd_bench_case *cases,
		unsigned int nr_cases, const struct pmcd_bench_options *options,
		const char *compiler)
{
	struct call call = { .compiler = compiler };
	int err = begin_call(&call, results, options) ?: pmcd_add_cases(&call.run, cases, nr_cases);

	return finish_call(&call, results, err);
}

int pmcd__bench_sequences(struct pmcd_results **results,
			  const struct pmcd_bench_sequence * const *sequences,
			  unsigned int nr_sequences, const struct pmcd_bench_options *options,
			  const char *compiler)
{
	struct call call = { .compiler = compiler };
	int err = begin_call(&call, results, options) ?:
		  pmcd_add_sequences(&call.run, sequences, nr_sequences);

	return finish_call(&call, results, err);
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
