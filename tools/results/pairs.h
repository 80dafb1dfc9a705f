/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_RESULTS_PAIRS_H
#define PMCD_TOOLS_RESULTS_PAIRS_H

#include "results/reader.h"

enum { OLD, NEW };

/* From OUTCOME_WORSE on, they keep a gate shut. */
enum outcome {
	OUTCOME_FINE, OUTCOME_ADDED, OUTCOME_REMOVED, OUTCOME_ESTIMATED, OUTCOME_WORSE,
	OUTCOME_UNMEASURED
};

/**
 * struct pair - one row and event, on both sides
 * @row: the old row, or the new one if there is no other
 * @column: the event
 * @figures: the median of each side's runs, or NaN
 * @nr_runs: how many runs of each side have it
 * @difference: of the new figure from the old
 * @outcome: what a gate makes of it
 * @reason: why it is unmeasured, or NULL
 */
struct pair {
	const struct pmcd_row *row;
	unsigned int column;
	struct pmcd_figure figures[2];
	unsigned int nr_runs[2];
	struct pmcd_difference difference;
	enum outcome outcome;
	const char *reason;
};

/**
 * struct comparison - two sides, and what has been found
 * @sides: the runs of each, merged
 * @most_runs: for each side, how many runs its most frequent row has
 * @chosen: the events to look at
 * @has_named_events: whether those were named, so that none of them may be passed over
 * @limit: the percentage of --fail-over, or NaN
 * @allows_removed: whether a row may be missing on the new side
 * @pairs: by event, and then in the order of the rows
 * @nr_pairs: the length of @pairs
 */
struct comparison {
	struct pmcd_report sides[2];
	double most_runs[2];
	struct pmcd_choice chosen;
	bool has_named_events;
	double limit;
	bool allows_removed;
	struct pair *pairs;
	size_t nr_pairs;
};

void find_pairs(struct comparison *comparison);
double change_of(const struct pair *pair);

#endif
