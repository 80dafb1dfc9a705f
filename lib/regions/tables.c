// SPDX-License-Identifier: MIT
/* The report of a process's regions for people. */
#include <inttypes.h>
#include <pmcdirect_text.h>

#include "lib/regions/summary.h"

/* The columns that may be dropped for lack of room, from the first to go. */
enum worth { FURTHER_OWN = 1, FURTHER_SHARE, FURTHER_IMBALANCE, OWN };

static void print_mistake(FILE *to, const struct pmcd_row *row, uint64_t count, const char *what)
{
	char *path = count ? pmcd_path_of(row) : NULL;

	if (!count)
		return;
	fputs("pmcdirect: the region '", to);
	pmcd_put_plain(to, path ?: row->name, 0);
	fprintf(to, "' %s, %" PRIu64 " time%s\n", what, count, count > 1 ? "s" : "");
	pmcd_free(path);
}

/* These go to standard error even if the report does not. */
void pmcd_print_region_notes(FILE *to, const struct pmcd_process_report *process)
{
	const struct pmcd_quantities *quantities = &process->sum.plan->quantities;

	if (process->sum.signal)
		fprintf(to, "pmcdirect: the signal %d ended the process, so the report lacks the "
			"calls under way\n", process->sum.signal);
	for_each_row(row, &process->sum) {
		print_mistake(to, row, process->sum.signal ? 0 : row->unended,
			      "was begun and lacked its pmcd_region_end()");
		print_mistake(to, row, row->stray_ends,
			      "was ended without a pmcd_region_begin() in that thread");
	}
	if (pmcd_sibling_warning(&process->sum))
		fprintf(to, "pmcdirect: %s\n", pmcd_sibling_warning(&process->sum));
	for (unsigned int i = 0; i < quantities->count; i++)
		if (!pmcd_region_process.is_declared[i])
			fprintf(to, "pmcdirect: '%s' in PMCDIRECT_METRICS is no event, and no "
				"region has declared it\n", quantities->names[i]);
}

static void write_facet(struct pmcd_writer *writer, const char *heading,
			const struct pmcd_report *report, const struct pmcd_row *row,
			unsigned int event, enum pmcd_facet facet)
{
	pmcd_write_figure(writer, heading, row->calls == row->invalid ? NO_FIGURE :
					   pmcd_facet_of(report, row, event, facet));
}

/* The wall clock and the first event keep their details longest. */
static bool leads(const struct pmcd_report *report, unsigned int event)
{
	return event == pmcd_next_shown(report->plan, 0) ||
	       pmcd_is_software(&report->plan->columns[event], PMCD_SOFTWARE_TIME);
}

static void write_event(struct pmcd_writer *writer, const struct pmcd_report *report,
			const struct pmcd_row *row, unsigned int event)
{
	const struct pmcd_series *series = pmcd_series_of(row, event);
	bool is_lead = leads(report, event);
	unsigned int imbalance = row->nr_parts < 2 ? WORTH_NOTHING :
				 is_lead ? WORTH_ALL : FURTHER_IMBALANCE;

	write_facet(writer, pmcd_heading_of(&report->plan->columns[event]).text, report, row, event,
		    FACET_COUNT);
	write_facet(pmcd_worth(writer, series->others ? WORTH_ALL : WORTH_NOTHING), "others",
		    report, row, event, FACET_OTHERS);
	write_facet(pmcd_worth(writer, is_lead ? OWN : FURTHER_OWN), "own", report, row, event,
		    FACET_OWN);
	write_facet(pmcd_worth(writer, is_lead ? WORTH_ALL : FURTHER_SHARE), "%", report, row,
		    event, FACET_SHARE);
	if (report->is_by_name)
		write_facet(pmcd_worth(writer, imbalance), "imbalance", report, row, event,
			    FACET_IMBALANCE);
	if (report->takes_turns)
		pmcd_write_turns(writer, report, row, event);
}

static void write_lines(struct pmcd_writer *writer, const void *context)
{
	const struct pmcd_report *report = context;

	for_each_begun(row, report) {
		pmcd_begin_record(writer, NULL);
		pmcd_write_region_name(writer, report->is_by_name ? "name" : "region", row);
		if (report->is_by_name)
			pmcd_write_whole(pmcd_worth(writer, row->nr_parts > 1 ? WORTH_ALL :
										WORTH_NOTHING),
					 "threads", row->nr_parts);
		for_each_shown(event, report->plan)
			write_event(writer, report, row, event);
		pmcd_write_quantities(writer, report, row);
		pmcd_write_metrics(writer, report, row, -1);
		pmcd_write_remarks(writer, report, row);
		pmcd_end_record(writer);
	}
}

/* With one thread, and each name at one path, it would only repeat the tree. */
static bool names_tell_more(const struct pmcd_process_report *process)
{
	size_t more_paths = 0;

	for_each_row(row, &process->sum)
		more_paths += !!row->calls;
	for_each_row(row, &process->names)
		more_paths--;
	return more_paths || process->nr_threads > 1;
}

static void print_heading(FILE *to, const struct pmcd_process_report *process)
{
	fputs("\nRegions of ", to);
	pmcd_put_plain(to, __progname, 0);
	fprintf(to, ", process %d", getpid());
	if (pmcd_mpi_rank() >= 0)
		fprintf(to, ", rank %d", pmcd_mpi_rank());
	fputs(process->nr_threads > 1 ? ", all threads:\n" : ":\n", to);
}

bool pmcd_print_region_tables(FILE *to, const struct pmcd_process_report *process)
{
	bool has_memory;

	print_heading(to, process);
	has_memory = pmcd_write_table(to, false, write_lines, &process->sum);
	if (names_tell_more(process)) {
		fputs("\nBy name, over all paths and threads:\n", to);
		has_memory &= pmcd_write_table(to, false, write_lines, &process->names);
	}
	for_each_of_several(thread, process) {
		if (thread->id) {
			fprintf(to, "\nThread %d, ", thread->id);
			pmcd_put_plain(to, thread->name, 0);
		}
		fputs(thread->id ? ":\n" : "\nFurther threads:\n", to);
		has_memory &= pmcd_write_table(to, false, write_lines, &thread->report);
	}
	if (process->sum.takes_turns)
		fprintf(to, "The events took turns in %u groups, so most have no total, and "
			"metrics are of one call.\n", process->sum.plan->nr_passes);
	pmcd_put_machine_note(to, process->sum.plan);
	if (pmcd_region_process.properties & PMCD_UNFILTERED)
		fputs("These counts may include kernel mode.\n", to);
	pmcd_print_region_notes(to, process);
	return has_memory;
}
