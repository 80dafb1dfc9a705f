// SPDX-License-Identifier: MIT
/* The figures and fields of regions, for the report of one process and for that of several. */
#include <inttypes.h>

#include "lib/results/regions.h"

struct pmcd_row *pmcd_next_begun(const struct pmcd_row *row)
{
	struct pmcd_row *next = pmcd_next_row(row);

	while (next && !next->calls && !next->first_child)
		next = pmcd_next_row(next);
	return next;
}

/* Works out the own parts that are not known yet, the doubts, and the root's total. */
bool pmcd_finish_regions(struct pmcd_report *report)
{
	for (struct pmcd_row *row = &report->root; row; row = pmcd_next_row(row)) {
		for_each_shown(i, report->plan) {
			struct pmcd_series *series = pmcd_need_series(report, row, i);
			double inside;

			if (!series)
				return false;
			if (row->invalid)
				series->figure.doubt = "some of its samples are invalid";
			if (!isnan(series->own))
				continue;
			inside = pmcd_count_inside(row, i);
			if (!row->parent || (isnan(series->figure.value) && !row->calls))
				series->figure.value = row->parent ? 0 : inside;
			series->own = series->figure.value > inside ?
				      series->figure.value - inside : 0;
		}
	}
	return true;
}

/* A part that never was in the region has counted nothing there. */
static double least_of(const struct pmcd_report *report, const struct pmcd_series *series)
{
	double least = series->nr_samples < report->nr_parts ? 0 : series->most;

	for_each_in(part, series->samples, series->nr_samples)
		least = *part < least ? *part : least;
	return least;
}

struct pmcd_figure pmcd_facet_of(const struct pmcd_report *report, const struct pmcd_row *row,
				 unsigned int column, enum pmcd_facet facet)
{
	const struct pmcd_series *series = pmcd_series_of(row, column);
	struct pmcd_figure count = series->figure, percent = { NAN, "%", count.doubt };

	switch (facet) {
	case FACET_OWN:
		return pmcd_like(count, series->own);
	case FACET_SHARE:
		return pmcd_like(percent, 100 * count.value /
					  pmcd_series_of(&report->root, column)->figure.value);
	case FACET_LEAST:
		return pmcd_like(count, least_of(report, series));
	case FACET_MOST:
		return pmcd_like(count, series->most);
	case FACET_IMBALANCE:
		return pmcd_like(percent,
				 100 * (series->most * report->nr_parts / count.value - 1));
	default:
		return count;
	}
}

/* The first two fields of a table's line. */
void pmcd_write_region_name(struct pmcd_writer *writer, const char *heading,
			    const struct pmcd_row *row)
{
	writer->indent = 2 * (row->depth - 1);
	pmcd_write_text(writer, heading, row->name);
	pmcd_write_whole(writer, "calls", row->calls);
}

/* The last field of a table's line. */
void pmcd_write_left_out(struct pmcd_writer *writer, const struct pmcd_row *row)
{
	struct pmcd_words words;

	snprintf(words.text, sizeof(words.text), "(%" PRIu64 " invalid, left out)", row->invalid);
	pmcd_write_text(writer, "", row->invalid ? words.text : NULL);
}

/* This function and those that use it return false if memory ran out. */
bool pmcd_write_path(struct pmcd_writer *writer, const struct pmcd_row *row)
{
	char *path = pmcd_path_of(row);
	bool has_memory = path;

	pmcd_write_text(writer, "path", path);
	free(path);
	return has_memory;
}

void pmcd_write_units(struct pmcd_writer *writer, const struct pmcd_plan *plan)
{
	pmcd_begin_record(writer, "units");
	for_each_shown(i, plan)
		pmcd_write_text(writer, plan->columns[i].label, plan->columns[i].unit);
	pmcd_end_record(writer);
}

/* The list "regions" of the JSON, with the facets up to @last. */
bool pmcd_write_regions(struct pmcd_writer *writer, const struct pmcd_report *report,
			enum pmcd_facet last)
{
	static const char * const keys[] = {
		"counts", "own", "share_percent", "least", "most", "imbalance_percent",
	};
	bool has_memory = true;

	pmcd_begin_list(writer, "regions");
	for_each_begun(row, report) {
		pmcd_begin_record(writer, NULL);
		has_memory &= pmcd_write_path(writer, row);
		pmcd_write_text(writer, "name", row->name);
		pmcd_write_whole(writer, "depth", row->depth - 1);
		pmcd_write_whole(writer, "calls", row->calls);
		pmcd_write_whole(writer, "invalid", row->invalid);
		for (enum pmcd_facet facet = FACET_COUNT; facet <= last; facet++) {
			pmcd_begin_record(writer, keys[facet]);
			for_each_shown(i, report->plan)
				pmcd_write_figure(writer, report->plan->columns[i].label,
						  pmcd_facet_of(report, row, i, facet));
			pmcd_end_record(writer);
		}
		pmcd_write_metrics(writer, report, row, -1);
		pmcd_end_record(writer);
	}
	pmcd_end_list(writer);
	return has_memory;
}
