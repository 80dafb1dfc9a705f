// SPDX-License-Identifier: MIT
/* Pairs the rows of two sides, and judges each pair as a gate has to. */
#include "base/util.h"
#include "lib/results/statistics.h"
#include "results/pairs.h"

#define ROUNDING	0.000000001
/*
 * A CPU's clock and its neighbours drift, and runs that follow each other share that drift. Their
 * figures cannot show it, so an interval of times or cycles gets this share more at each end.
 */
#define DRIFT		0.03

/* If each side has only one command, the two are compared even if their names differ. */
static bool has_lone_commands(const struct pmcd_report *sides)
{
	for (int side = OLD; side <= NEW; side++)
		if (sides[side].kind < OF_RUNS ||
		    sides[side].root.first_child != sides[side].root.last_child)
			return false;
	return true;
}

/* Returns the row on @side that stands for a row of the other side, or NULL. */
static struct pmcd_row *partner_of(struct pmcd_report *sides, int side, const struct pmcd_row *row)
{
	struct pmcd_row key = *row;

	if (!row->parent)
		return &sides[side].root;
	if (row->depth == 1 && has_lone_commands(sides))
		return sides[side].root.first_child;
	key.parent = partner_of(sides, side, row->parent);
	return key.parent ? pmcd_find_row(&sides[side], key) : NULL;
}

double change_of(const struct pair *pair)
{
	double old = pair->figures[OLD].value, new = pair->figures[NEW].value;

	return new == old ? 0 : 100 * (new / old - 1);
}

/* Returns whether the side's runs differ. */
static bool take_side(struct pair *pair, int side, const struct pmcd_series *series)
{
	struct pmcd_summary runs;

	must_work(!pmcd_summarize(&runs, series));
	pair->figures[side] = pmcd_like(series->figure, runs.median);
	pair->nr_runs[side] = runs.count;
	return runs.minimum != runs.maximum;
}

/*
 * The samples of one process say nothing about how two processes differ. So an interval comes from
 * the runs' figures alone, or from an event that did not vary at all.
 */
static void find_difference(struct pair *pair, const struct pmcd_series *old,
			    const struct pmcd_series *new, bool runs_differ)
{
	double base = pair->figures[OLD].value, growth = pair->figures[NEW].value - base;
	const struct pmcd_column *column = &saved_events.columns[pair->column];
	bool drifts = runs_differ && (pmcd_is_timing(column) || column->is_of_machine);

	if (!runs_differ && old->is_steady && new->is_steady)
		pair->difference = (struct pmcd_difference){ growth, growth };
	else
		must_work(!pmcd_compare(&pair->difference, old->samples, old->nr_samples,
					new->samples, new->nr_samples, 0));
	pmcd_widen(&pair->difference, drifts ? DRIFT * base : 0);
	pmcd_limit_fall(&pair->difference, base);
}

/* With -A or --per-thread, a command's counts are in the rows inside it. */
static bool is_split(const struct comparison *comparison, const struct pmcd_row *command)
{
	return comparison->sides->kind >= OF_RUNS && command && command->first_child;
}

static const char *why_missing(struct comparison *comparison, const struct pmcd_row *old,
			       const struct pmcd_row *new, unsigned int column)
{
	struct pmcd_report *sides = comparison->sides;
	const struct pmcd_row *command = old->depth > 1 ? old->parent : old;
	const struct pmcd_row *other = partner_of(sides, NEW, command);

	if (other && is_split(comparison, command) != is_split(comparison, other))
		return "one side has a total, and the other a line for each thread or CPU: give "
		       "stat the same options";
	if (new && sides->kind >= OF_RUNS && pmcd_has_modes(saved_events.columns[column].label))
		return "the new results lack this event in that mode: give stat the modifier or "
		       "--all-user, or choose the others with -e";
	if (new)
		return "the new results lack this event: count it, or choose the others with -e";
	return comparison->allows_removed ? NULL :
	       "the new results lack it: if that is meant, give --allow-removed";
}

static double most_runs_of(const struct pmcd_row *row)
{
	double most = 0;

	for_each_in(series, row->series, row->nr_series)
		most = fmax(most, series->nr_samples);
	return most;
}

/* The share of a side's runs that have the pair. Each command of stat has runs of its own. */
static double share_of_runs(const struct comparison *comparison, const struct pair *pair, int side,
			    const struct pmcd_row *row)
{
	return pair->nr_runs[side] / (comparison->sides->kind < OF_RUNS ?
				      comparison->most_runs[side] : most_runs_of(row));
}

static const char *why_unmeasured(const struct comparison *comparison, const struct pair *pair,
				  const struct pmcd_row *new)
{
	if (pair->figures[OLD].doubt || pair->figures[NEW].doubt)
		return text_of("in the %s results, %s", pair->figures[NEW].doubt ? "new" : "old",
			       pair->figures[NEW].doubt ?: pair->figures[OLD].doubt);
	/* A side may have the runs of several programs, so the old one shows what is usual. */
	if (!comparison->allows_removed && share_of_runs(comparison, pair, NEW, new) <
					   share_of_runs(comparison, pair, OLD, pair->row))
		return "some of the new runs lack it: let each count the same, and run to its end";
	return NULL;
}

static bool is_estimate_at_worst(const char *doubt)
{
	return !doubt || doubt == an_estimate || doubt == pmcd_too_short ||
	       doubt == pmcd_lower_bound;
}

/* An estimate neither opens a gate nor shuts it, unless the gate was told to go by that event. */
static enum outcome outcome_in_doubt(const struct comparison *comparison, const struct pair *pair)
{
	const char *old = pair->figures[OLD].doubt, *new = pair->figures[NEW].doubt;

	return (old || new) && is_estimate_at_worst(old) && is_estimate_at_worst(new) &&
	       !comparison->has_named_events ? OUTCOME_ESTIMATED : OUTCOME_UNMEASURED;
}

static void judge(struct comparison *comparison, struct pair *pair, const struct pmcd_row *new)
{
	const struct pmcd_series *before = pmcd_series_of(pair->row, pair->column);
	bool runs_differ = take_side(pair, OLD, before);

	if (!new || !pmcd_has_event(new, pair->column)) {
		pair->reason = why_missing(comparison, pair->row, new, pair->column);
		pair->outcome = pair->reason ? OUTCOME_UNMEASURED : OUTCOME_REMOVED;
		return;
	}
	runs_differ |= take_side(pair, NEW, &new->series[pair->column]);
	pair->reason = why_unmeasured(comparison, pair, new);
	if (pair->reason) {
		pair->outcome = outcome_in_doubt(comparison, pair);
		return;
	}
	find_difference(pair, before, &new->series[pair->column], runs_differ);
	/* Rounding must not push a change of exactly the limit over it. */
	if (change_of(pair) - ROUNDING > comparison->limit &&
	    (pair->difference.verdict == PMCD_MORE || !pair->difference.verdict))
		pair->outcome = OUTCOME_WORSE;
}

static struct pair *add_pair(struct comparison *comparison, const struct pmcd_row *row,
			     unsigned int column)
{
	struct pair *pair = must(pmcd_append(comparison->pairs, comparison->nr_pairs));
	struct pmcd_figure none = pmcd_figure(NAN, saved_events.columns[column].unit);

	*pair = (struct pair){ row, column, { none, none }, .difference = { NAN, NAN } };
	return pair;
}

static void pair_event(struct comparison *comparison, unsigned int column)
{
	struct pmcd_report *sides = comparison->sides;

	for_each_row(old, &sides[OLD])
		if (pmcd_has_event(old, column))
			judge(comparison, add_pair(comparison, old, column),
			      partner_of(sides, NEW, old));
	for_each_row(new, &sides[NEW]) {
		const struct pmcd_row *old = partner_of(sides, OLD, new);
		struct pair *pair;

		if (!pmcd_has_event(new, column) || (old && pmcd_has_event(old, column)))
			continue;
		pair = add_pair(comparison, new, column);
		take_side(pair, NEW, &new->series[column]);
		pair->reason = pair->figures[NEW].doubt;
		pair->outcome = pair->reason ? outcome_in_doubt(comparison, pair) : OUTCOME_ADDED;
	}
}

void find_pairs(struct comparison *comparison)
{
	for (int side = OLD; side <= NEW; side++)
		for_each_row(row, &comparison->sides[side])
			comparison->most_runs[side] = fmax(comparison->most_runs[side],
							   most_runs_of(row));
	for_each_event(column, &saved_events)
		if (comparison->chosen.has[column])
			pair_event(comparison, column);
}
