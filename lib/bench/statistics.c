// SPDX-License-Identifier: MIT
/* Chooses the samples to keep, and works out the figures from them. */
#include <errno.h>
#include <stdlib.h>

#include "lib/bench/results.h"
#include "lib/bench/statistics.h"

/* Samples with a switch are dropped if this many have none, or a quarter of the valid ones. */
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
		stats->minimum = kept[0];
		stats->median = kept[last / 2];
		stats->maximum = kept[last];
		stats->mean = sum / stats->nr_kept;
		stats->spread = kept[last - last / 4] - kept[last / 4];
	}
	free(kept);
	/* pmcd_error() still has the reason for the last invalid sample. */
	return stats->nr_kept ? 0 : -EIO;
}
