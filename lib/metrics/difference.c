// SPDX-License-Identifier: MIT
/*
 * A confidence interval for the difference between two lists of samples. Neighbouring samples
 * share whatever disturbed the machine, so each list is cut into stretches, and only their
 * medians count as independent. The tests go by rank, as counts have long tails.
 */
#include <errno.h>
#include <math.h>
#include <pmcdirect_metrics.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/base.h"
#include "lib/base/numbers.h"

#define MOST_STRETCHES	20
/* A normal distribution has 95% of its weight within this many deviations. */
#define Z_95		1.96

static int by_value(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static size_t at_most(size_t count, size_t limit)
{
	return count < limit ? count : limit;
}

/* Removes the NaNs, which stand for dropped samples. Returns how many values are left. */
static size_t close_gaps(double *values, size_t count)
{
	size_t left = 0;

	for (size_t i = 0; i < count; i++)
		if (!isnan(values[i]))
			values[left++] = values[i];
	return left;
}

/* The median is NaN if a stretch's samples were all dropped. Returns false without memory. */
static bool find_medians(double *medians, size_t stretches, const double *samples, size_t count)
{
	double *copy = calloc(count, sizeof(*copy));

	for (uint64_t i = 0; copy && i < stretches; i++) {
		size_t start = i * count / stretches, length = (i + 1) * count / stretches - start;

		memcpy(copy, samples + start, length * sizeof(*copy));
		length = close_gaps(copy, length);
		qsort(copy, length, sizeof(*copy), by_value);
		medians[i] = length ? (copy[(length - 1) / 2] + copy[length / 2]) / 2 : NAN;
	}
	free(copy);
	return copy;
}

/*
 * If the two lists did not differ, the number of negative @differences would have a mean of half of
 * them, and that @variance. So the interval runs between the sorted differences whose ranks lie
 * Z_95 deviations below and above the middle. Too few differences give no verdict.
 */
static void judge(struct pmcd_difference *result, double *differences, size_t count,
		  double variance)
{
	qsort(differences, count, sizeof(*differences), by_value);
	for (size_t rank = 0; rank < count / 2; rank++) {
		double distance = count / 2.0 - rank - 0.5;

		if (distance * distance < Z_95 * Z_95 * variance)
			break;
		result->low = differences[rank];
		result->high = differences[count - 1 - rank];
		result->verdict = result->low > 0 ? PMCD_MORE :
				  result->high < 0 ? PMCD_LESS : PMCD_NO_DIFFERENCE_SEEN;
	}
}

int pmcd_compare(struct pmcd_difference *difference, const double *first, size_t nr_first,
		 const double *second, size_t nr_second, unsigned int flags)
{
	double a[MOST_STRETCHES], b[MOST_STRETCHES], all[MOST_STRETCHES * MOST_STRETCHES];
	size_t m = at_most(nr_first, MOST_STRETCHES), n = at_most(nr_second, MOST_STRETCHES);

	*difference = (struct pmcd_difference){ NAN, NAN, PMCD_TOO_FEW_SAMPLES };
	if (flags & ~PMCD_IN_TURNS)
		return pmcd_fail(EINVAL, "the flags have unknown bits: give 0 or PMCD_IN_TURNS");
	if (!m || !n)
		return 0;
	if (flags) {
		m = at_most(m, n);
		n = m;
	}
	if (!find_medians(a, m, first, nr_first) || !find_medians(b, n, second, nr_second))
		return pmcd_fail(ENOMEM, "there is no memory to sort the samples: compare fewer");

	if (flags) {
		/* The sign test, on pairs of stretches. */
		for (size_t i = 0; i < n; i++)
			all[i] = b[i] - a[i];
		n = close_gaps(all, n);
		judge(difference, all, n, n / 4.0);
	} else {
		/* Mann and Whitney's test. */
		m = close_gaps(a, m);
		n = close_gaps(b, n);
		for (size_t i = 0; i < m * n; i++)
			all[i] = b[i / m] - a[i % m];
		judge(difference, all, m * n, m * n * (m + n + 1) / 12.0);
	}
	return 0;
}

/* A value below 1 gets two significant digits, so that it does not show as zero. */
static struct pmcd_figure signed_figure(double value, const char *unit)
{
	locale_t earlier = pmcd_begin_c_locale();
	struct pmcd_figure figure;

	snprintf(figure.text, sizeof(figure.text),
		 fabs(value) < 1 || fabs(value) > 1e15 ? "%+.2g%s" : "%+.1f%s", value, unit);
	pmcd_end_c_locale(earlier);
	return figure;
}

void pmcd_describe_difference(char *text, size_t size, const struct pmcd_difference *difference,
			      double base)
{
	double scale = base ? 100 / base : 1;
	struct pmcd_figure low = signed_figure(difference->low * scale, base ? "%" : "");
	struct pmcd_figure high = signed_figure(difference->high * scale, base ? "%" : "");

	if (difference->verdict == PMCD_TOO_FEW_SAMPLES)
		snprintf(text, size, "too few samples to tell");
	else if (difference->verdict == PMCD_NO_DIFFERENCE_SEEN)
		snprintf(text, size, "no difference seen");
	else
		snprintf(text, size, "%s to %s", low.text, high.text);
}
