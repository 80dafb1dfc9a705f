/* SPDX-License-Identifier: MIT */
/* All statistics. A sample that is NaN has been dropped, and every function skips it. */
#ifndef PMCD_RESULTS_STATISTICS_H
#define PMCD_RESULTS_STATISTICS_H

#include "lib/results/model.h"

/* @spread is the range of the middle half. Without samples, all but @count are NaN. */
struct pmcd_summary {
	size_t count;
	double minimum;
	double median;
	double maximum;
	double spread;
	double mean;
};

/* @error is the fraction by which the line misses the worst point. */
struct pmcd_line {
	double fixed_cost;
	double slope;
	double error;
};

size_t pmcd_sort(double *samples, size_t count);
double pmcd_median(double *samples, size_t count);
double pmcd_mean(const struct pmcd_series *series);
double pmcd_error_of_mean(const struct pmcd_series *series);
int pmcd_summarize(struct pmcd_summary *summary, const struct pmcd_series *series);
struct pmcd_line pmcd_fit_line(const struct pmcd_row *first, size_t count, unsigned int column);
int pmcd_compare_beyond(struct pmcd_difference *difference, const double *first, size_t nr_first,
			const double *second, size_t nr_second, unsigned int flags, double margin);
void pmcd_widen(struct pmcd_difference *difference, double margin);
void pmcd_limit_fall(struct pmcd_difference *difference, double base);

#endif
