// SPDX-License-Identifier: MIT
/* Checks what a benchmark is asked to measure, and turns that into rows. */
#define _GNU_SOURCE
#include <fnmatch.h>

#include "common/span.h"
#include "lib/bench/bench.h"
#include "lib/results/output.h"

#define OPTIONS_V1_SIZE		(offsetof(struct pmcd_bench_options, events) + sizeof(char *))

#define MOST_SAMPLES		100000000
#define MOST_BATCH		1000000
#define MOST_ROWS		100000000

int pmcd_read_bench_options(struct pmcd_bench_options *options,
			    const struct pmcd_bench_options *given)
{
	int err = pmcd_copy_sized(options, sizeof(*options), given, OPTIONS_V1_SIZE,
				  "pmcd_bench_options");

	if (err)
		return err;
	if (options->flags & ~(PMCD_BENCH_QUIET | PMCD_BENCH_ONE_THREAD))
		return pmcd_fail(EINVAL, "options.flags has unknown bits: zero the structure "
				 "before filling it in");
	if (options->samples > MOST_SAMPLES)
		return pmcd_fail(E2BIG, "options.samples is %u: ask for at most %d",
				 options->samples, MOST_SAMPLES);
	if (options->batch > MOST_BATCH)
		return pmcd_fail(E2BIG, "options.batch is %u: ask for at most %d", options->batch,
				 MOST_BATCH);
	if (!options->nr_values != !options->values || !options->nr_values != !options->value)
		return pmcd_fail(EINVAL, "a sweep needs all of options.values, options.nr_values "
				 "and options.value: set the three, or none");
	return 0;
}

/* PMCDIRECT_FILTER has parts of names, or shell patterns, with commas between. */
static bool passes_filter(const char *name)
{
	char *filter = pmcd_read_variable("PMCDIRECT_FILTER"), *rest = filter;
	bool passes = !filter;

	while (rest && !passes) {
		char *item = strsep(&rest, ",");
		struct pmcd_span span = pmcd_span_trim(item, strlen(item));

		item[span.text - item + span.length] = 0;
		passes = span.length && (strstr(name, span.text) || !fnmatch(span.text, name, 0));
	}
	free(filter);
	return passes;
}

static int add_row(struct pmcd_results *results, struct pmcd_row key, struct pmcd_job job)
{
	struct pmcd_job *added;

	/* Cases may have the same name, and a sweep may have a value twice. */
	key.parent = &results->report.root;
	key.namesake = results->nr_rows;
	job.row = pmcd_need_row(&results->report, key);
	added = job.row ? pmcd_append(results->jobs, results->nr_rows) : NULL;
	if (!added)
		return pmcd_fail_for_samples();
	*added = job;
	return 0;
}

static int check_count(const void *cases, uint64_t nr_rows)
{
	if (!cases || !nr_rows)
		return pmcd_fail(EINVAL, "there is nothing to measure: give at least one case");
	return nr_rows > MOST_ROWS ? pmcd_fail_for_samples() : 0;
}

static int add_case(struct pmcd_bench_run *run, const struct pmcd_bench_case *one, const char *name)
{
	const struct pmcd_bench_options *options = &run->options;
	struct pmcd_job job = {
		one->function, one->setup, one->argument, pmcd_bench__nothing, .repeats = 1
	};
	struct pmcd_row key = { .name = name, .bytes = one->bytes };
	int err = options->nr_values ? 0 : add_row(run->results, key, job);

	for (; !err && job.first < options->nr_values; job.first++) {
		key.parameter = options->parameter ?: "size";
		key.value = options->values[job.first];
		key.bytes = one->bytes * key.value;
		err = add_row(run->results, key, job);
	}
	return err;
}

int pmcd_add_cases(struct pmcd_bench_run *run, const struct pmcd_bench_case *cases,
		   unsigned int nr_cases)
{
	int err = check_count(cases, (uint64_t)nr_cases * (run->options.nr_values ?: 1));
	char number[32];

	run->results->nr_values = run->options.nr_values;
	for (unsigned int i = 0; !err && i < nr_cases; i++) {
		if (!cases[i].function || (!cases[i].setup && cases[i].reserved[1]))
			return pmcd_fail(EINVAL, "case %u has no function, or reserved fields that "
					 "are not zero: give it an initializer with one", i + 1);
		snprintf(number, sizeof(number), "case %u", i + 1);
		if (passes_filter(cases[i].name ?: number))
			err = add_case(run, &cases[i], cases[i].name ?: number);
	}
	return err;
}

static int add_sequence_row(struct pmcd_results *results, const struct pmcd_bench_sequence *one,
			    const char *name, bool is_throughput)
{
	struct pmcd_job job = {
		.function	= is_throughput ? one->throughput : one->latency,
		.bare		= is_throughput ? one->bare_throughput : one->bare_latency,
		.repeats	= PMCD_BENCH_REPEATS,
		.first		= is_throughput,
	};
	char *whole_name;
	int err;

	if (asprintf(&whole_name, "%s, %s", name, is_throughput ? "throughput" : "latency") < 0)
		return pmcd_fail_for_samples();
	err = add_row(results, (struct pmcd_row){ .name = whole_name }, job);
	free(whole_name);
	return err;
}

int pmcd_add_sequences(struct pmcd_bench_run *run,
		       const struct pmcd_bench_sequence * const *sequences,
		       unsigned int nr_sequences)
{
	int err = check_count(sequences, 2ULL * nr_sequences);
	char number[32];

	if (run->options.nr_values)
		return pmcd_fail(EINVAL, "a sequence has no parameter: leave the sweep out");
	for (unsigned int i = 0; !err && i < nr_sequences; i++) {
		const struct pmcd_bench_sequence *one = sequences[i];

		if (!one || !one->latency || !one->throughput || !one->bare_latency ||
		    !one->bare_throughput)
			return pmcd_fail(EINVAL, "sequence %u lacks a function: define it with "
					 "PMCD_BENCH_SEQUENCE()", i + 1);
		snprintf(number, sizeof(number), "case %u", i + 1);
		if (passes_filter(one->name ?: number))
			err = add_sequence_row(run->results, one, one->name ?: number, false) ?:
			      add_sequence_row(run->results, one, one->name ?: number, true);
	}
	return err;
}

static const char *usual_events(struct pmcd_results *results)
{
	if (!pmcd_plan_ask(&results->plan, "cycles", false))
		return pmcd_check("instructions", NULL) ? "cycles,time" :
							  "cycles,instructions,time";
	pmcd_bench_warn(results, "no counter can be used here, so only time is measured: "
			"'pmcdirect doctor' says why");
	return "time";
}

/* Returns whether there were any. */
static bool take_out_machine_events(const struct pmcd_plan *plan, struct pmcd_choice *events)
{
	bool had_some = false;

	for_each_event(i, plan) {
		had_some |= events->has[i] && plan->columns[i].is_of_machine;
		events->has[i] &= !plan->columns[i].is_of_machine;
	}
	return had_some;
}

/*
 * Events of the whole machine need long samples, which would spoil the other figures. So they get
 * passes of their own at the end, where the other events of their metrics are counted once more.
 */
static int split_into_passes(struct pmcd_plan *plan)
{
	struct pmcd_plan apart = { .columns = plan->columns, .nr_events = plan->nr_events };
	const struct pmcd_choice none = { };
	size_t nr_kept = 0;
	int err = 0;

	for_each_bundle(bundle, plan) {
		struct pmcd_bundle rest = *bundle, *copy;

		if (take_out_machine_events(plan, &rest.events)) {
			copy = pmcd_append(apart.bundles, apart.nr_bundles);
			if (copy)
				*copy = *bundle;
			else
				err = pmcd_fail_for_plan();
			if (!memcmp(&rest.events, &none, sizeof(none)))
				continue;
		}
		plan->bundles[nr_kept++] = rest;
	}
	plan->nr_bundles = nr_kept;
	err = err ?: pmcd_plan_split(plan, none) ?: pmcd_plan_split(&apart, none);
	/* Built-in metrics that cannot be counted are left out, even if they are all there is. */
	if (err == -EBUSY && plan->nr_passes && !apart.nr_passes && apart.nr_bundles &&
	    !memcmp(&apart.bundles[apart.nr_bundles - 1].events, &none, sizeof(none)))
		err = 0;
	for_each_pass(pass, &apart)
		err = err ?: pmcd_plan_add_pass(plan, pass->events);
	pmcd_free(apart.bundles);
	pmcd_free(apart.passes);
	return err;
}

/* Every pass is tried now, so that a bad event does not fail after the earlier passes have run. */
int pmcd_plan_bench(struct pmcd_bench_run *run)
{
	char *events = pmcd_read_variable("PMCDIRECT_EVENTS");
	char *metrics = pmcd_read_variable("PMCDIRECT_METRICS");
	struct pmcd_results *results = run->results;
	struct pmcd_plan *plan = &results->plan;
	int err = pmcd_plan_add_events(plan, run->options.events ?: events ?: usual_events(results),
				       NEED_ASKED_FOR);

	err = err ?: pmcd_plan_add_metrics(plan, metrics ?: "") ?:
	      split_into_passes(plan) ?: pmcd_plan_finish(plan, metrics);
	for_each_in(column, plan->columns, plan->nr_events)
		if (column->left_out)
			pmcd_bench_warn(results, "some of PMCDIRECT_METRICS cannot be counted: "
					"'pmcdirect list --metrics' shows what can");
	if (!results->nr_rows)
		pmcd_bench_warn(results, "no case matches PMCDIRECT_FILTER: give parts of names, "
				"with commas between");
	results->report.plan = plan;
	results->has_own_metrics = metrics;
	free(events);
	free(metrics);
	return err;
}
