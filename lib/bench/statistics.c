// SPDX-License-Identifier: MIT
/* Chooses the samples to keep, and works out the figures from them. */
#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "lib/bench/results.h"
#include "lib/bench/statistics.h"

/*
 * Samples with a context switch are dropped if enough samples had none: this many, or a quarter of
 * the valid ones.
 */
#define ENOUGH_CLEAN		30

static void choose_samples(struct pmcd_bench_stats *stats)
{
	uint32_t *flags = (uint32_t *)stats->flags;
	unsigned int valid, clean, unwanted;

	for (unsigned int i = 0; i < stats->nr_samples; i++) {
		stats->nr_invalid += !!(flags[i] & PMCD_INVALID);
		stats->nr_switched += flags[i] && !(flags[i] & PMCD_INVALID);
	}
	valid = stats->nr_samples - stats->nr_invalid;
	clean = valid - stats->nr_switched;
	unwanted = clean >= ENOUGH_CLEAN || 4 * clean >= valid ? ~0U : PMCD_INVALID;

	for (unsigned int i = 0; i < stats->nr_samples; i++)
		if (flags[i] & unwanted)
			flags[i] |= PMCD_BENCH_DROPPED;
}

static int compare(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static uint64_t for_one_call(const struct pmcd_bench_stats *stats, uint64_t count, double *fine)
{
	*fine = (double)count / stats->batch;
	return (count + stats->batch / 2) / stats->batch;
}

int pmcd_summarize(struct pmcd_bench_stats *stats)
{
	uint64_t *kept = calloc(stats->nr_samples, sizeof(*kept));
	unsigned int last;
	double sum = 0;

	if (!kept)
		return pmcd_fail_for_samples();
	choose_samples(stats);
	for (unsigned int i = 0; i < stats->nr_samples; i++) {
		uint64_t count = stats->counts[i], overhead = stats->overhead;

		if (stats->flags[i] & PMCD_BENCH_DROPPED)
			continue;
		stats->nr_below_overhead += count < overhead;
		kept[stats->nr_kept] = count > overhead ? count - overhead : 0;
		sum += kept[stats->nr_kept++];
	}

	if (stats->nr_kept) {
		qsort(kept, stats->nr_kept, sizeof(*kept), compare);
		last = stats->nr_kept - 1;
		stats->minimum = for_one_call(stats, kept[0], &stats->fine_minimum);
		stats->median = for_one_call(stats, kept[last / 2], &stats->fine_median);
		stats->maximum = for_one_call(stats, kept[last], &stats->fine_maximum);
		stats->spread = for_one_call(stats, kept[last - last / 4] - kept[last / 4],
					     &stats->fine_spread);
		stats->mean = sum / stats->nr_kept / stats->batch;
	}
	free(kept);
	/* pmcd_error() still has the reason for the last invalid sample. */
	return stats->nr_kept ? 0 : -EIO;
}

/*
 * A dropped sample leaves a gap. Otherwise all later ones would be compared with earlier samples
 * of the other case, and a drift would pass for a difference. Returns NULL if there is no memory.
 */
static double *samples_in_time(const struct pmcd_bench_stats *stats)
{
	double *samples = calloc(stats->nr_samples, sizeof(*samples));

	for (unsigned int i = 0; samples && i < stats->nr_samples; i++)
		samples[i] = stats->flags[i] & PMCD_BENCH_DROPPED ? NAN :
			     ((double)stats->counts[i] - stats->overhead) / stats->batch;
	return samples;
}

static int find_difference(struct pmcd_bench_stats *stats, const struct pmcd_bench_stats *first)
{
	double *ours = samples_in_time(stats), *theirs = samples_in_time(first);
	int err = ours && theirs ? pmcd_compare(&stats->difference, theirs, first->nr_samples, ours,
						stats->nr_samples, PMCD_IN_TURNS) :
				   pmcd_fail_for_samples();

	free(ours);
	free(theirs);
	return err;
}

/* Sizes often span many powers of two. Without weights, the largest would decide the line. */
static double weight_of(const struct pmcd_bench_stats *stats)
{
	return stats->fine_median > 1 ? 1 / (stats->fine_median * stats->fine_median) : 1;
}

#define for_each_value(stats, results, first, event)					\
	for (struct pmcd_bench_stats *stats = pmcd_stats_of(results, first, event);	\
	     (size_t)(stats - (results)->stats) <					\
	     ((size_t)(first) + (results)->nr_values) * (results)->nr_events;		\
	     stats += (results)->nr_events)

/* Fits a line to one case's medians by weighted least squares. @first is that case's first row. */
static void fit_line(const struct pmcd_results *results, unsigned int first, unsigned int event)
{
	double weights = 0, x = 0, y = 0, xx = 0, xy = 0, slope, fixed, worst = 0;
	bool varies = false;

	for_each_value(stats, results, first, event) {
		weights += weight_of(stats);
		x += weight_of(stats) * stats->value;
		y += weight_of(stats) * stats->fine_median;
		varies |= stats->value != pmcd_stats_of(results, first, event)->value;
	}
	if (!varies)
		return;
	x /= weights;
	y /= weights;
	for_each_value(stats, results, first, event) {
		xx += weight_of(stats) * (stats->value - x) * (stats->value - x);
		xy += weight_of(stats) * (stats->value - x) * (stats->fine_median - y);
	}
	slope = xy / xx;
	fixed = y - slope * x;

	for_each_value(stats, results, first, event) {
		double line = fixed + slope * stats->value, median = stats->fine_median;
		double greater = line > median ? line : median;
		double error = fabs(line - median) / (greater > 1 ? greater : 1);

		worst = error > worst ? error : worst;
	}
	for_each_value(stats, results, first, event) {
		stats->fixed_cost = fixed;
		stats->slope = slope;
		stats->fit_error = worst;
	}
}

/*
 * Compares each row with the first case, and fits the lines of a sweep. All rows must have been
 * summarized for @event.
 */
int pmcd_relate_rows(const struct pmcd_results *results, unsigned int event)
{
	int err = 0;

	for (unsigned int row = 0; !err && row < results->nr_rows; row++) {
		struct pmcd_bench_stats *stats = pmcd_stats_of(results, row, event);

		stats->fixed_cost = NAN;
		stats->slope = NAN;
		stats->fit_error = NAN;
		err = find_difference(stats, pmcd_stats_of(results, results->firsts[row], event));
	}
	for (unsigned int row = 0; results->nr_values && row < results->nr_rows;
	     row += results->nr_values)
		fit_line(results, row, event);
	return err;
}
