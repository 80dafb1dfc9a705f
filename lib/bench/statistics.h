/* SPDX-License-Identifier: MIT */
#ifndef PMCD_BENCH_STATISTICS_H
#define PMCD_BENCH_STATISTICS_H

#include <pmcdirect_bench.h>

int pmcd_summarize(struct pmcd_bench_stats *stats);

#endif
