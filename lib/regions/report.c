// SPDX-License-Identifier: MIT
/* Adds up the threads' regions, and reports them as tables, as JSON or as CSV. */
#define _GNU_SOURCE
#include <inttypes.h>
#include <pmcdirect_text.h>

#include "lib/regions/report.h"
#include "lib/results/output.h"
#include "lib/results/regions.h"

/* The regions of one thread. @id is 0 for the threads that are added up as one. */
struct part {
	struct pmcd_report *report;
	pid_t id;
	const char *name;
	struct pmcd_report own_report;
};

/* What a process has counted. The threads are in the order of their first regions. */
struct process {
	struct pmcd_report sum;
	struct part *parts;
	size_t nr_parts;
	unsigned int properties;
};

#define for_each_part(part, process)	for_each_in(part, (process)->parts, (process)->nr_parts)

/* Returns false if memory ran out, as all functions here do. */
static bool sum_up(struct process *process, const struct pmcd_region_thread *threads,
		   struct pmcd_report *further_threads)
{
	size_t count = 0, has_further = !!further_threads->root.first_child;

	for (const struct pmcd_region_thread *thread = threads; thread; thread = thread->next)
		count++;
	process->parts = calloc(count + 1, sizeof(*process->parts));
	if (!process->parts)
		return false;
	process->nr_parts = count + has_further;
	process->parts[count].report = further_threads;
	for (const struct pmcd_region_thread *thread = threads; thread; thread = thread->next) {
		struct part *part = &process->parts[--count];

		*part = (struct part){ &part->own_report, thread->id, thread->name };
		if (!pmcd_tree_report(part->report, &thread->tree, thread->current))
			return false;
	}
	for_each_part(part, process)
		if (!pmcd_finish_regions(part->report) ||
		    !pmcd_merge_report(&process->sum, part->report, part->name))
			return false;
	pmcd_context_find(&process->sum.context, NULL, process->properties);
	return pmcd_finish_regions(&process->sum);
}

static void print_mistake(FILE *to, const struct pmcd_row *row, uint64_t count, const char *what)
{
	char *path = count ? pmcd_path_of(row) : NULL;

	if (!count)
		return;
	fputs("pmcdirect: the region '", to);
	pmcd_put_plain(to, path ?: row->name, 0);
	fprintf(to, "' %s, %" PRIu64 " time%s\n", what, count, count > 1 ? "s" : "");
	free(path);
}

static void print_mistakes(FILE *to, const struct process *process)
{
	for_each_row(row, &process->sum) {
		print_mistake(to, row, row->unended, "was begun and lacked its pmcd_region_end()");
		print_mistake(to, row, row->stray_ends,
			      "was ended without a pmcd_region_begin() in that thread");
	}
}

static void write_lines(struct pmcd_writer *writer, const void *context)
{
	const struct pmcd_report *report = context;

	for_each_begun(row, report) {
		pmcd_begin_record(writer, NULL);
		pmcd_write_region_name(writer, "region", row);
		for_each_shown(i, report->plan) {
			struct pmcd_words heading = pmcd_heading_of(&report->plan->columns[i]);
			const char * const headings[] = { heading.text, "own", "%" };

			for (enum pmcd_facet facet = FACET_COUNT; facet <= FACET_SHARE; facet++)
				pmcd_write_figure(writer, headings[facet],
						  row->calls == row->invalid ? NO_FIGURE :
						  pmcd_facet_of(report, row, i, facet));
		}
		pmcd_write_metrics(writer, report, row, -1);
		pmcd_write_left_out(writer, row);
		pmcd_end_record(writer);
	}
}

static bool print_tables(FILE *to, const struct process *process)
{
	bool has_memory;

	fputs("\nRegions of ", to);
	pmcd_put_plain(to, __progname, 0);
	fprintf(to, ", process %d", getpid());
	if (pmcd_mpi_rank() >= 0)
		fprintf(to, ", rank %d", pmcd_mpi_rank());
	fputs(process->nr_parts > 1 ? ", all threads:\n" : ":\n", to);
	has_memory = pmcd_write_table(to, false, write_lines, &process->sum);

	for_each_in(part, process->parts, process->nr_parts > 1 ? process->nr_parts : 0) {
		if (part->id) {
			fprintf(to, "\nThread %d, ", part->id);
			pmcd_put_plain(to, part->name, 0);
		}
		fputs(part->id ? ":\n" : "\nFurther threads:\n", to);
		has_memory &= pmcd_write_table(to, false, write_lines, part->report);
	}
	if (process->properties & PMCD_UNFILTERED)
		fputs("These counts may include kernel mode.\n", to);
	print_mistakes(to, process);
	return has_memory;
}

static bool print_json(FILE *to, const struct process *process)
{
	struct pmcd_writer json = pmcd_json_writer(to), *writer = &json;
	bool has_memory;

	pmcd_begin_record(writer, NULL);
	pmcd_write_origin(writer);
	pmcd_write_context(writer, &process->sum.context);
	pmcd_write_units(writer, process->sum.plan);
	has_memory = pmcd_write_regions(writer, &process->sum, FACET_SHARE);
	pmcd_begin_list(writer, "threads");
	for_each_part(part, process) {
		pmcd_begin_record(writer, NULL);
		pmcd_write_whole(writer, "thread", part->id);
		pmcd_write_text(writer, "name", part->name);
		has_memory &= pmcd_write_regions(writer, part->report, FACET_SHARE);
		pmcd_end_record(writer);
	}
	pmcd_end_list(writer);
	pmcd_begin_list(writer, "mistakes");
	for_each_row(row, &process->sum) {
		if (!row->unended && !row->stray_ends)
			continue;
		pmcd_begin_record(writer, NULL);
		has_memory &= pmcd_write_path(writer, row);
		pmcd_write_whole(writer, "missing_ends", row->unended);
		pmcd_write_whole(writer, "stray_ends", row->stray_ends);
		pmcd_end_record(writer);
	}
	pmcd_end_list(writer);
	pmcd_end_record(writer);
	return has_memory;
}

/* @figures are the count, the own part and the share. */
static bool write_csv_line(struct pmcd_writer *writer, const struct pmcd_row *row,
			   const char *thread, const char *event, const struct pmcd_figure *figures)
{
	bool has_memory;

	pmcd_begin_record(writer, NULL);
	has_memory = pmcd_write_path(writer, row);
	pmcd_write_text(writer, "thread", thread);
	pmcd_write_whole(writer, "calls", row->calls);
	pmcd_write_whole(writer, "invalid", row->invalid);
	pmcd_write_text(writer, "event", event);
	pmcd_write_figure(writer, "count", figures[FACET_COUNT]);
	pmcd_write_figure(writer, "own", figures[FACET_OWN]);
	pmcd_write_figure(writer, "share_percent", figures[FACET_SHARE]);
	pmcd_write_text(writer, "unit", figures->unit);
	pmcd_write_whole(writer, "format_version", FORMAT_VERSION);
	pmcd_end_record(writer);
	return has_memory;
}

static bool write_csv_lines(struct pmcd_writer *writer, const struct pmcd_report *report,
			    const char *thread)
{
	struct pmcd_figure figures[FACET_SHARE + 1], none = NO_FIGURE;
	bool has_memory = true;

	for_each_begun(row, report) {
		for_each_shown(i, report->plan) {
			for (enum pmcd_facet facet = FACET_COUNT; facet <= FACET_SHARE; facet++)
				figures[facet] = pmcd_facet_of(report, row, i, facet);
			has_memory &= write_csv_line(writer, row, thread,
						     report->plan->columns[i].label, figures);
		}
		for_each_metric(derived, report->plan) {
			struct pmcd_figure metric[] = { pmcd_metric_of(row, derived), none, none };

			has_memory &= write_csv_line(writer, row, thread, derived->metric->name,
						     metric);
		}
	}
	return has_memory;
}

static bool print_csv(FILE *to, const struct process *process)
{
	struct pmcd_figure nothing[] = { NO_FIGURE, NO_FIGURE, NO_FIGURE };
	struct pmcd_writer writer = pmcd_csv_writer(to, ",");
	bool has_memory;

	writer.writes_keys = true;
	write_csv_line(&writer, &process->sum.root, NULL, NULL, nothing);
	has_memory = write_csv_lines(&writer, &process->sum, "all");
	for_each_in(part, process->parts, process->nr_parts > 1 ? process->nr_parts : 0)
		has_memory &= write_csv_lines(&writer, part->report,
					      pmcd_all_digits(part->id, 0).text);
	return has_memory;
}

static void move_benchmark_aside(const char *path)
{
	char *aside = pmcd_benchmark_has_output ? pmcd_output_path(".bench") : NULL;

	if (aside && strcmp(aside, path) && !rename(path, aside)) {
		fputs("pmcdirect: the program has regions too, so its benchmarks are in '", stderr);
		pmcd_put_plain(stderr, aside, 0);
		fputs("'\n", stderr);
	}
	free(aside);
}

/* Returns whether the file was written. If not, it has said why on standard error. */
static bool write_file(const struct process *process, const char *path)
{
	static bool (* const printers[])(FILE *, const struct process *) = {
		[AS_TABLE] = print_tables, [AS_CSV] = print_csv, [AS_JSON] = print_json,
	};
	bool is_written;
	FILE *to;

	move_benchmark_aside(path);
	to = fopen(path, "we");
	is_written = to && printers[pmcd_format_of(path)](to, process) && !ferror(to);
	if ((to && fclose(to)) || !is_written) {
		pmcd_complain_of_output(path);
		return false;
	}
	return true;
}

/* The text is written in one piece, so that the lines of several processes do not mix. */
static void write_to_stderr(const struct process *process, bool with_tables)
{
	char *text = NULL;
	size_t size = 0;
	FILE *to = open_memstream(&text, &size) ?: stderr;

	if (with_tables)
		print_tables(to, process);
	else
		print_mistakes(to, process);
	if (to != stderr && !fclose(to))
		fwrite(text, 1, size, stderr);
	free(text);
}

void pmcd_region_write_report(const struct pmcd_region_thread *threads,
			      struct pmcd_report *further_threads, unsigned int properties)
{
	struct process process = { .properties = properties };
	char *path = pmcd_output_path("");

	if (sum_up(&process, threads, further_threads))
		write_to_stderr(&process, !path || !write_file(&process, path));
	else
		fputs("pmcdirect: there is no memory for the report of the regions\n", stderr);
	for_each_part(part, &process)
		pmcd_free_report(&part->own_report);
	pmcd_free_report(&process.sum);
	free(process.parts);
	free(path);
}
