// SPDX-License-Identifier: MIT
/* The fields of a benchmark in CSV and JSON, and the file that PMCDIRECT_OUTPUT names. */
#include <pthread.h>

#include "lib/bench/bench.h"
#include "lib/results/output.h"

/**
 * struct saved - how far a report has come, so that a further benchmark can go on with it
 * @writer: as it was after the last record, unless there was none
 * @end: where that record ends, or 0 in what cannot be sought
 * @warnings: those of all its benchmarks
 */
struct saved {
	struct pmcd_writer writer;
	long end;
	struct pmcd_texts warnings;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct saved output;

static void write_figures(struct pmcd_writer *writer, const struct pmcd_bench_stats *stats,
			  const struct pmcd_row *row, struct pmcd_figure median)
{
	pmcd_write_figure(writer, "minimum", pmcd_like(median, stats->fine_minimum));
	pmcd_write_figure(writer, "median", median);
	pmcd_write_figure(writer, "maximum", pmcd_like(median, stats->fine_maximum));
	pmcd_write_figure(writer, "spread", pmcd_like(median, stats->fine_spread));
	pmcd_write_whole(writer, "bytes", row->bytes);
	pmcd_write_figure(writer, "minimum_per_byte",
			  pmcd_like(median, stats->fine_minimum / row->bytes));
	pmcd_write_figure(writer, "median_per_byte", pmcd_like(median, median.value / row->bytes));
	pmcd_write_figure(writer, "spread_per_byte",
			  pmcd_like(median, stats->fine_spread / row->bytes));
	pmcd_write_whole(writer, "overhead", stats->overhead);
	pmcd_write_whole(writer, "pass", stats->pass);
	pmcd_write_truth(writer, "unfiltered", stats->properties & PMCD_UNFILTERED);
	pmcd_write_whole(writer, "samples", stats->nr_samples);
	pmcd_write_whole(writer, "invalid", stats->nr_invalid);
	pmcd_write_whole(writer, "switched", stats->nr_switched);
	pmcd_write_whole(writer, "kept", stats->nr_kept);
	pmcd_write_figure(writer, "mean", pmcd_like(median, stats->mean));
	pmcd_write_whole(writer, "below_overhead", stats->nr_below_overhead);
	pmcd_write_whole(writer, "batch", stats->batch);
	if (row->parameter)
		pmcd_write_whole(writer, "value", row->value);
	else
		pmcd_write_text(writer, "value", NULL);
	pmcd_write_figure(writer, "median_per_item", pmcd_like(median, median.value / row->value));
	pmcd_write_figure(writer, "fixed_cost", pmcd_like(median, stats->fixed_cost));
	pmcd_write_figure(writer, "slope", pmcd_like(median, stats->slope));
	pmcd_write_figure(writer, "fit_error", pmcd_figure(stats->fit_error, ""));
}

static void write_samples(struct pmcd_writer *writer, const struct pmcd_bench_stats *stats)
{
	pmcd_begin_list(writer, "counts");
	for_each_in(count, stats->counts, stats->nr_samples)
		pmcd_write_whole(writer, NULL, *count);
	pmcd_end_list(writer);
	pmcd_begin_list(writer, "flags");
	for_each_in(flags, stats->flags, stats->nr_samples)
		pmcd_write_whole(writer, NULL, *flags);
	pmcd_end_list(writer);
}

/* Scripts find the columns of CSV by their place, so a new one goes last. */
static void write_record(struct pmcd_writer *writer, const struct pmcd_results *results,
			 unsigned int index, unsigned int column)
{
	const struct pmcd_bench_stats *stats = pmcd_stats_of(results, index, column);
	const struct pmcd_difference *difference = &stats->difference;
	const struct pmcd_row *row = results->jobs[index].row;
	struct pmcd_figure median = row->series[column].figure;
	bool judged = pmcd_is_compared(results, index) && !stats->doubt, is_csv = writer->separator;

	pmcd_begin_record(writer, NULL);
	pmcd_write_text(writer, "name", row->name);
	pmcd_write_text(writer, "event", stats->event);
	write_figures(writer, stats, row, median);
	pmcd_write_figure(writer, "difference_low",
			  pmcd_like(median, judged ? difference->low : NAN));
	pmcd_write_figure(writer, "difference_high",
			  pmcd_like(median, judged ? difference->high : NAN));
	pmcd_write_text(writer, "verdict", judged ? pmcd_verdict_word(difference) : NULL);
	pmcd_write_text(writer, "parameter", row->parameter);
	if (is_csv)
		pmcd_write_context(writer, &results->report.context);
	pmcd_write_text(writer, "statistic", judged ? pmcd_statistic_word(difference) : NULL);
	pmcd_write_text(writer, "unit", median.unit);
	pmcd_write_text(writer, "doubt", stats->doubt);
	pmcd_write_figure(writer, "bytes_per_second", pmcd_figure(stats->bytes_per_second, "B/s"));
	if (is_csv) {
		pmcd_write_whole(writer, "format_version", FORMAT_VERSION);
		pmcd_write_text(writer, "run", pmcd_run_id());
	} else {
		pmcd_write_metrics(writer, &results->report, row, column);
		write_samples(writer, stats);
	}
	pmcd_write_text(writer, "scope", pmcd_scope_word(&results->plan.columns[column]));
	pmcd_end_record(writer);
}

static struct pmcd_writer begin_report(FILE *to, const struct pmcd_results *results,
				       enum pmcd_format format)
{
	struct pmcd_writer writer = format == AS_CSV ? pmcd_csv_writer(to, ",") :
						       pmcd_json_writer(to);

	if (format == AS_JSON) {
		pmcd_begin_record(&writer, NULL);
		pmcd_write_origin(&writer);
		pmcd_write_context(&writer, &results->report.context);
		pmcd_begin_list(&writer, "results");
	} else if (format == AS_CSV && results->nr_rows) {
		writer.writes_keys = true;
		write_record(&writer, results, 0, 0);
	}
	return writer;
}

/* Begins a report, or goes on with @saved. Returns false after a failure, which errno explains. */
static bool write_report(FILE *to, const struct pmcd_results *results, enum pmcd_format format,
			 struct saved *saved)
{
	struct pmcd_writer writer = saved->end ? saved->writer : begin_report(to, results, format);

	writer.to = to;
	if (format == AS_TABLE && !pmcd_print_bench_tables(to, results))
		return false;
	for (unsigned int row = 0; format != AS_TABLE && row < results->nr_rows; row++)
		for_each_shown(column, &results->plan)
			write_record(&writer, results, row, column);
	saved->writer = writer;
	saved->end = ftell(to) > 0 ? ftell(to) : 0;
	if (format == AS_JSON) {
		pmcd_end_list(&writer);
		pmcd_write_texts(&writer, "warnings", saved->warnings.all, saved->warnings.count);
		pmcd_end_record(&writer);
	}
	return !fflush(to) && !ferror(to);
}

int pmcd_bench_print(const struct pmcd_results *results, FILE *to, enum pmcd_bench_format format)
{
	if (!results || !to)
		return pmcd_fail(EINVAL, "there are no results, or there is no file: check what "
				 "pmcd_bench() and fopen() returned");
	if ((unsigned int)format > PMCD_BENCH_JSON)
		return pmcd_fail(EINVAL, "the format is %d: use PMCD_BENCH_TABLE, PMCD_BENCH_CSV "
				 "or PMCD_BENCH_JSON", format);

	struct saved saved = { .warnings = results->report.warnings };

	if (write_report(to, results, (enum pmcd_format)format, &saved))
		return 0;
	return pmcd_fail(errno ?: EIO, "cannot write the report: %s", strerror(errno));
}

static __attribute__((constructor(102))) void expect_benchmarks(void)
{
	pmcd_outdate_output();
}

/* The claim comes before the first benchmark, so that a crash leaves no earlier run's file. */
int pmcd_begin_bench_output(void)
{
	const char *path;
	int err;

	pthread_mutex_lock(&mutex);
	path = pmcd_claim_output(FOR_BENCHMARKS, &err);
	pthread_mutex_unlock(&mutex);
	return err ? pmcd_fail(err, "cannot write '%.200s': %s; change PMCDIRECT_OUTPUT", path,
			       strerror(err)) : 0;
}

/* Goes on after the last record. A report that has none yet replaces the words of the claim. */
static FILE *open_output(const char *path)
{
	FILE *to = fopen(path, pmcd_is_shared_output(path) ? "ae" : "r+e");
	char head[sizeof(UNFINISHED)] = "";

	if (to && pread(fileno(to), head, sizeof(head) - 1, 0) <= 0)
		output.end = 0;
	if (to && !strcmp(head, UNFINISHED) && !ftruncate(fileno(to), 0))
		output.end = 0;
	if (to && output.end)
		fseek(to, output.end, SEEK_SET);
	return to;
}

/* After each benchmark the file is whole, and has all the process's benchmarks so far. */
void pmcd_save_bench_output(const struct pmcd_results *results)
{
	const char *path;
	bool is_written;
	FILE *to;
	int err;

	pthread_mutex_lock(&mutex);
	path = pmcd_claim_output(FOR_BENCHMARKS, &err);
	for_each_in(warning, results->report.warnings.all, results->report.warnings.count)
		if (path)
			pmcd_add_text(&output.warnings, *warning);
	to = path ? open_output(path) : NULL;
	if (to && !output.end && pmcd_format_of(path) == AS_TABLE)
		pmcd_print_run(to, path);
	is_written = to && write_report(to, results, pmcd_format_of(path), &output);
	if ((to && fclose(to)) || (path && !is_written)) {
		pmcd_complain_of_output(stderr, path);
		pmcd_print_bench_tables(stderr, results);
	}
	pthread_mutex_unlock(&mutex);
}
