/* SPDX-License-Identifier: MIT */
/* How both kinds of report write a benchmark's numbers. */
#ifndef PMCD_BENCH_FIGURES_H
#define PMCD_BENCH_FIGURES_H

#include <inttypes.h>

#include "lib/base/numbers.h"
#include "lib/bench/results.h"

static inline struct pmcd_figure pmcd_whole(uint64_t number)
{
	struct pmcd_figure figure;

	snprintf(figure.text, sizeof(figure.text), "%" PRIu64, number);
	return figure;
}

/* A figure has decimal places only if each sample was a batch of calls. */
#define FIGURE_OF(stats, name) \
	((stats)->batch > 1 ? pmcd_figure((stats)->fine_##name, 3, "") : pmcd_whole((stats)->name))

/* printf() rounds an exact half to the even digit. The tiny factor makes it round up. */
static inline struct pmcd_figure pmcd_ratio(double count, double divisor, const char *none)
{
	return pmcd_figure(count / divisor * (1 + 1 / 1e15), 3, none);
}

#define for_each_metric(metric, results, pass_start, index)				\
	for (unsigned int index = 0;							\
	     (metric = pmcd_metrics_get((results)->metrics[pass_start], index)); index++)

#endif
