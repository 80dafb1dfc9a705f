// SPDX-License-Identifier: MIT
/* Works out the figures of regions, for the report of a thread, of a process or of several. */
#include "lib/results/regions.h"

/* A figure is rough if its uncertainty is more than this share of it. */
#define ROUGH_SHARE	0.03

static const char rough[] = "it is rough, as the begins and ends cost much beside it";

struct pmcd_row *pmcd_next_begun(const struct pmcd_row *row)
{
	struct pmcd_row *next = pmcd_next_row(row);

	while (next && !next->calls && !next->first_child)
		next = pmcd_next_row(next);
	return next;
}

static double greater(double one, double other)
{
	return one > other ? one : other;
}

/* Where events take turns, several groups may have counted one event, each in some calls. */
struct pmcd_turns pmcd_turns_of(const struct pmcd_report *report, const struct pmcd_row *row,
				unsigned int event)
{
	struct pmcd_turns all = { };

	if (!report->takes_turns || report->plan->columns[event].is_of_machine)
		return (struct pmcd_turns){ pmcd_series_of(row, event)->figure.value,
					    row->calls - row->invalid };
	for (unsigned int i = 0; i < row->nr_series; i++) {
		if (report->plan->columns[i].event != event)
			continue;
		all.sum += row->series[i].turns.sum;
		all.calls += row->series[i].turns.calls;
	}
	return all;
}

static const char *doubt_of(const struct pmcd_row *row, double value, double uncertainty)
{
	if (row->invalid)
		return "some of its samples are invalid";
	return uncertainty <= ROUGH_SHARE * value ? NULL : value ? rough : pmcd_below_overhead;
}

/* Whether all that is inside the row is in its count, and is in it only once. */
static bool covers_its_parts(const struct pmcd_row *row)
{
	return row->calls && !row->invalid && !row->overlaps;
}

/*
 * Returns what the row's thread has counted in it, or at least in the regions inside it. That is
 * NaN if an event was counted in only some calls, since no total is made up.
 */
static double finish_row(const struct pmcd_report *report, struct pmcd_row *row, unsigned int event)
{
	struct pmcd_series *series = &row->series[event];
	struct pmcd_turns turns = pmcd_turns_of(report, row, event);
	double inside = 0, extent = 0, *count = &series->figure.value;

	for (struct pmcd_row *child = row->first_child; child; child = child->sibling) {
		inside += finish_row(report, child, event);
		extent += child->series[event].extent;
	}
	if (!row->parent)
		*count = inside;
	else if (report->takes_turns)
		*count = turns.calls == row->calls - row->invalid ? turns.sum : NAN;
	else if (!row->calls && isnan(*count))
		*count = 0;

	/* No part exceeds its whole. If it seems to, the whole is uncertain by at least so much. */
	if (covers_its_parts(row) && *count < inside) {
		series->uncertainty = greater(series->uncertainty, inside - *count);
		series->turns.sum += inside - *count;
		*count = inside;
	}
	if (isnan(series->own) || report->takes_turns)
		series->own = greater(0, *count - inside);
	if (!isnan(*count) && (isnan(inside) || (row->overlaps && row->parent))) {
		inside = 0;
		extent = 0;
	}
	series->extent = greater(extent, *count + series->others);
	series->figure.doubt = doubt_of(row, isnan(*count) ? turns.sum : *count + series->others,
					series->uncertainty);
	return greater(inside, *count);
}

/* Call this when all counts are in. It may be called again after a merge. */
bool pmcd_finish_regions(struct pmcd_report *report)
{
	for (struct pmcd_row *row = &report->root; row; row = pmcd_next_row(row))
		if (!pmcd_need_series(report, row, report->plan->nr_columns - 1))
			return false;
	for_each_shown(event, report->plan) {
		struct pmcd_series *total = &report->root.series[event];
		double paths_total = total->extent;

		if (report->plan->columns[event].is_of_machine) {
			pmcd_finish_machine_event(&report->root, event);
			total->extent = total->figure.value;
			continue;
		}
		finish_row(report, &report->root, event);
		/* Names may lie inside each other, so their sum is not the total. */
		if (report->is_by_name)
			total->extent = paths_total;
	}
	return true;
}

static bool is_inside_namesake(const struct pmcd_row *row)
{
	for (const struct pmcd_row *outer = row->parent; outer->parent; outer = outer->parent)
		if (!strcmp(outer->name, row->name))
			return true;
	return false;
}

/* What a region counts inside one of the same name is in that one's count already. */
static bool add_to_name(struct pmcd_report *names, const struct pmcd_row *row)
{
	struct pmcd_row *sum = pmcd_need_row(names, (struct pmcd_row){ &names->root, row->name });
	bool is_inside = is_inside_namesake(row);

	if (!sum || !pmcd_need_series(names, sum, row->nr_series - 1))
		return false;
	if (!is_inside)
		return pmcd_add_up_row(names, sum, row);
	sum->calls += row->calls;
	for (unsigned int i = 0; i < row->nr_series; i++) {
		sum->series[i].own += row->series[i].own;
		sum->series[i].turns.calls += sum->series[i].turns.calls ? row->calls : 0;
	}
	return true;
}

/* Adds a finished report to @names, which has a row for each name. Finish that at the end. */
bool pmcd_add_by_name(struct pmcd_report *names, const struct pmcd_report *part, const char *name)
{
	struct pmcd_report flat = { OF_REGIONS, part->plan, .takes_turns = part->takes_turns };
	bool has_memory = true;

	flat.host = part->host;
	for_each_begun(row, part)
		has_memory = has_memory && (!row->calls || add_to_name(&flat, row));
	has_memory = has_memory && pmcd_merge_report(names, &flat, name) &&
		     pmcd_merge_totals(names, part) &&
		     pmcd_need_series(names, &names->root, part->plan->nr_columns - 1);
	names->is_by_name = true;
	for_each_shown(event, part->plan)
		if (has_memory)
			names->root.series[event].extent += part->root.series[event].extent;
	pmcd_free_report(&flat);
	return has_memory;
}

/* A process that never was in a region has counted nothing there. A name has its own threads. */
static double nr_parts_of(const struct pmcd_report *report, const struct pmcd_series *series)
{
	return report->is_by_name ? series->nr_samples : report->nr_parts;
}

static double least_of(const struct pmcd_report *report, const struct pmcd_series *series)
{
	double least = series->nr_samples < nr_parts_of(report, series) ? 0 : series->most;

	for_each_in(part, series->samples, series->nr_samples)
		least = *part < least ? *part : least;
	return least;
}

struct pmcd_figure pmcd_facet_of(const struct pmcd_report *report, const struct pmcd_row *row,
				 unsigned int event, enum pmcd_facet facet)
{
	const struct pmcd_series *series = pmcd_series_of(row, event);
	struct pmcd_figure count = series->figure, percent = { NAN, "%", count.doubt };
	double total = pmcd_series_of(&report->root, event)->extent;
	struct pmcd_turns turns = pmcd_turns_of(report, row, event);

	if (facet >= FACET_LEAST && isnan(count.value))
		return count;
	/* The parts have seen the same events, so they have no shares of them. */
	if (facet == FACET_IMBALANCE && report->plan->columns[event].is_of_machine)
		return percent;
	switch (facet) {
	case FACET_OWN:
		return (struct pmcd_figure){ series->own, count.unit, row->overlaps ? rough :
					     doubt_of(row, series->own, series->uncertainty) ?:
					     pmcd_machine_doubt(series) };
	case FACET_SHARE:
		return pmcd_like(percent, 100 * (count.value + series->others) / total);
	case FACET_OTHERS:
		return pmcd_figure(series->others, count.unit);
	case FACET_UNCERTAINTY:
		return pmcd_figure(series->uncertainty, count.unit);
	case FACET_PER_CALL:
		return pmcd_like(count, turns.sum / turns.calls);
	case FACET_CALLS:
		return pmcd_figure(turns.calls, "");
	case FACET_LEAST:
		return pmcd_like(count, least_of(report, series));
	case FACET_MOST:
		return pmcd_like(count, series->most);
	case FACET_IMBALANCE:
		return pmcd_like(percent, 100 * (series->most * nr_parts_of(report, series) /
						 count.value - 1));
	default:
		return count;
	}
}

bool pmcd_is_rough(const struct pmcd_report *report, const struct pmcd_row *row, unsigned int event)
{
	const struct pmcd_series *series = pmcd_series_of(row, event);

	if (series->is_short)
		return true;
	return series->uncertainty >
	       ROUGH_SHARE * (pmcd_turns_of(report, row, event).sum + series->others);
}

/* By the wall clock, or without that by the first other time. */
struct pmcd_figure pmcd_rate_of(const struct pmcd_report *report, const struct pmcd_row *row,
				unsigned int quantity)
{
	struct pmcd_figure time = NO_FIGURE;

	for_each_shown(event, report->plan) {
		const struct pmcd_column *column = &report->plan->columns[event];

		if (*column->unit && !column->is_of_machine &&
		    (!*time.unit || pmcd_is_software(column, PMCD_SOFTWARE_TIME)))
			time = pmcd_series_of(row, event)->figure;
	}
	return (struct pmcd_figure){ pmcd_quantity_of(row, quantity) * 1e9 / time.value, "/s",
				     time.doubt };
}
