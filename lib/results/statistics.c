// SPDX-License-Identifier: MIT
/* Summaries of samples, the line through a sweep, and intervals for the difference of two lists. */
#include "lib/results/statistics.h"

/*
 * Neighbouring samples share whatever disturbed the machine. So a list is cut into stretches,
 * and only those count as independent. A rare slow call needs more of them than a median does.
 */
#define MEDIAN_STRETCHES	20
#define MEAN_STRETCHES		100
#define FEWEST_FOR_MEANS	40

/*
 * A normal distribution has 95% of its weight within this many deviations. Where three tests are
 * made, each gets 99%, so that together they still err less than once in twenty.
 */
#define Z_95			1.96
#define Z_99			2.576

/* The tail runs from the first of these quantiles. Beyond the second lie the interrupts. */
#define TAIL_FROM		0.75
#define TAIL_TO			0.995

static int fail_to_sort(void)
{
	return pmcd_fail(ENOMEM, "there is no memory to sort the samples: take fewer");
}

static double clamp(double value, double least, double most)
{
	return value < least ? least : value > most ? most : value;
}

/* This is Heron's method, since the library does not link libm. */
static double square_root(double square)
{
	double root = square > 1 ? square : 1;

	while (square > 0 && (root + square / root) / 2 < root)
		root = (root + square / root) / 2;
	return square > 0 ? root : 0;
}

static int by_value(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/* Sorts in place, and returns how many samples are left without the dropped ones. */
size_t pmcd_sort(double *samples, size_t count)
{
	size_t left = 0;

	for (size_t i = 0; i < count; i++)
		if (!isnan(samples[i]))
			samples[left++] = samples[i];
	if (left)
		qsort(samples, left, sizeof(*samples), by_value);
	return left;
}

/* Sorts in place. Of two middle samples it takes the lower, so that a count stays whole. */
double pmcd_median(double *samples, size_t count)
{
	count = pmcd_sort(samples, count);
	return count ? samples[(count - 1) / 2] : NAN;
}

/*
 * Each sample is first brought within @least and @most. The sum is of their distances from the
 * first, so that rounding cannot move the mean of equal ones.
 */
static double mean_within(const double *samples, size_t count, double least, double most)
{
	double first = NAN, sum = 0, kept = 0;

	for_each_in(sample, samples, count) {
		if (isnan(*sample))
			continue;
		first = kept++ ? first : clamp(*sample, least, most);
		sum += clamp(*sample, least, most) - first;
	}
	return first + sum / kept;
}

double pmcd_mean(const struct pmcd_series *series)
{
	return mean_within(series->samples, series->nr_samples, -INFINITY, INFINITY);
}

/* The standard error, in the samples' own unit. */
double pmcd_error_of_mean(const struct pmcd_series *series)
{
	double mean = pmcd_mean(series), squares = 0, kept = 0;

	for_each_in(sample, series->samples, series->nr_samples) {
		squares += isnan(*sample) ? 0 : (*sample - mean) * (*sample - mean);
		kept += !isnan(*sample);
	}
	return kept > 1 ? square_root(squares / (kept - 1) / kept) : 0;
}

int pmcd_summarize(struct pmcd_summary *summary, const struct pmcd_series *series)
{
	double *sorted = calloc(series->nr_samples + 1, sizeof(*sorted));
	size_t count, last;

	*summary = (struct pmcd_summary){ 0, NAN, NAN, NAN, NAN, NAN };
	if (!sorted)
		return fail_to_sort();
	for (size_t i = 0; i < series->nr_samples; i++)
		sorted[i] = series->samples[i];
	count = pmcd_sort(sorted, series->nr_samples);
	last = count - 1;
	if (count)
		*summary = (struct pmcd_summary){
			count, *sorted, sorted[last / 2], sorted[last],
			sorted[last - last / 4] - sorted[last / 4], pmcd_mean(series)
		};
	free(sorted);
	return 0;
}

/* Sizes often span many powers of two. Without weights, the largest would decide the line. */
static double weight_of(double figure)
{
	return figure > 1 ? 1 / (figure * figure) : 1;
}

/* Fits a line to the figures of @count rows by weighted least squares. It needs two values. */
struct pmcd_line pmcd_fit_line(const struct pmcd_row *first, size_t count, unsigned int column)
{
	double weights = 0, mean_x = 0, mean_y = 0, xx = 0, xy = 0;
	const struct pmcd_row *row, *end = first;
	struct pmcd_line line = { };

	while (count--)
		end = end->sibling;
	/* Both are taken relative to the first row, so that equal ones leave exactly zero. */
	for (row = first; row != end; row = row->sibling) {
		double y = row->series[column].figure.value;

		weights += weight_of(y);
		mean_x += weight_of(y) * ((double)row->value - first->value);
		mean_y += weight_of(y) * (y - first->series[column].figure.value);
	}
	mean_x = mean_x / weights + first->value;
	mean_y = mean_y / weights + first->series[column].figure.value;
	for (row = first; row != end; row = row->sibling) {
		double x = row->value - mean_x, y = row->series[column].figure.value;

		xx += weight_of(y) * x * x;
		xy += weight_of(y) * x * (y - mean_y);
	}
	if (!xx)
		return (struct pmcd_line){ NAN, NAN, NAN };
	line.slope = xy / xx;
	line.fixed_cost = mean_y - line.slope * mean_x;
	for (row = first; row != end; row = row->sibling) {
		double fitted = line.fixed_cost + line.slope * row->value;
		double y = row->series[column].figure.value;
		double error = fabs(fitted - y) / clamp(fitted > y ? fitted : y, 1, INFINITY);

		line.error = error > line.error ? error : line.error;
	}
	return line;
}

/* Adds an uncertainty that the samples do not show to both ends, and draws the verdict again. */
void pmcd_widen(struct pmcd_difference *difference, double margin)
{
	difference->low -= margin;
	difference->high += margin;
	difference->verdict = isnan(difference->low) ? PMCD_TOO_FEW_SAMPLES :
			      difference->low > 0 ? PMCD_MORE :
			      difference->high < 0 ? PMCD_LESS : PMCD_NO_DIFFERENCE_SEEN;
}

/* Nothing falls by more than the @base that it was. */
void pmcd_limit_fall(struct pmcd_difference *difference, double base)
{
	if (base <= 0)
		return;
	difference->low = clamp(difference->low, -base, INFINITY);
	difference->high = clamp(difference->high, -base, INFINITY);
}

/* A list of samples in the order of their taking. */
struct list {
	const double *samples;
	size_t count;
};

static struct list stretch_of(struct list whole, uint64_t index, size_t stretches)
{
	size_t start = index * whole.count / stretches;

	return (struct list){ whole.samples + start,
			      (index + 1) * whole.count / stretches - start };
}

static void find_medians(double *medians, size_t stretches, struct list whole, double *scratch)
{
	for (size_t i = 0; i < stretches; i++) {
		struct list stretch = stretch_of(whole, i, stretches);

		memcpy(scratch, stretch.samples, stretch.count * sizeof(*scratch));
		medians[i] = pmcd_median(scratch, stretch.count);
	}
}

/*
 * If the two lists did not differ, half of the @sorted differences would be negative, give or take
 * @reach. So the interval runs between those whose ranks lie that far below and above the middle.
 * Too few differences give none.
 */
static void judge_by_rank(struct pmcd_difference *result, const double *sorted, size_t count,
			  double reach)
{
	for (size_t rank = 0; rank < count / 2 && count / 2.0 - rank - 0.5 >= reach; rank++) {
		result->low = sorted[rank];
		result->high = sorted[count - 1 - rank];
	}
	pmcd_widen(result, 0);
}

/* Mann and Whitney's test, on the medians of stretches. */
static void compare_apart(struct pmcd_difference *result, struct list first, struct list second,
			  double *scratch)
{
	double a[MEDIAN_STRETCHES], b[MEDIAN_STRETCHES], all[MEDIAN_STRETCHES * MEDIAN_STRETCHES];
	size_t m = clamp(first.count, 0, MEDIAN_STRETCHES);
	size_t n = clamp(second.count, 0, MEDIAN_STRETCHES);

	find_medians(a, m, first, scratch);
	find_medians(b, n, second, scratch);
	m = pmcd_sort(a, m);
	n = pmcd_sort(b, n);
	for (size_t i = 0; i < m * n; i++)
		all[i] = b[i / m] - a[i % m];
	judge_by_rank(result, all, pmcd_sort(all, m * n),
		      Z_95 * square_root(m * n * (m + n + 1) / 12.0));
}

/* The sign test, on the medians of pairs of stretches. */
static void compare_medians(struct pmcd_difference *result, struct list first, struct list second,
			    size_t stretches, double z, double *scratch)
{
	double a[MEDIAN_STRETCHES], b[MEDIAN_STRETCHES];

	find_medians(a, stretches, first, scratch);
	find_medians(b, stretches, second, scratch);
	for (size_t i = 0; i < stretches; i++)
		b[i] -= a[i];
	stretches = pmcd_sort(b, stretches);
	judge_by_rank(result, b, stretches, z * square_root(stretches / 4.0));
}

/* Student's test, on the means of pairs of stretches. It changes @result only if they differ. */
static void compare_means(struct pmcd_difference *result, struct list first, struct list second,
			  size_t stretches, double least, double most, double margin)
{
	double differences[MEAN_STRETCHES], mean;
	struct pmcd_series series = { .samples = differences };
	struct pmcd_difference found;

	for (size_t i = 0; i < stretches; i++) {
		struct list a = stretch_of(first, i, stretches);
		struct list b = stretch_of(second, i, stretches);

		differences[i] = mean_within(b.samples, b.count, least, most) -
				 mean_within(a.samples, a.count, least, most);
	}
	series.nr_samples = pmcd_sort(differences, stretches);
	if (series.nr_samples < FEWEST_FOR_MEANS / 2)
		return;
	mean = pmcd_mean(&series);
	found = (struct pmcd_difference){
		mean, mean, .statistic = isinf(most) ? PMCD_OF_MEAN : PMCD_OF_TAIL
	};
	/* The factor is the first term by which Student's quantile exceeds the normal one. */
	pmcd_widen(&found, margin + pmcd_error_of_mean(&series) * Z_99 *
				    (1 + (Z_99 * Z_99 + 1) / (4 * (series.nr_samples - 1))));
	if (found.verdict != PMCD_NO_DIFFERENCE_SEEN)
		*result = found;
}

/* A median that differs by less than the @margin must not keep the mean from being tested. */
static void compare_in_turns(struct pmcd_difference *result, struct list first, struct list second,
			     double margin, double *scratch)
{
	size_t count = first.count < second.count ? first.count : second.count;
	size_t stretches = clamp(count, 0, MEAN_STRETCHES), last;

	compare_medians(result, first, second, clamp(count, 0, MEDIAN_STRETCHES),
			count < FEWEST_FOR_MEANS ? Z_95 : Z_99, scratch);
	pmcd_widen(result, margin);
	if (count < FEWEST_FOR_MEANS || result->verdict != PMCD_NO_DIFFERENCE_SEEN)
		return;
	compare_means(result, first, second, stretches, -INFINITY, INFINITY, margin);
	if (result->verdict != PMCD_NO_DIFFERENCE_SEEN)
		return;

	memcpy(scratch, first.samples, first.count * sizeof(*scratch));
	memcpy(scratch + first.count, second.samples, second.count * sizeof(*scratch));
	last = pmcd_sort(scratch, first.count + second.count) - 1;
	compare_means(result, first, second, stretches, scratch[(size_t)(TAIL_FROM * last)],
		      scratch[(size_t)(TAIL_TO * last)], margin);
}

/* @margin is an uncertainty that the samples do not show. It is for those taken in turns. */
int pmcd_compare_beyond(struct pmcd_difference *difference, const double *first, size_t nr_first,
			const double *second, size_t nr_second, unsigned int flags, double margin)
{
	struct list one = { first, nr_first }, other = { second, nr_second };
	double *scratch;

	*difference = (struct pmcd_difference){ NAN, NAN, PMCD_TOO_FEW_SAMPLES };
	if (flags & ~PMCD_IN_TURNS)
		return pmcd_fail(EINVAL, "the flags have unknown bits: give 0 or PMCD_IN_TURNS");
	if (!nr_first || !nr_second)
		return 0;
	scratch = calloc(nr_first + nr_second, sizeof(*scratch));
	if (!scratch)
		return fail_to_sort();
	if (flags)
		compare_in_turns(difference, one, other, margin, scratch);
	else
		compare_apart(difference, one, other, scratch);
	free(scratch);
	return 0;
}

int pmcd_compare(struct pmcd_difference *difference, const double *first, size_t nr_first,
		 const double *second, size_t nr_second, unsigned int flags)
{
	return pmcd_compare_beyond(difference, first, nr_first, second, nr_second, flags, 0);
}
