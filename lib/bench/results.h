/* SPDX-License-Identifier: MIT */
#ifndef PMCD_BENCH_RESULTS_H
#define PMCD_BENCH_RESULTS_H

#include <pmcdirect_bench.h>

/**
 * struct pmcd_results - the samples and figures of a benchmark
 * @nr_cases: how many functions were measured
 * @nr_events: how many events were counted for each
 * @names: the events, as pmcd_open() takes them
 * @labels: what the report calls them
 * @stats: those of the first case for each event, then those of the second, and so on
 */
struct pmcd_results {
	unsigned int nr_cases;
	unsigned int nr_events;
	char *names[PMCD_MAX_EVENTS];
	char *labels[PMCD_MAX_EVENTS];
	struct pmcd_bench_stats stats[];
};

int pmcd_results_alloc(struct pmcd_results **results, const struct pmcd_bench_case *cases,
		       unsigned int nr_cases, const char *events, size_t samples);
int pmcd_fail_for_samples(void);

#endif
