/* SPDX-License-Identifier: MIT */
#ifndef PMCD_BENCH_RESULTS_H
#define PMCD_BENCH_RESULTS_H

#include <pmcdirect_bench.h>

#include "lib/base/context.h"

#define MOST_WARNINGS	3

/**
 * struct pmcd_row - one case, at one value of a sweep
 * @name: the case's name, or NULL
 * @suffix: follows the name in reports
 * @number: the case's number, from 1
 * @function: the function to count
 * @bare: the function whose count is the overhead, or NULL for an empty one
 * @setup: is called before each sample, unless it is NULL
 * @argument: the argument of @function and @setup
 * @bytes: the bytes that one call deals with
 * @value: the value of the sweep's parameter
 * @repeats: how many times one call does what is measured
 * @first: the index of the row that it is compared with
 */
struct pmcd_row {
	const char *name;
	const char *suffix;
	unsigned int number;
	void (*function)(void *argument);
	void (*bare)(void *argument);
	void (*setup)(void *argument);
	void *argument;
	uint64_t bytes;
	uint64_t value;
	unsigned int repeats;
	unsigned int first;
};

/**
 * struct pmcd_results - the samples and figures of a benchmark
 * @nr_rows: how many rows were measured
 * @nr_events: how many events were counted for each
 * @nr_values: in a sweep, how many rows each case has; or 0
 * @parameter: the name of the sweep's parameter, or NULL
 * @firsts: for each row, the index of the row that it is compared with
 * @names: the events, as pmcd_open() takes them
 * @labels: what the report calls them
 * @metrics: each pass's metrics, at the index of its first event
 * @context: where it was measured
 * @warnings: texts that end with a NULL
 * @stats: the statistics of each row and event; see pmcd_stats_of()
 */
struct pmcd_results {
	unsigned int nr_rows;
	unsigned int nr_events;
	unsigned int nr_values;
	char *parameter;
	unsigned int *firsts;
	char *names[PMCD_MAX_EVENTS];
	char *labels[PMCD_MAX_EVENTS];
	struct pmcd_metrics *metrics[PMCD_MAX_EVENTS];
	struct pmcd_context context;
	char *warnings[MOST_WARNINGS + 1];
	struct pmcd_bench_stats *stats;
};

static inline struct pmcd_bench_stats *pmcd_stats_of(const struct pmcd_results *results,
						     unsigned int row, unsigned int event)
{
	return &results->stats[(size_t)row * results->nr_events + event];
}

int pmcd_results_alloc(struct pmcd_results **results, const struct pmcd_row *rows,
		       unsigned int nr_rows, const struct pmcd_bench_options *options,
		       size_t samples);
double pmcd_row_metric(const struct pmcd_results *results, unsigned int row,
		       unsigned int pass_start, unsigned int index);
int pmcd_fail_for_samples(void);

#endif
