// SPDX-License-Identifier: MIT
/* Prints the results of a benchmark for people. */
#include <math.h>
#include <pmcdirect_text.h>
#include <stdbool.h>
#include <string.h>

#include "lib/bench/figures.h"
#include "lib/bench/table.h"

#define BINS	12
/* The table calls a sweep's line a poor fit if it misses a median by more than this fraction. */
#define POOR_FIT	0.1

#define for_each_row(row, results)	for (unsigned int row = 0; row < (results)->nr_rows; row++)

#define for_each_event(stats, results, index) \
	for (unsigned int event_ = 0; (stats = pmcd_bench_get(results, index, event_)); event_++)

/* The bins run from the minimum to three spreads past the median. The last takes all beyond. */
static void print_histogram(FILE *to, const struct pmcd_bench_stats *stats)
{
	static const char shades[] = " .:-=+*#";
	double range = stats->fine_median - stats->fine_minimum + 3 * stats->fine_spread;
	uint64_t width = range * stats->batch / BINS + 1, bins[BINS] = { }, fullest = 0;
	uint64_t lowest = stats->fine_minimum * stats->batch + stats->overhead + 0.5;

	for (unsigned int i = 0; i < stats->nr_samples; i++) {
		uint64_t bin = stats->counts[i] > lowest ? (stats->counts[i] - lowest) / width : 0;

		bin = bin < BINS ? bin : BINS - 1;
		if (!(stats->flags[i] & PMCD_BENCH_DROPPED) && ++bins[bin] > fullest)
			fullest = bins[bin];
	}
	fputs("  |", to);
	for (int bin = 0; bin < BINS; bin++)
		putc(shades[(bins[bin] * (strlen(shades) - 1) + fullest - 1) / fullest], to);
	putc('|', to);
}

/* In a sweep, the parameter's value follows the name, and ends at the column @width. */
static void print_name(FILE *to, const struct pmcd_results *results,
		       const struct pmcd_bench_stats *stats, int width)
{
	struct pmcd_figure value = pmcd_whole(stats->value);

	pmcd_put_plain(to, stats->name, width - (results->nr_values ? 1 + strlen(value.text) : 0));
	if (results->nr_values)
		fprintf(to, " %s", value.text);
}

static void print_samples(FILE *to, const struct pmcd_results *results,
			  const struct pmcd_bench_stats *stats, bool several_passes)
{
	bool switched_kept = stats->nr_kept + stats->nr_invalid == stats->nr_samples;

	print_name(to, results, stats, 0);
	if (several_passes)
		fprintf(to, ", pass %u", stats->pass + 1);
	fprintf(to, ": %u of %u samples kept; %u invalid dropped, %u switched %s\n", stats->nr_kept,
		stats->nr_samples, stats->nr_invalid, stats->nr_switched,
		switched_kept && stats->nr_switched ? "kept, as too few were not" : "dropped");
}

static void print_notes(FILE *to, const struct pmcd_results *results)
{
	const struct pmcd_bench_stats *stats;
	unsigned int passes = 0, properties = 0;

	for_each_event(stats, results, 0) {
		passes = stats->pass + 1;
		properties |= stats->properties;
	}
	for (unsigned int i = 0; pmcd_bench_get(results, i, 0); i++) {
		unsigned int pass = 0;

		for_each_event(stats, results, i) {
			if (stats->pass == pass) {
				print_samples(to, results, stats, passes > 1);
				pass++;
			}
		}
	}
	if (properties & PMCD_UNFILTERED)
		fputs("This CPU may count user and kernel mode alike.\n", to);
	for (char * const *warning = results->warnings; *warning; warning++)
		fprintf(to, "Warning: %s.\n", *warning);
}

/* This stands in place of a figure whose sample counted less than the overhead. */
#define BELOW	"<overhead"

/* Whether the kept sample of that rank, from 0 for the least, counted less than the overhead. */
static bool is_below(const struct pmcd_bench_stats *stats, unsigned int rank)
{
	return rank < stats->nr_below_overhead;
}

static void print_row(FILE *to, const struct pmcd_results *results, unsigned int row,
		      unsigned int event)
{
	const struct pmcd_bench_stats *stats = pmcd_stats_of(results, row, event);
	const struct pmcd_bench_stats *first = pmcd_stats_of(results, results->firsts[row], event);
	unsigned int last = stats->nr_kept - 1;
	bool no_median = is_below(stats, last / 2);
	double median = no_median ? NAN : stats->fine_median;
	char verdict[64] = "";

	fprintf(to, " %10s %10s %7s %9s",
		is_below(stats, 0) ? BELOW : FIGURE_OF(stats, minimum).text,
		no_median ? BELOW : FIGURE_OF(stats, median).text, FIGURE_OF(stats, spread).text,
		pmcd_ratio(median, stats->bytes, "-").text);
	if (results->nr_values)
		fprintf(to, " %9s", pmcd_ratio(median, stats->value, "-").text);
	fprintf(to, " %8s", pmcd_ratio(median, first->fine_median, "-").text);
	print_histogram(to, stats);
	if (stats != first)
		pmcd_describe_difference(verdict, sizeof(verdict), &stats->difference,
					 first->fine_median);
	fprintf(to, " %10s %10s%s%s\n",
		is_below(stats, last) ? BELOW :
		stats->batch > 1 ? pmcd_figure(stats->mean, 3, "").text :
				   pmcd_whole(stats->mean + 0.5).text,
		is_below(stats, last) ? BELOW : FIGURE_OF(stats, maximum).text,
		*verdict ? "  " : "", verdict);
}

static void print_fit(FILE *to, const struct pmcd_results *results,
		      const struct pmcd_bench_stats *stats)
{
	if (isnan(stats->slope))
		return;
	fputs("  ", to);
	pmcd_put_plain(to, stats->name, 0);
	fprintf(to, ": a fixed cost of %s, and a slope of %s for each unit of ",
		pmcd_figure(stats->fixed_cost, 1, "-").text,
		pmcd_figure(stats->slope, 3, "-").text);
	pmcd_put_plain(to, results->parameter, 0);
	if (stats->fit_error > POOR_FIT)
		fprintf(to, "; but that line is off by up to %.0f%%", 100 * stats->fit_error);
	putc('\n', to);
}

static void print_event(FILE *to, const struct pmcd_results *results, unsigned int event, int width)
{
	bool compares = results->firsts[results->nr_rows - 1] != results->nr_rows - 1;

	pmcd_put_plain(to, results->labels[event], width);
	fprintf(to, " %10s %10s %7s %9s%s %8s  %*s %10s %10s%s\n", "minimum", "median", "spread",
		"per byte", results->nr_values ? "  per item" : "", "vs first", BINS + 2, "",
		"mean", "maximum", compares ? "  difference, at 95%" : "");
	for_each_row(row, results) {
		fputs("  ", to);
		print_name(to, results, pmcd_stats_of(results, row, event), width - 2);
		print_row(to, results, row, event);
	}
	for (unsigned int row = 0; results->nr_values && row < results->nr_rows;
	     row += results->nr_values)
		print_fit(to, results, pmcd_stats_of(results, row, event));
	putc('\n', to);
}

static void print_metrics(FILE *to, const struct pmcd_results *results, unsigned int pass_start,
			  int width)
{
	const struct pmcd_metric *metric;

	if (!pmcd_metrics_get(results->metrics[pass_start], 0))
		return;
	fprintf(to, "%-*s", width, "metrics");
	for_each_metric(metric, results, pass_start, i)
		fprintf(to, "  %9s", metric->unit);
	putc('\n', to);
	for_each_row(row, results) {
		fputs("  ", to);
		print_name(to, results, pmcd_stats_of(results, row, 0), width - 2);
		for_each_metric(metric, results, pass_start, i)
			fprintf(to, "  %*s",
				strlen(metric->unit) > 9 ? (int)strlen(metric->unit) : 9,
				pmcd_figure(pmcd_row_metric(results, row, pass_start, i), 2,
					    "-").text);
		putc('\n', to);
	}
	putc('\n', to);
}

void pmcd_print_bench_table(FILE *to, const struct pmcd_results *results)
{
	const struct pmcd_bench_stats *stats;
	size_t width = strlen("metrics");
	bool any_below = false;

	for_each_row(row, results) {
		for_each_event(stats, results, row) {
			size_t needed = 2 + strlen(stats->name);

			if (results->nr_values)
				needed += 1 + strlen(pmcd_whole(stats->value).text);
			width = needed > width ? needed : width;
			width = strlen(stats->event) > width ? strlen(stats->event) : width;
			any_below |= stats->nr_below_overhead;
		}
	}

	for (unsigned int event = 0; event < results->nr_events; event++)
		print_event(to, results, event, width);
	for (unsigned int event = 0; event < results->nr_events; event++)
		print_metrics(to, results, event, width);
	print_notes(to, results);
	if (any_below)
		fputs(BELOW ": the overhead of measuring exceeds the sample; give the function "
		      "more work, or set options.batch.\n", to);
}
