// SPDX-License-Identifier: MIT
/* Turns the regions of a thread, which may be running, into a report. The caller has the lock. */
#include "lib/regions/regions.h"
#include "lib/results/regions.h"

/* The time that a begin and an end take varies by this share with the machine's state. */
#define TIMING_ERROR	0.25
/* A detour that was not the one measured differs from that by up to this share. */
#define DETOUR_ERROR	0.25

#define MOST_COPIES	4

/*
 * A thread changes its counts with no lock, since that would cost each call as much again. So
 * they are copied word by word, until two copies agree. That race is meant, and does no harm.
 */
__attribute__((no_sanitize("thread")))
void pmcd_copy_live(void *to, const void *from, size_t size)
{
	typedef unsigned long __attribute__((may_alias)) word;
	bool has_changed = true;

	for (int copies = 0; has_changed && copies < MOST_COPIES; copies++) {
		has_changed = !copies;
		for (size_t i = 0; i < size / sizeof(word); i++) {
			word now = ((const volatile word *)from)[i];

			has_changed = has_changed || now != ((word *)to)[i];
			((word *)to)[i] = now;
		}
	}
}

const struct pmcd_region *pmcd_current_of(const struct pmcd_region_thread *thread)
{
	const struct pmcd_region *current, *suspended;

	pmcd_copy_live(&current, &thread->current, sizeof(current));
	pmcd_copy_live(&suspended, &thread->suspended, sizeof(suspended));
	return suspended ?: current;
}

static double size_of(uint64_t cost)
{
	return llabs((int64_t)cost);
}

/* By how much the cost of @calls of a term may be off, in the region and in those round it. */
static void add_uncertainty(struct pmcd_row *row, const struct pmcd_region *region,
			    const struct pmcd_costs *costs, unsigned int term, int column,
			    double calls)
{
	const struct pmcd_column *event = &pmcd_region_settings.plan.columns[column];
	double error = pmcd_is_timing(event) ? TIMING_ERROR : 0;
	double detours = size_of(costs->miss[term]) * (error * region->tally.detours +
						       DETOUR_ERROR * region->tally.odd_detours) +
			 size_of(costs->recursion[term]) * error * region->tally.recursions;
	double outer = calls * (error * size_of(costs->outer[term]) + costs->spread[term]);

	detours /= pmcd_region_settings.plan.nr_passes;
	row->series[event->event].uncertainty +=
		calls * (error * size_of(costs->inner[term]) + costs->spread[term] / 2.0) + detours;
	for (row = row->parent; row->parent && outer + detours; row = row->parent)
		row->series[event->event].uncertainty += outer + detours;
}

static void add_group(struct pmcd_row *row, const struct pmcd_region *region, unsigned int index)
{
	const struct pmcd_region_group *group = &pmcd_region_settings.groups[index];

	for_each_term(term) {
		int column = group->columns[term];
		struct pmcd_turns turns = { };
		struct pmcd_series *series;

		if (column < 0)
			continue;
		series = &row->series[column];
		if (region->group == index)
			turns = pmcd_term_so_far(region, term);
		if (pmcd_takes_turns()) {
			turns.sum += region->turns[column].sum;
			turns.calls += region->turns[column].calls;
		}
		add_uncertainty(row, region, &group->costs, term, column,
				pmcd_takes_turns() ? turns.calls : region->tally.samples);
		/* A count below zero shows that too much was taken off, and at least how much. */
		if (turns.sum < 0) {
			row->series[pmcd_region_settings.plan.columns[column].event].uncertainty -=
				turns.sum;
			turns.sum = 0;
		}
		if (pmcd_takes_turns())
			series->turns = turns;
		else
			series->figure.value = turns.sum;
		if (row->has_others && (int64_t)region->terms[term].others > 0)
			series->others = region->terms[term].others;
	}
}

static bool fill_row(struct pmcd_report *report, struct pmcd_row *row,
		     const struct pmcd_region *region)
{
	const struct pmcd_region_tally *tally = &region->tally;

	if (!pmcd_need_series(report, row, report->plan->nr_columns - 1))
		return false;
	row->calls = tally->samples + tally->recursions + tally->earlier + tally->invalid;
	row->invalid = tally->invalid;
	row->unended = tally->unended;
	row->stray_ends = tally->stray_ends;
	row->overlaps = tally->overlaps;
	for (unsigned int group = 0; group < report->plan->nr_passes; group++)
		add_group(row, region, group);
	pmcd_machine_fill_row(row, region);
	for (unsigned int i = 0; i < MOST_QUANTITIES; i++)
		for (struct pmcd_row *outer = row; tally->quantities[i] && outer->parent;
		     outer = outer->parent)
			if (!pmcd_add_quantity(outer, i, tally->quantities[i]))
				return false;
	return true;
}

/*
 * With @with_open_calls, the calls that are under way count as lacking their end. Returns false if
 * memory ran out.
 */
bool pmcd_report_thread(struct pmcd_report *report, const struct pmcd_region_thread *thread,
			bool with_open_calls)
{
	size_t size = sizeof(struct pmcd_region) +
		      pmcd_region_settings.nr_terms * sizeof(struct pmcd_region_term);
	const struct pmcd_region *open_at[MOST_DEPTH + 2] = { };
	struct pmcd_region *copy = pmcd_realloc(NULL, size);
	bool has_memory = copy, reads_others = pmcd_reads_others(thread);
	struct pmcd_row *row = &report->root;

	*report = (struct pmcd_report){
		OF_REGIONS, &pmcd_region_settings.plan, .takes_turns = pmcd_takes_turns()
	};
	for (const struct pmcd_region *open = pmcd_current_of(thread); open; open = open->parent)
		open_at[open->depth] = with_open_calls ? open : NULL;
	for_each_region(region, &thread->tree) {
		while (has_memory && row->depth >= region->depth)
			row = row->parent;
		row = has_memory ? pmcd_need_row(report, (struct pmcd_row){ row, region->name }) :
				   NULL;
		if (!row) {
			has_memory = false;
			break;
		}
		pmcd_copy_live(copy, region, size);
		if (open_at[region->depth] == region)
			pmcd_give_up_call(copy, false);
		row->has_others = reads_others && !copy->is_unwatched;
		has_memory = fill_row(report, row, copy);
	}
	pmcd_free(copy);
	return has_memory && pmcd_finish_regions(report);
}
