// SPDX-License-Identifier: MIT
/* The fields of regions that the report of one process shares with that of several. */
#include <inttypes.h>

#include "lib/results/regions.h"

/* The first two fields of a table's line. */
void pmcd_write_region_name(struct pmcd_writer *writer, const char *heading,
			    const struct pmcd_row *row)
{
	writer->indent = 2 * (row->depth - 1);
	pmcd_write_text(writer, heading, row->name);
	pmcd_write_whole(writer, "calls", row->calls);
}

/* In a table, the figures of an event that was counted in only some calls. */
void pmcd_write_turns(struct pmcd_writer *writer, const struct pmcd_report *report,
		      const struct pmcd_row *row, unsigned int event)
{
	unsigned int worth = pmcd_has_event(row, event) ? WORTH_NOTHING : WORTH_ALL;
	char heading[96];

	snprintf(heading, sizeof(heading), "%s per call",
		 pmcd_heading_of(&report->plan->columns[event]).text);
	pmcd_write_figure(pmcd_worth(writer, worth), heading,
			  pmcd_facet_of(report, row, event, FACET_PER_CALL));
	pmcd_write_figure(pmcd_worth(writer, worth), "in calls",
			  pmcd_facet_of(report, row, event, FACET_CALLS));
}

/* In JSON they are two objects, and in a table two columns for each quantity. */
void pmcd_write_quantities(struct pmcd_writer *writer, const struct pmcd_report *report,
			   const struct pmcd_row *row)
{
	const struct pmcd_quantities *quantities = &report->plan->quantities;
	char heading[sizeof(*quantities->names) + 8];

	if (!quantities->count)
		return;
	pmcd_begin_record(writer, "quantities");
	for (unsigned int i = 0; i < quantities->count; i++)
		pmcd_write_figure(writer, quantities->names[i],
				  pmcd_figure(pmcd_quantity_of(row, i), ""));
	pmcd_end_record(writer);
	pmcd_begin_record(writer, "per_second");
	for (unsigned int i = 0; i < quantities->count; i++) {
		snprintf(heading, sizeof(heading), "%s%s", quantities->names[i],
			 writer->is_for_people ? "/s" : "");
		pmcd_write_figure(writer, heading, pmcd_rate_of(report, row, i));
	}
	pmcd_end_record(writer);
}

/* The last field of a table's line. */
void pmcd_write_remarks(struct pmcd_writer *writer, const struct pmcd_report *report,
			const struct pmcd_row *row)
{
	char text[96] = "";
	bool is_rough = false, is_lower_bound = false;
	int length = 0;

	for_each_shown(event, report->plan) {
		is_rough |= pmcd_is_rough(report, row, event);
		is_lower_bound |= pmcd_series_of(row, event)->is_lower_bound;
	}
	if (row->invalid)
		length = sprintf(text, "; %" PRIu64 " invalid, left out", row->invalid);
	length += sprintf(text + length, "%s%s%s)", is_rough ? "; rough" : "",
			  is_lower_bound ? "; machine: at least" : "",
			  row->lacks_others ? "; one thread" : "");
	text[1] = '(';
	pmcd_write_text(writer, "", length > 1 ? text + 1 : NULL);
}

bool pmcd_write_path(struct pmcd_writer *writer, const struct pmcd_row *row)
{
	char *path = pmcd_path_of(row);
	bool has_memory = path;

	pmcd_write_text(writer, "path", path);
	pmcd_free(path);
	return has_memory;
}

static void write_machine_head(struct pmcd_writer *writer, const struct pmcd_report *report)
{
	const struct pmcd_column *columns = report->plan->columns;

	pmcd_begin_record(writer, "scope");
	for_each_shown(i, report->plan)
		if (columns[i].is_of_machine)
			pmcd_write_text(writer, columns[i].label, pmcd_scope_word(&columns[i]));
	pmcd_end_record(writer);
	pmcd_begin_record(writer, "machine_totals");
	for_each_shown(i, report->plan)
		if (columns[i].is_of_machine)
			pmcd_write_figure(writer, columns[i].label,
					  pmcd_series_of(&report->root, i)->figure);
	pmcd_end_record(writer);
}

/* The fields of the JSON that a reader needs before the regions. */
void pmcd_write_regions_head(struct pmcd_writer *writer, const struct pmcd_report *report)
{
	pmcd_write_context(writer, &report->context);
	pmcd_write_figure(writer, "signal", pmcd_figure(report->signal ?: NAN, ""));
	pmcd_write_figure(writer, "exit_status", pmcd_figure(report->exit_status ?: NAN, ""));
	pmcd_write_truth(writer, "takes_turns", report->takes_turns);
	pmcd_begin_list(writer, "warnings");
	if (pmcd_sibling_warning(report))
		pmcd_write_text(writer, NULL, pmcd_sibling_warning(report));
	pmcd_end_list(writer);
	pmcd_begin_record(writer, "units");
	for_each_shown(i, report->plan)
		pmcd_write_text(writer, report->plan->columns[i].label,
				report->plan->columns[i].unit);
	pmcd_end_record(writer);
	if (pmcd_has_machine_events(report->plan))
		write_machine_head(writer, report);
}

static void write_facets(struct pmcd_writer *writer, const struct pmcd_report *report,
			 const struct pmcd_row *row, bool with_parts)
{
	static const char * const keys[NR_FACETS] = {
		"counts", "own", "share_percent", "others", "uncertainty", "per_call",
		"counted_calls", "least", "most", "imbalance_percent",
	};

	for (enum pmcd_facet facet = 0; facet < (with_parts ? NR_FACETS : FACET_LEAST); facet++) {
		if (!report->takes_turns && (facet == FACET_PER_CALL || facet == FACET_CALLS))
			continue;
		pmcd_begin_record(writer, keys[facet]);
		for_each_shown(i, report->plan)
			pmcd_write_figure(writer, report->plan->columns[i].label,
					  pmcd_facet_of(report, row, i, facet));
		pmcd_end_record(writer);
	}
	pmcd_begin_list(writer, "rough");
	for_each_shown(i, report->plan)
		if (pmcd_is_rough(report, row, i))
			pmcd_write_text(writer, NULL, report->plan->columns[i].label);
	pmcd_end_list(writer);
	if (!pmcd_has_machine_events(report->plan))
		return;
	pmcd_begin_list(writer, "at_least");
	for_each_shown(i, report->plan)
		if (pmcd_series_of(row, i)->is_lower_bound)
			pmcd_write_text(writer, NULL, report->plan->columns[i].label);
	pmcd_end_list(writer);
}

static void write_wall(struct pmcd_writer *writer, const struct pmcd_report *report,
		       const struct pmcd_row *row)
{
	if (!row->wall || (!row->is_of_several && !pmcd_has_machine_events(report->plan)))
		return;
	pmcd_begin_record(writer, "wall");
	pmcd_write_figure(writer, "ns", pmcd_figure(row->wall, "ns"));
	pmcd_write_truth(writer, "of_several", row->is_of_several);
	pmcd_write_truth(writer, "longest_part", row->guesses_wall);
	pmcd_end_record(writer);
}

/* The list "regions" of the JSON, or for a report by name the list "names". */
bool pmcd_write_regions(struct pmcd_writer *writer, const struct pmcd_report *report,
			bool with_parts)
{
	bool has_memory = true;

	pmcd_begin_list(writer, report->is_by_name ? "names" : "regions");
	for_each_begun(row, report) {
		pmcd_begin_record(writer, NULL);
		if (!report->is_by_name)
			has_memory &= pmcd_write_path(writer, row);
		pmcd_write_text(writer, "name", row->name);
		if (report->is_by_name)
			pmcd_write_whole(writer, "parts", row->nr_parts);
		else
			pmcd_write_whole(writer, "depth", row->depth - 1);
		pmcd_write_whole(writer, "calls", row->calls);
		pmcd_write_whole(writer, "invalid", row->invalid);
		if (row->overlaps)
			pmcd_write_whole(writer, "overlaps", row->overlaps);
		pmcd_write_truth(writer, "one_thread", row->lacks_others);
		write_facets(writer, report, row, with_parts);
		write_wall(writer, report, row);
		pmcd_write_quantities(writer, report, row);
		pmcd_write_metrics(writer, report, row, -1);
		pmcd_end_record(writer);
	}
	pmcd_end_list(writer);
	return has_memory;
}
