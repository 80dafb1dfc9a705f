/* SPDX-License-Identifier: MIT */
#ifndef PMCD_BENCH_TURNS_H
#define PMCD_BENCH_TURNS_H

#include <stdbool.h>

#include "lib/bench/results.h"
#include "lib/bench/surroundings.h"

#define DEFAULT_SAMPLES		1001

/**
 * struct pmcd_turn - one row's part in a pass
 * @row: the row's index
 * @spent: the nanoseconds that its samples have taken so far
 */
struct pmcd_turn {
	unsigned int row;
	int64_t spent;
};

/**
 * struct pmcd_pass - the samples that one set takes
 * @options: as given, with zeros for the defaults
 * @rows: what is measured
 * @results: what all passes have measured so far
 * @turns: one for each row, in the order of the latest round
 * @surroundings: records the CPUs on which the thread runs
 * @set: counts this pass's events
 * @number: the number of the pass, from 0
 * @first: the index of its first event
 * @progress_at: when to show progress next, or 0 for never
 * @progress_shown: whether there is a line to be wiped
 */
struct pmcd_pass {
	struct pmcd_bench_options options;
	struct pmcd_row *rows;
	struct pmcd_results *results;
	struct pmcd_turn *turns;
	struct pmcd_surroundings surroundings;
	struct pmcd *set;
	unsigned int number;
	unsigned int first;
	int64_t progress_at;
	bool progress_shown;
};

void pmcd_begin_progress(struct pmcd_pass *pass);
void pmcd_end_progress(struct pmcd_pass *pass);
int pmcd_sample_in_turns(struct pmcd_pass *pass);

#endif
