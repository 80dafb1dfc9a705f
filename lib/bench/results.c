// SPDX-License-Identifier: MIT
/* The memory of a benchmark's results. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/cgroup.h"
#include "lib/base/error.h"
#include "lib/base/read_line.h"
#include "lib/bench/results.h"

int pmcd_fail_for_samples(void)
{
	return pmcd_fail(ENOMEM, "there is no memory for the samples: ask for fewer");
}

/* In bytes, without swapping. */
static uint64_t available_memory(void)
{
	uint64_t least = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), limit;
	struct pmcd_cgroup_walk walk = { };
	char text[128];

	if (pmcd_read_line("/proc/meminfo", "MemAvailable:", text, sizeof(text)))
		least = strtoull(text, NULL, 10) * 1024;
	while (pmcd_next_cgroup_setting(&walk, "memory.max", text, sizeof(text))) {
		/* Without a limit, the file has a word. */
		limit = strtoull(text, NULL, 10);
		if (limit && limit < least)
			least = limit;
	}
	return least;
}

/* The kernel would grant it all, and kill the program half way through. */
static int check_memory(size_t samples, unsigned int nr_cases, unsigned int nr_events)
{
	/* Beside the counts and their flags, one case's are copied, and sorted in another copy. */
	double needed = samples * ((double)nr_cases * nr_events *
				   (sizeof(uint64_t) + sizeof(uint32_t)) + 2 * sizeof(uint64_t));
	uint64_t available = available_memory();

	if (needed <= available)
		return 0;
	return pmcd_fail(ENOMEM, "the samples need %.0f MB of memory, and only %.0f MB is "
			 "available: ask for fewer",
			 needed / 1e6, available / 1e6);
}

static void add_event(const char *name, const char *label, void *context)
{
	struct pmcd_results *results = context;

	results->names[results->nr_events] = strdup(name);
	results->labels[results->nr_events++] = strdup(label);
}

/* Makes room for @samples of each case and event. The caller frees *@made, even on failure. */
int pmcd_results_alloc(struct pmcd_results **made, const struct pmcd_bench_case *cases,
		       unsigned int nr_cases, const char *events, size_t samples)
{
	struct pmcd_bench_stats *stats;
	struct pmcd_results *results;
	char number[32];
	size_t size;
	int err;

	if (__builtin_mul_overflow(nr_cases, PMCD_MAX_EVENTS * sizeof(*stats), &size))
		return pmcd_fail_for_samples();
	results = calloc(1, sizeof(*results) + size);
	if (!results)
		return pmcd_fail_for_samples();
	*made = results;
	err = pmcd_split_events(events, add_event, results) ?:
	      check_memory(samples, nr_cases, results->nr_events);
	if (err)
		return err;
	results->nr_cases = nr_cases;

	stats = results->stats;
	for (unsigned int i = 0; i < nr_cases; i++) {
		snprintf(number, sizeof(number), "case %u", i + 1);
		for (unsigned int event = 0; event < results->nr_events; event++, stats++) {
			stats->name = strdup(cases[i].name ?: number);
			stats->event = results->labels[event];
			stats->bytes = cases[i].bytes;
			stats->counts = calloc(samples, sizeof(*stats->counts));
			stats->flags = calloc(samples, sizeof(*stats->flags));
			if (!results->names[event] || !stats->event || !stats->name ||
			    !stats->counts || !stats->flags)
				return pmcd_fail_for_samples();
		}
	}
	return 0;
}

const struct pmcd_bench_stats *pmcd_bench_get(const struct pmcd_results *results,
					      unsigned int case_index, unsigned int event_index)
{
	if (!results || case_index >= results->nr_cases || event_index >= results->nr_events)
		return NULL;
	return &results->stats[case_index * results->nr_events + event_index];
}

void pmcd_bench_free(struct pmcd_results *results)
{
	for (unsigned int i = 0; results && i < results->nr_cases * results->nr_events; i++) {
		free((void *)results->stats[i].name);
		free((void *)results->stats[i].counts);
		free((void *)results->stats[i].flags);
	}
	for (unsigned int i = 0; results && i < results->nr_events; i++) {
		free(results->names[i]);
		free(results->labels[i]);
	}
	free(results);
}
