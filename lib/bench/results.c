// SPDX-License-Identifier: MIT
/* The memory of a benchmark's results. */
#define _GNU_SOURCE
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/base.h"
#include "lib/bench/results.h"

int pmcd_fail_for_samples(void)
{
	return pmcd_fail(ENOMEM, "there is no memory for the samples: ask for fewer");
}

/* The bytes that this process can allocate without swapping or reaching a cgroup's limit. */
static uint64_t available_memory(void)
{
	uint64_t least = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), limit;
	struct pmcd_cgroup_walk walk = { };
	char text[128];

	if (pmcd_read_line("/proc/meminfo", "MemAvailable:", text, sizeof(text)))
		least = strtoull(text, NULL, 10) * 1024;
	while (pmcd_next_cgroup_setting(&walk, "memory.max", text, sizeof(text))) {
		/* Without a limit the file says "max", which parses as 0. */
		limit = strtoull(text, NULL, 10);
		if (limit && limit < least)
			least = limit;
	}
	return least;
}

/* calloc() would succeed for far too much, and the kernel would kill the program in mid-run. */
static int check_memory(size_t samples, unsigned int nr_rows, unsigned int nr_events)
{
	/*
	 * Each sample has a count and flags. Comparing two rows takes a copy of each row's samples,
	 * and a third copy for sorting.
	 */
	double needed = samples * ((double)nr_rows * nr_events *
				   (sizeof(uint64_t) + sizeof(uint32_t)) + 3 * sizeof(double));
	uint64_t available = available_memory();

	if (needed <= available)
		return 0;
	return pmcd_fail(ENOMEM, "the samples need %.0f MB of memory, and only %.0f MB is "
			 "available: ask for fewer",
			 needed / 1e6, available / 1e6);
}

static void add_event(const char *name, const char *label, void *context)
{
	struct pmcd_results *results = context;

	results->names[results->nr_events] = strdup(name);
	results->labels[results->nr_events++] = strdup(label);
}

static bool alloc_stats(struct pmcd_bench_stats *stats, const struct pmcd_row *row, size_t samples)
{
	char *name;

	if ((row->name ? asprintf(&name, "%s%s", row->name, row->suffix) :
			 asprintf(&name, "case %u%s", row->number, row->suffix)) < 0)
		return false;
	stats->name = name;
	stats->bytes = row->bytes;
	stats->value = row->value;
	stats->counts = calloc(samples, sizeof(*stats->counts));
	stats->flags = calloc(samples, sizeof(*stats->flags));
	return stats->counts && stats->flags;
}

/* Makes room for @samples of each row and event. The caller frees *@made, even on failure. */
int pmcd_results_alloc(struct pmcd_results **made, const struct pmcd_row *rows,
		       unsigned int nr_rows, const struct pmcd_bench_options *options,
		       size_t samples)
{
	struct pmcd_results *results = calloc(1, sizeof(*results));
	int err;

	if (!results)
		return pmcd_fail_for_samples();
	*made = results;
	err = pmcd_split_events(options->events, add_event, results) ?:
	      check_memory(samples, nr_rows, results->nr_events);
	if (err)
		return err;
	results->nr_values = options->nr_values;
	results->parameter = options->nr_values ? strdup(options->parameter ?: "size") : NULL;
	results->firsts = calloc(nr_rows, sizeof(*results->firsts));
	results->stats = calloc(nr_rows, results->nr_events * sizeof(*results->stats));
	if (!results->firsts || !results->stats || (options->nr_values && !results->parameter))
		return pmcd_fail_for_samples();
	results->nr_rows = nr_rows;

	for (unsigned int row = 0; row < nr_rows; row++) {
		results->firsts[row] = rows[row].first;
		for (unsigned int event = 0; event < results->nr_events; event++) {
			struct pmcd_bench_stats *stats = pmcd_stats_of(results, row, event);

			stats->event = results->labels[event];
			stats->batch = (uint64_t)(options->batch ?: 1) * rows[row].repeats;
			if (!results->names[event] || !stats->event ||
			    !alloc_stats(stats, &rows[row], samples))
				return pmcd_fail_for_samples();
		}
	}
	return 0;
}

/* Works a metric out from the medians. It is NaN if one of them is below the overhead. */
double pmcd_row_metric(const struct pmcd_results *results, unsigned int row,
		       unsigned int pass_start, unsigned int index)
{
	double medians[PMCD_MAX_EVENTS];

	for (unsigned int event = pass_start; event < results->nr_events; event++) {
		const struct pmcd_bench_stats *stats = pmcd_stats_of(results, row, event);

		medians[event - pass_start] =
			stats->nr_below_overhead > (stats->nr_kept - 1) / 2 ?
			NAN : stats->fine_median;
	}
	return pmcd_metrics_value(results->metrics[pass_start], index, medians);
}

const struct pmcd_bench_stats *pmcd_bench_get(const struct pmcd_results *results,
					      unsigned int case_index, unsigned int event_index)
{
	if (!results || case_index >= results->nr_rows || event_index >= results->nr_events)
		return NULL;
	return pmcd_stats_of(results, case_index, event_index);
}

const char *pmcd_bench_warning(const struct pmcd_results *results, unsigned int index)
{
	return results && index < MOST_WARNINGS ? results->warnings[index] : NULL;
}

void pmcd_bench_free(struct pmcd_results *results)
{
	if (!results)
		return;
	for (size_t i = 0; i < (size_t)results->nr_rows * results->nr_events; i++) {
		free((void *)results->stats[i].name);
		free((void *)results->stats[i].counts);
		free((void *)results->stats[i].flags);
	}
	for (unsigned int i = 0; i < results->nr_events; i++) {
		free(results->names[i]);
		free(results->labels[i]);
		pmcd_metrics_free(results->metrics[i]);
	}
	for (unsigned int i = 0; i < MOST_WARNINGS; i++)
		free(results->warnings[i]);
	free(results->parameter);
	free(results->firsts);
	free(results->stats);
	free(results);
}
