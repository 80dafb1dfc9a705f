// SPDX-License-Identifier: MIT
/* What the tables of a benchmark show, and the notes under them. */
#include "lib/bench/bench.h"
#include "lib/results/writer.h"

#define BINS		10
/* The table calls a sweep's line a poor fit if it misses a median by more than this fraction. */
#define POOR_FIT	0.1
/* With more lines than this, all events share one table, so that it fits a screen. */
#define MOST_LINES	20
/* Dropped samples are mentioned if they are more than this share of a case's. */
#define MANY_DROPPED	0.1

/* The columns that may be dropped for lack of room, from the first to go. */
enum worth {
	HISTOGRAM = 1, MINIMUM, PER_BYTE, FURTHER_VERDICT, METRICS, TAIL, SPREAD, PER_ITEM, RATIO,
	THROUGHPUT
};

/* One table: the details of the event in @column, and if @has_all the medians of the others. */
struct view {
	const struct pmcd_results *results;
	unsigned int column;
	bool has_all;
};

/* The bins run from the minimum to three spreads past the median. The last takes all beyond. */
static struct pmcd_words histogram_of(const struct pmcd_series *series,
				      const struct pmcd_bench_stats *stats)
{
	static const char shades[] = " .:-=+*#";
	double range = stats->fine_median - stats->fine_minimum + 3 * stats->fine_spread;
	double width = range / BINS + 1.0 / stats->batch;
	uint64_t bins[BINS] = { }, fullest = 0;
	struct pmcd_words words = { "|" };

	for_each_in(sample, series->samples, series->nr_samples) {
		double bin = (*sample - stats->fine_minimum) / width;

		if (!isnan(bin) && ++bins[bin < BINS ? (int)bin : BINS - 1] > fullest)
			fullest++;
	}
	for (int bin = 0; bin < BINS; bin++)
		words.text[1 + bin] = shades[(bins[bin] * (strlen(shades) - 1) + fullest - 1) /
					     fullest];
	words.text[1 + BINS] = '|';
	return words;
}

static void write_name(struct pmcd_writer *writer, const char *heading, const struct pmcd_row *row)
{
	writer->indent = 2;
	pmcd_write_text(writer, heading, row->name);
	if (row->parameter)
		pmcd_write_whole(writer, row->parameter, row->value);
}

/* A figure that equals the median says nothing. */
static void write_beside(struct pmcd_writer *writer, const char *heading, double value,
			 struct pmcd_figure median, enum worth worth)
{
	pmcd_write_figure(pmcd_worth(writer, value == median.value ? WORTH_NOTHING : worth),
			  heading, pmcd_figure(value, median.unit));
}

static void write_verdict(struct pmcd_writer *writer, const char *heading,
			  const struct pmcd_results *results, unsigned int index,
			  unsigned int column)
{
	const struct pmcd_bench_stats *stats = pmcd_stats_of(results, index, column);
	unsigned int first_index = results->jobs[index].first;
	const struct pmcd_bench_stats *first = pmcd_stats_of(results, first_index, column);
	double base = stats->difference.statistic ? first->mean : first->fine_median;
	const char *doubt = results->jobs[first_index].row->series[column].figure.doubt;
	/* A percentage of what is too short to measure would be made up. */
	struct pmcd_words words =
		pmcd_difference_words(&stats->difference, doubt == pmcd_below_overhead ? 0 : base);

	pmcd_write_text(writer, heading, !pmcd_is_compared(results, index) ? NULL :
					 stats->doubt ? "no verdict" : words.text);
}

static void write_throughput(struct pmcd_writer *writer, const struct pmcd_bench_stats *stats)
{
	struct pmcd_figure figure = { stats->bytes_per_second / 1e6, "MB/s", stats->doubt };

	pmcd_write_figure(pmcd_worth(writer, THROUGHPUT), figure.unit, figure);
}

static void write_details(struct pmcd_writer *writer, const struct view *view, unsigned int index)
{
	const struct pmcd_bench_stats *stats = pmcd_stats_of(view->results, index, view->column);
	const struct pmcd_job *job = &view->results->jobs[index];
	const struct pmcd_series *series = &job->row->series[view->column];
	struct pmcd_figure median = series->figure;
	double known = median.doubt == pmcd_below_overhead ? NAN : median.value;
	double base = pmcd_stats_of(view->results, job->first, view->column)->fine_median;

	write_beside(writer, "minimum", stats->fine_minimum, median, MINIMUM);
	pmcd_write_figure(writer, "median", median);
	pmcd_write_figure(pmcd_worth(writer, stats->fine_spread ? SPREAD : WORTH_NOTHING), "spread",
			  pmcd_figure(stats->fine_spread, median.unit));
	write_beside(writer, "mean", stats->mean, median, TAIL);
	write_beside(writer, "maximum", stats->fine_maximum, median, TAIL);
	pmcd_write_text(pmcd_worth(writer, stats->fine_spread ? HISTOGRAM : WORTH_NOTHING), "",
			histogram_of(series, stats).text);
	pmcd_write_figure(pmcd_worth(writer, PER_BYTE), "per byte",
			  pmcd_like(median, known / stats->bytes));
	pmcd_write_figure(pmcd_worth(writer, PER_ITEM), "per item",
			  pmcd_like(median, known / stats->value));
	write_throughput(writer, stats);
	pmcd_write_figure(pmcd_worth(writer, job->first == index ? WORTH_NOTHING : RATIO),
			  "vs first", (struct pmcd_figure){ known / base, "times", median.doubt });
	write_verdict(writer, "difference, at 95%", view->results, index, view->column);
}

static void write_event(struct pmcd_writer *writer, const void *context)
{
	const struct view *view = context;
	const struct pmcd_results *results = view->results;
	const struct pmcd_column *columns = results->plan.columns;

	for_each_case(index, results) {
		const struct pmcd_row *row = results->jobs[index].row;

		pmcd_begin_record(writer, NULL);
		write_name(writer, pmcd_heading_of(&columns[view->column]).text, row);
		write_details(writer, view, index);
		for_each_shown(other, &results->plan) {
			if (!view->has_all || other == view->column)
				continue;
			pmcd_write_figure(writer, pmcd_heading_of(&columns[other]).text,
					  row->series[other].figure);
			write_throughput(writer, pmcd_stats_of(results, index, other));
			write_verdict(pmcd_worth(writer, FURTHER_VERDICT), "its difference",
				      results, index, other);
		}
		if (view->has_all)
			pmcd_write_metrics(pmcd_worth(writer, results->has_own_metrics ? WORTH_ALL :
											 METRICS),
					   &results->report, row, -1);
		pmcd_end_record(writer);
	}
}

static void write_metrics(struct pmcd_writer *writer, const void *report)
{
	for_each_row(row, (const struct pmcd_report *)report) {
		pmcd_begin_record(writer, NULL);
		write_name(writer, "metrics", row);
		pmcd_write_metrics(writer, report, row, -1);
		pmcd_end_record(writer);
	}
}

static void print_fits(FILE *to, const struct pmcd_results *results)
{
	for (unsigned int row = 0; results->nr_values && row < results->nr_rows;
	     row += results->nr_values) {
		const struct pmcd_bench_stats *stats = pmcd_stats_of(results, row, 0);
		char poor[48] = "";

		if (stats->fit_error > POOR_FIT)
			snprintf(poor, sizeof(poor), ", but that line is off by up to %d%%",
				 (int)(100 * stats->fit_error + 0.5));
		if (!isnan(stats->slope))
			pmcd_put_note(to, "%s: a fixed cost of %s and a slope of %s%s",
				      stats->name, pmcd_three_digits(stats->fixed_cost, false).text,
				      pmcd_three_digits(stats->slope, false).text, poor);
	}
}

/* An invalid sample is always worth a word. */
static double share_dropped(const struct pmcd_bench_stats *stats)
{
	return !!stats->nr_invalid + 1 - (double)stats->nr_kept / stats->nr_samples;
}

static void print_notes(FILE *to, const struct pmcd_results *results)
{
	const struct pmcd_bench_stats *worst = NULL;
	bool any_below = false, any_short = false;

	for_each_case(row, results) {
		for_each_shown(column, &results->plan) {
			const struct pmcd_bench_stats *stats = pmcd_stats_of(results, row, column);

			if (!worst || share_dropped(stats) > share_dropped(worst))
				worst = stats;
			any_below |= results->jobs[row].row->series[column].figure.doubt ==
				     pmcd_below_overhead;
			any_short |= stats->doubt == pmcd_too_short;
		}
	}
	if (worst && share_dropped(worst) > MANY_DROPPED)
		pmcd_put_note(to, "Most disturbed was '%s': %u of %u samples kept; %u invalid, %u "
			      "switched.", worst->name, worst->nr_kept, worst->nr_samples,
			      worst->nr_invalid, worst->nr_switched);
	pmcd_put_machine_note(to, &results->plan);
	if (any_short)
		pmcd_put_note(to, "?: rough, as a setup, a fixed batch or slow reads keep the "
			      "samples too short for the machine's counter.");
	if (results->plan.nr_passes > 1U + pmcd_has_machine_events(&results->plan))
		pmcd_put_note(to, "The events did not fit together, and were counted in %u passes.",
			      results->plan.nr_passes);
	if (any_below)
		pmcd_put_note(to,
			      "<overhead: the function is too short to tell from an empty one.");
	for_each_in(warning, results->report.warnings.all, results->report.warnings.count)
		pmcd_put_note(to, "Warning: %s.", *warning);
}

/* Returns false if memory ran out. */
bool pmcd_print_bench_tables(FILE *to, const struct pmcd_results *results)
{
	size_t lines = (size_t)results->nr_rows * results->plan.nr_events;
	struct view view = { results, 0, results->nr_values || lines > MOST_LINES };
	bool has_memory = pmcd_write_table(to, false, write_event, &view);

	print_fits(to, results);
	for_each_shown(column, &results->plan) {
		view.column = column;
		if (!column || !lines || view.has_all)
			continue;
		putc('\n', to);
		has_memory &= pmcd_write_table(to, false, write_event, &view);
	}
	if (lines && !view.has_all && results->plan.nr_metrics) {
		putc('\n', to);
		has_memory &= pmcd_write_table(to, false, write_metrics, &results->report);
	}
	print_notes(to, results);
	return has_memory;
}
