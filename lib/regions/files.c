// SPDX-License-Identifier: MIT
/* The report of a process's regions as JSON and as CSV. */
#include "lib/regions/summary.h"

static bool write_mistakes(struct pmcd_writer *writer, const struct pmcd_report *report)
{
	bool has_memory = true;

	pmcd_begin_list(writer, "mistakes");
	for_each_row(row, report) {
		if (!row->unended && !row->stray_ends)
			continue;
		pmcd_begin_record(writer, NULL);
		has_memory &= pmcd_write_path(writer, row);
		pmcd_write_whole(writer, "missing_ends", row->unended);
		pmcd_write_whole(writer, "stray_ends", row->stray_ends);
		pmcd_end_record(writer);
	}
	pmcd_end_list(writer);
	return has_memory;
}

/* Unlike the host's name, this is the same in all containers of a machine. */
static void write_host(struct pmcd_writer *writer, const struct pmcd_plan *plan)
{
	char id[64];

	if (pmcd_has_machine_events(plan) &&
	    pmcd_read_line("/proc/sys/kernel/random/boot_id", "", id, sizeof(id)))
		pmcd_write_text(writer, "host", id);
}

bool pmcd_print_region_json(FILE *to, const struct pmcd_process_report *process)
{
	struct pmcd_writer json = pmcd_json_writer(to), *writer = &json;
	bool has_memory;

	pmcd_begin_record(writer, NULL);
	pmcd_write_origin(writer);
	write_host(writer, process->sum.plan);
	pmcd_write_regions_head(writer, &process->sum);
	has_memory = pmcd_write_regions(writer, &process->sum, false);
	has_memory &= pmcd_write_regions(writer, &process->names, true);
	pmcd_begin_list(writer, "threads");
	for_each_in(thread, process->threads, process->nr_threads) {
		pmcd_begin_record(writer, NULL);
		pmcd_write_whole(writer, "thread", thread->id);
		pmcd_write_text(writer, "name", thread->name);
		has_memory &= pmcd_write_regions(writer, &thread->report, false);
		pmcd_end_record(writer);
	}
	pmcd_end_list(writer);
	has_memory &= write_mistakes(writer, &process->sum);
	pmcd_end_record(writer);
	return has_memory;
}

/* One line of the CSV. A metric, a quantity or a rate has only the first of the figures. */
struct line {
	const struct pmcd_row *row;
	const char *thread;
	const char *event;
	struct pmcd_figure figures[FACET_LEAST];
	bool is_rough;
	bool is_lower_bound;
	const char *scope;
};

static struct line line_of(const struct pmcd_row *row, const char *thread, const char *event,
			   struct pmcd_figure first)
{
	struct line line = { row, thread, event, { first }, first.doubt == pmcd_too_short,
			     first.doubt == pmcd_lower_bound };

	for (enum pmcd_facet facet = FACET_OWN; facet < FACET_LEAST; facet++)
		line.figures[facet] = NO_FIGURE;
	return line;
}

static bool write_line(struct pmcd_writer *writer, struct line line)
{
	bool has_memory;

	pmcd_begin_record(writer, NULL);
	has_memory = pmcd_write_path(writer, line.row);
	pmcd_write_text(writer, "thread", line.thread);
	pmcd_write_whole(writer, "calls", line.row->calls);
	pmcd_write_whole(writer, "invalid", line.row->invalid);
	pmcd_write_text(writer, "event", line.event);
	pmcd_write_figure(writer, "count", line.figures[FACET_COUNT]);
	pmcd_write_figure(writer, "own", line.figures[FACET_OWN]);
	pmcd_write_figure(writer, "share_percent", line.figures[FACET_SHARE]);
	pmcd_write_text(writer, "unit", line.figures->unit);
	pmcd_write_whole(writer, "format_version", FORMAT_VERSION);
	pmcd_write_text(writer, "run", pmcd_run_id());
	pmcd_write_figure(writer, "others", line.figures[FACET_OTHERS]);
	pmcd_write_truth(writer, "one_thread", line.row->lacks_others);
	pmcd_write_truth(writer, "rough", line.is_rough);
	pmcd_write_figure(writer, "uncertainty", line.figures[FACET_UNCERTAINTY]);
	pmcd_write_figure(writer, "per_call", line.figures[FACET_PER_CALL]);
	pmcd_write_figure(writer, "counted_calls", line.figures[FACET_CALLS]);
	pmcd_write_text(writer, "scope", line.scope);
	pmcd_write_truth(writer, "at_least", line.is_lower_bound);
	pmcd_write_text(writer, "doubt", line.figures->doubt);
	pmcd_end_record(writer);
	return has_memory;
}

static bool write_lines(struct pmcd_writer *writer, const struct pmcd_report *report,
			const struct pmcd_row *row, const char *thread)
{
	const struct pmcd_quantities *quantities = &report->plan->quantities;
	char rate[sizeof(*quantities->names) + 16];
	bool has_memory = true;

	for_each_shown(i, report->plan) {
		struct line line = { row, thread, report->plan->columns[i].label };

		for (enum pmcd_facet facet = FACET_COUNT; facet < FACET_LEAST; facet++)
			line.figures[facet] = pmcd_facet_of(report, row, i, facet);
		line.is_rough = pmcd_is_rough(report, row, i);
		line.is_lower_bound = pmcd_series_of(row, i)->is_lower_bound;
		line.scope = pmcd_scope_word(&report->plan->columns[i]);
		has_memory &= write_line(writer, line);
	}
	for_each_metric(derived, report->plan)
		has_memory &= write_line(writer, line_of(row, thread, derived->metric->name,
							 pmcd_metric_of(report, row, derived)));
	for (unsigned int i = 0; row->quantities && i < quantities->count; i++) {
		snprintf(rate, sizeof(rate), "%s_per_second", quantities->names[i]);
		has_memory &= write_line(writer, line_of(row, thread, quantities->names[i],
							 pmcd_figure(row->quantities[i], "")));
		has_memory &= write_line(writer, line_of(row, thread, rate,
							 pmcd_rate_of(report, row, i)));
	}
	return has_memory;
}

bool pmcd_print_region_csv(FILE *to, const struct pmcd_process_report *process)
{
	struct pmcd_writer writer = pmcd_csv_writer(to, ",");
	bool has_memory = true;

	writer.writes_keys = true;
	write_line(&writer, line_of(&process->sum.root, NULL, NULL, NO_FIGURE));
	for_each_begun(row, &process->sum)
		has_memory &= write_lines(&writer, &process->sum, row, "all");
	for_each_of_several(thread, process)
		for_each_begun(row, &thread->report)
			has_memory &= write_lines(&writer, &thread->report, row,
						  pmcd_all_digits(thread->id, 0).text);
	return has_memory;
}
