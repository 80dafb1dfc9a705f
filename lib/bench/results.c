// SPDX-License-Identifier: MIT
/* The memory of a benchmark's results. */
#include <stdarg.h>

#include "lib/bench/bench.h"

int pmcd_fail_for_samples(void)
{
	return pmcd_fail(ENOMEM, "there is no memory for the samples: ask for fewer");
}

/* The bytes that this process can allocate without swapping or reaching a cgroup's limit. */
static uint64_t available_memory(void)
{
	uint64_t least = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), limit;
	struct pmcd_cgroup_walk walk = { };
	char text[128];

	if (pmcd_read_line("/proc/meminfo", "MemAvailable:", text, sizeof(text)))
		least = strtoull(text, NULL, 10) * 1024;
	while (pmcd_next_cgroup_setting(&walk, "memory.max", text, sizeof(text))) {
		/* Without a limit the file says "max", which parses as 0. */
		limit = strtoull(text, NULL, 10);
		if (limit && limit < least)
			least = limit;
	}
	return least;
}

/* calloc() would succeed for far too much, and the kernel would kill the program in mid-run. */
static int check_memory(const struct pmcd_results *results, size_t samples)
{
	/*
	 * Each sample has a count, a figure and flags. Comparing two rows takes a copy of the
	 * figures of both, and qsort() another.
	 */
	double each = sizeof(uint64_t) + sizeof(double) + sizeof(uint32_t);
	double needed = samples * (each * results->nr_rows * results->plan.nr_columns +
				   4 * sizeof(double));
	uint64_t available = available_memory();

	if (needed <= available)
		return 0;
	return pmcd_fail(ENOMEM, "the samples need %.0f MB of memory, and only %.0f MB is "
			 "available: ask for fewer",
			 needed / 1e6, available / 1e6);
}

/* Call this once the rows and the events are known. Each row and chain may need a baseline. */
int pmcd_alloc_results(struct pmcd_bench_run *run)
{
	struct pmcd_results *results = run->results;
	int err = check_memory(results, run->options.samples ?: DEFAULT_SAMPLES);
	size_t most_jobs = 2 * ((size_t)results->nr_rows + NR_CHAINS);
	struct pmcd_job *jobs = err ? NULL : realloc(results->jobs, most_jobs * sizeof(*jobs));

	if (!jobs)
		return err ?: pmcd_fail_for_samples();
	results->jobs = jobs;
	results->stats = calloc(results->nr_rows + 1,
				results->plan.nr_columns * sizeof(*results->stats));
	run->order = calloc(most_jobs, sizeof(*run->order));
	return results->stats && run->order ? 0 : pmcd_fail_for_samples();
}

/* Gives the job room for its samples of the current pass. */
int pmcd_alloc_samples(struct pmcd_bench_run *run, struct pmcd_job *job)
{
	void **block = pmcd_append(run->results->blocks, run->results->nr_blocks);

	if (block)
		*block = calloc(job->wanted,
				run->pass->count * sizeof(*job->counts) + sizeof(*job->flags));
	if (!block || !*block)
		return pmcd_fail_for_samples();
	job->counts = *block;
	job->flags = (uint32_t *)(job->counts + (size_t)job->wanted * run->pass->count);
	job->nr_samples = 0;
	job->spent = 0;
	return 0;
}

/* Returns the warning, which lasts as long as @results. */
const char *pmcd_bench_warn(struct pmcd_results *results, const char *format, ...)
{
	va_list arguments;
	char text[1024];

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	return pmcd_add_text(&results->report.warnings, text) ?: "memory ran out";
}

const struct pmcd_bench_stats *pmcd_bench_get(const struct pmcd_results *results,
					      unsigned int case_index, unsigned int event_index)
{
	if (!results || case_index >= results->nr_rows)
		return NULL;
	for_each_shown(column, &results->plan)
		if (!event_index--)
			return pmcd_stats_of(results, case_index, column);
	return NULL;
}

const char *pmcd_bench_warning(const struct pmcd_results *results, unsigned int index)
{
	return results && index < results->report.warnings.count ?
	       results->report.warnings.all[index] : NULL;
}

void pmcd_bench_free(struct pmcd_results *results)
{
	if (!results)
		return;
	for_each_in(block, results->blocks, results->nr_blocks)
		free(*block);
	pmcd_free_report(&results->report);
	pmcd_plan_free(&results->plan);
	free(results->blocks);
	free(results->jobs);
	free(results->stats);
	free(results);
}
