// SPDX-License-Identifier: MIT
/* Prints the results of a benchmark as CSV or as JSON. */
#include <errno.h>
#include <math.h>
#include <pmcdirect_text.h>
#include <stdbool.h>
#include <string.h>

#include "lib/base/base.h"
#include "lib/bench/figures.h"
#include "lib/bench/table.h"

/* The figures that CSV and JSON share, with their names. */
struct figures {
	struct {
		const char *name;
		struct pmcd_figure value;
	} of[25];
};

static struct pmcd_figure truth(bool value)
{
	return value ? (struct pmcd_figure){ "true" } : (struct pmcd_figure){ "false" };
}

static bool is_compared(const struct pmcd_results *results, unsigned int row)
{
	return results->firsts[row] != row;
}

static struct figures figures_of(const struct pmcd_results *results, unsigned int row,
				 unsigned int event, const char *none)
{
	const struct pmcd_bench_stats *stats = pmcd_stats_of(results, row, event);
	double if_compared = is_compared(results, row) ? 1 : NAN;

	return (struct figures){ {
		{ "minimum",		FIGURE_OF(stats, minimum) },
		{ "median",		FIGURE_OF(stats, median) },
		{ "maximum",		FIGURE_OF(stats, maximum) },
		{ "spread",		FIGURE_OF(stats, spread) },
		{ "bytes",		pmcd_whole(stats->bytes) },
		{ "minimum_per_byte",	pmcd_ratio(stats->fine_minimum, stats->bytes, none) },
		{ "median_per_byte",	pmcd_ratio(stats->fine_median, stats->bytes, none) },
		{ "spread_per_byte",	pmcd_ratio(stats->fine_spread, stats->bytes, none) },
		{ "overhead",		pmcd_whole(stats->overhead) },
		{ "pass",		pmcd_whole(stats->pass) },
		{ "unfiltered",		truth(stats->properties & PMCD_UNFILTERED) },
		{ "samples",		pmcd_whole(stats->nr_samples) },
		{ "invalid",		pmcd_whole(stats->nr_invalid) },
		{ "switched",		pmcd_whole(stats->nr_switched) },
		{ "kept",		pmcd_whole(stats->nr_kept) },
		{ "mean",		pmcd_ratio(stats->mean, 1, none) },
		{ "below_overhead",	pmcd_whole(stats->nr_below_overhead) },
		{ "batch",		pmcd_whole(stats->batch) },
		{ "value",		results->nr_values ? pmcd_whole(stats->value) :
							     pmcd_figure(NAN, 0, none) },
		{ "median_per_item",	pmcd_ratio(stats->fine_median, stats->value, none) },
		{ "fixed_cost",		pmcd_figure(stats->fixed_cost, 3, none) },
		{ "slope",		pmcd_figure(stats->slope, 6, none) },
		{ "fit_error",		pmcd_figure(stats->fit_error, 4, none) },
		{ "difference_low",	pmcd_figure(stats->difference.low * if_compared, 3, none) },
		{ "difference_high",	pmcd_figure(stats->difference.high * if_compared, 3,
						    none) },
	} };
}

static const char *verdict_of(const struct pmcd_results *results, unsigned int row,
			      unsigned int event)
{
	static const char * const verdicts[] = {
		[PMCD_TOO_FEW_SAMPLES]		= "too few samples",
		[PMCD_NO_DIFFERENCE_SEEN]	= "no difference seen",
		[PMCD_LESS]			= "less",
		[PMCD_MORE]			= "more",
	};

	return is_compared(results, row) ?
	       verdicts[pmcd_stats_of(results, row, event)->difference.verdict] : NULL;
}

static void put_field(FILE *to, const char *text)
{
	putc(',', to);
	pmcd_put_csv(to, text ?: "", ",");
}

static void print_csv_line(FILE *to, const struct pmcd_results *results, unsigned int row,
			   unsigned int event)
{
	struct figures figures = figures_of(results, row, event, "");

	pmcd_put_csv(to, pmcd_stats_of(results, row, event)->name, ",");
	put_field(to, results->labels[event]);
	for (size_t i = 0; i < ARRAY_SIZE(figures.of); i++)
		fprintf(to, ",%s", figures.of[i].value.text);
	put_field(to, verdict_of(results, row, event));
	put_field(to, results->parameter);
	for (int i = 0; i < NR_CONTEXT_FIELDS; i++)
		put_field(to, results->context.fields[i]);
	putc('\n', to);
}

static void print_csv(FILE *to, const struct pmcd_results *results)
{
	struct figures figures = figures_of(results, 0, 0, "");

	fputs("name,event", to);
	for (size_t i = 0; i < ARRAY_SIZE(figures.of); i++)
		put_field(to, figures.of[i].name);
	fputs(",verdict,parameter", to);
	for (int i = 0; i < NR_CONTEXT_FIELDS; i++)
		put_field(to, pmcd_context_names[i]);
	putc('\n', to);

	for (unsigned int row = 0; row < results->nr_rows; row++)
		for (unsigned int event = 0; event < results->nr_events; event++)
			print_csv_line(to, results, row, event);
}

/* Prints the metrics whose formula begins with @event. */
static void print_json_metrics(FILE *to, const struct pmcd_results *results, unsigned int row,
			       unsigned int event)
{
	const struct pmcd_metric *metric;
	unsigned int pass_start = event;
	const char *before = "";

	while (!results->metrics[pass_start])
		pass_start--;
	fputs(",\"metrics\":{", to);
	for_each_metric(metric, results, pass_start, i) {
		if (pass_start + metric->event != event)
			continue;
		fputs(before, to);
		pmcd_put_json(to, metric->name);
		fprintf(to, ":%s",
			pmcd_figure(pmcd_row_metric(results, row, pass_start, i), 4, "null").text);
		before = ",";
	}
	putc('}', to);
}

static void print_json_object(FILE *to, const struct pmcd_results *results, unsigned int row,
			      unsigned int event)
{
	const struct pmcd_bench_stats *stats = pmcd_stats_of(results, row, event);
	struct figures figures = figures_of(results, row, event, "null");

	fputs("{\"name\":", to);
	pmcd_put_json(to, stats->name);
	fputs(",\"event\":", to);
	pmcd_put_json(to, stats->event);
	for (size_t i = 0; i < ARRAY_SIZE(figures.of); i++)
		fprintf(to, ",\"%s\":%s", figures.of[i].name, figures.of[i].value.text);
	fputs(",\"verdict\":", to);
	pmcd_put_json(to, verdict_of(results, row, event));
	fputs(",\"parameter\":", to);
	pmcd_put_json(to, results->parameter);
	print_json_metrics(to, results, row, event);
	fputs(",\"counts\":[", to);
	for (unsigned int i = 0; i < stats->nr_samples; i++)
		fprintf(to, "%s%" PRIu64, i ? "," : "", stats->counts[i]);
	fputs("],\"flags\":[", to);
	for (unsigned int i = 0; i < stats->nr_samples; i++)
		fprintf(to, "%s%u", i ? "," : "", stats->flags[i]);
	fputs("]}", to);
}

static void print_json(FILE *to, const struct pmcd_results *results)
{
	for (unsigned int row = 0; row < results->nr_rows; row++) {
		for (unsigned int event = 0; event < results->nr_events; event++) {
			fputs(row || event ? ",\n" : "{\"results\":[\n", to);
			print_json_object(to, results, row, event);
		}
	}
	fputs("\n],", to);
	pmcd_context_put_json(to, &results->context);
	fputs(",\"warnings\":[", to);
	for (unsigned int i = 0; results->warnings[i]; i++) {
		fputs(i ? "," : "", to);
		pmcd_put_json(to, results->warnings[i]);
	}
	fputs("]}\n", to);
}

int pmcd_bench_print(const struct pmcd_results *results, FILE *to, enum pmcd_bench_format format)
{
	if (!results || !to)
		return pmcd_fail(EINVAL, "there are no results, or there is no file: check what "
				 "pmcd_bench() and fopen() returned");

	if (format == PMCD_BENCH_TABLE)
		pmcd_print_bench_table(to, results);
	else if (format == PMCD_BENCH_CSV)
		print_csv(to, results);
	else if (format == PMCD_BENCH_JSON)
		print_json(to, results);
	else
		return pmcd_fail(EINVAL, "the format is %d: use PMCD_BENCH_TABLE, PMCD_BENCH_CSV "
				 "or PMCD_BENCH_JSON",
				 format);

	if (fflush(to) || ferror(to))
		return pmcd_fail(errno ?: EIO, "cannot write the report: %s", strerror(errno));
	return 0;
}
