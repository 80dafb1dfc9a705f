/* SPDX-License-Identifier: MIT */
#ifndef PMCD_BENCH_SURROUNDINGS_H
#define PMCD_BENCH_SURROUNDINGS_H

#include "lib/base/base.h"
#include "lib/bench/results.h"

/**
 * struct pmcd_surroundings - what the CPUs did during a benchmark
 * @cpus: for each, its ticks, and how often the benchmark was found there; or NULL
 * @nr_cpus: the length of @cpus
 * @visits: the sum of all CPUs' visits
 */
struct pmcd_surroundings {
	struct pmcd_cpu_use {
		int64_t busy;
		int64_t all;
		uint64_t visits;
	} *cpus;
	unsigned int nr_cpus;
	uint64_t visits;
};

void pmcd_watch_surroundings(struct pmcd_surroundings *surroundings);
void pmcd_note_cpu(struct pmcd_surroundings *surroundings);
void pmcd_warn_of_surroundings(struct pmcd_surroundings *surroundings,
			       struct pmcd_results *results);

#endif
