// SPDX-License-Identifier: MIT
/* Prints the results of a benchmark as a table, as CSV or as JSON. */
#include <errno.h>
#include <inttypes.h>
#include <pmcdirect_bench.h>
#include <pmcdirect_text.h>
#include <stdbool.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/base/util.h"
#include "lib/bench/results.h"

#define BINS	12

#define for_each_case(stats, results, event) \
	for (unsigned int case_ = 0; (stats = pmcd_bench_get(results, case_, event)); case_++)

#define for_each_event(stats, results, index) \
	for (unsigned int event_ = 0; (stats = pmcd_bench_get(results, index, event_)); event_++)

struct ratio {
	char text[32];
};

/* To three places, and with a point in every locale. @none if there is nothing to divide by. */
static struct ratio ratio_of(long double count, uint64_t divisor, const char *none)
{
	uint64_t thousandths = divisor ? count * 1000.0L / divisor + 0.5L : 0;
	struct ratio ratio;

	if (divisor)
		snprintf(ratio.text, sizeof(ratio.text), "%" PRIu64 ".%03u", thousandths / 1000,
			 (unsigned int)(thousandths % 1000));
	else
		snprintf(ratio.text, sizeof(ratio.text), "%s", none);
	return ratio;
}

static struct ratio whole(uint64_t number)
{
	struct ratio ratio;

	snprintf(ratio.text, sizeof(ratio.text), "%" PRIu64, number);
	return ratio;
}

/* From the minimum to well past the middle half. The last bin takes all that is beyond. */
static void print_histogram(FILE *to, const struct pmcd_bench_stats *stats)
{
	static const char shades[] = " .:-=+*#";
	uint64_t width = (stats->median - stats->minimum + 3 * stats->spread) / BINS + 1;
	uint64_t lowest = stats->minimum + stats->overhead, bins[BINS] = { }, fullest = 0;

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

static void print_samples(FILE *to, const struct pmcd_bench_stats *stats, bool several_passes)
{
	bool switched_kept = stats->nr_kept + stats->nr_invalid == stats->nr_samples;

	pmcd_put_plain(to, stats->name, 0);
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
				print_samples(to, stats, passes > 1);
				pass++;
			}
		}
	}
	if (properties & PMCD_UNFILTERED)
		fputs("This CPU may count user and kernel mode alike.\n", to);
}

/* In a table, for a figure that comes from a sample which counted less than the overhead. */
#define BELOW	"<overhead"

/* Whether the kept sample of that rank, from 0 for the least, is one of those. */
static bool is_below(const struct pmcd_bench_stats *stats, unsigned int rank)
{
	return rank < stats->nr_below_overhead;
}

static void print_row(FILE *to, const struct pmcd_bench_stats *stats,
		      const struct pmcd_bench_stats *first)
{
	unsigned int last = stats->nr_kept - 1;
	bool no_median = is_below(stats, last / 2);

	fprintf(to, " %10s %10s %7" PRIu64 " %9s %8s",
		is_below(stats, 0) ? BELOW : whole(stats->minimum).text,
		no_median ? BELOW : whole(stats->median).text, stats->spread,
		ratio_of(stats->median, no_median ? 0 : stats->bytes, "-").text,
		ratio_of(stats->median, no_median ? 0 : first->median, "-").text);
	print_histogram(to, stats);
	fprintf(to, " %10s %10s\n",
		is_below(stats, last) ? BELOW : whole(stats->mean + 0.5).text,
		is_below(stats, last) ? BELOW : whole(stats->maximum).text);
}

static void print_table(FILE *to, const struct pmcd_results *results)
{
	const struct pmcd_bench_stats *stats, *first;
	bool any_below = false;
	size_t width = 0;

	for_each_case(stats, results, 0)
		width = strlen(stats->name) + 2 > width ? strlen(stats->name) + 2 : width;
	for_each_event(stats, results, 0)
		width = strlen(stats->event) > width ? strlen(stats->event) : width;

	for (unsigned int event = 0; (first = pmcd_bench_get(results, 0, event)); event++) {
		pmcd_put_plain(to, first->event, width);
		fprintf(to, " %10s %10s %7s %9s %8s  %*s %10s %10s\n", "minimum", "median",
			"spread", "per byte", "vs first", BINS + 2, "", "mean", "maximum");
		for_each_case(stats, results, event) {
			fputs("  ", to);
			pmcd_put_plain(to, stats->name, width - 2);
			print_row(to, stats, first);
			any_below |= stats->nr_below_overhead;
		}
		putc('\n', to);
	}
	print_notes(to, results);
	if (any_below)
		fputs(BELOW ": the overhead of measuring exceeds the sample; give the function "
		      "more work.\n", to);
}

/* The figures that CSV and JSON share, with their names. */
struct figures {
	struct {
		const char *name;
		struct ratio value;
	} of[17];
};

static struct ratio truth(bool value)
{
	return value ? (struct ratio){ "true" } : (struct ratio){ "false" };
}

static struct figures figures_of(const struct pmcd_bench_stats *stats, const char *none)
{
	return (struct figures){ {
		{ "minimum",		whole(stats->minimum) },
		{ "median",		whole(stats->median) },
		{ "maximum",		whole(stats->maximum) },
		{ "spread",		whole(stats->spread) },
		{ "bytes",		whole(stats->bytes) },
		{ "minimum_per_byte",	ratio_of(stats->minimum, stats->bytes, none) },
		{ "median_per_byte",	ratio_of(stats->median, stats->bytes, none) },
		{ "spread_per_byte",	ratio_of(stats->spread, stats->bytes, none) },
		{ "overhead",		whole(stats->overhead) },
		{ "pass",		whole(stats->pass) },
		{ "unfiltered",		truth(stats->properties & PMCD_UNFILTERED) },
		{ "samples",		whole(stats->nr_samples) },
		{ "invalid",		whole(stats->nr_invalid) },
		{ "switched",		whole(stats->nr_switched) },
		{ "kept",		whole(stats->nr_kept) },
		{ "mean",		ratio_of(stats->mean, 1, none) },
		{ "below_overhead",	whole(stats->nr_below_overhead) },
	} };
}

static void print_csv(FILE *to, const struct pmcd_results *results)
{
	const struct pmcd_bench_stats *stats = pmcd_bench_get(results, 0, 0);
	struct figures figures = figures_of(stats, "");

	fputs("name,event", to);
	for (size_t i = 0; i < ARRAY_SIZE(figures.of); i++)
		fprintf(to, ",%s", figures.of[i].name);
	putc('\n', to);

	for (unsigned int index = 0; pmcd_bench_get(results, index, 0); index++) {
		for_each_event(stats, results, index) {
			figures = figures_of(stats, "");
			pmcd_put_csv(to, stats->name, ",");
			putc(',', to);
			pmcd_put_csv(to, stats->event, ",");
			for (size_t i = 0; i < ARRAY_SIZE(figures.of); i++)
				fprintf(to, ",%s", figures.of[i].value.text);
			putc('\n', to);
		}
	}
}

static void print_json_object(FILE *to, const struct pmcd_bench_stats *stats)
{
	struct figures figures = figures_of(stats, "null");

	fputs("{\"name\":", to);
	pmcd_put_json(to, stats->name);
	fputs(",\"event\":", to);
	pmcd_put_json(to, stats->event);
	for (size_t i = 0; i < ARRAY_SIZE(figures.of); i++)
		fprintf(to, ",\"%s\":%s", figures.of[i].name, figures.of[i].value.text);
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
	const struct pmcd_bench_stats *stats;
	const char *before = "{\"results\":[\n";

	for (unsigned int index = 0; pmcd_bench_get(results, index, 0); index++) {
		for_each_event(stats, results, index) {
			fputs(before, to);
			print_json_object(to, stats);
			before = ",\n";
		}
	}
	fputs("\n]}\n", to);
}

int pmcd_bench_print(const struct pmcd_results *results, FILE *to, enum pmcd_bench_format format)
{
	if (!results || !to)
		return pmcd_fail(EINVAL, "there are no results, or there is no file: check what "
				 "pmcd_bench() and fopen() returned");

	if (format == PMCD_BENCH_TABLE)
		print_table(to, results);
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
