/* SPDX-License-Identifier: MIT */
/* What the files of the benchmark share. */
#ifndef PMCD_BENCH_BENCH_H
#define PMCD_BENCH_BENCH_H

#include <pmcdirect_bench.h>

#include "lib/results/model.h"

#define DEFAULT_SAMPLES		1001

/* In the list of a pass's jobs, the rows come first, then these two chains, and then baselines. */
enum { SHORT_CHAIN, LONG_CHAIN, NR_CHAINS };

/**
 * struct pmcd_job - a function that takes turns at being sampled
 * @function: the function to count
 * @setup: is called before it, unless it is NULL
 * @argument: the argument of both
 * @bare: the function whose count is the overhead
 * @row: the case's row in the report, or NULL for a job that measures the overhead
 * @repeats: how many times one call does what is measured
 * @first: the index of the row that it is compared with
 * @batch: in this pass, how many calls a sample has
 * @is_split: whether each of those has its own setup, and so is counted by itself
 * @baseline: the job that samples @bare in the same way
 * @wanted: how many samples it takes at most, and has room for
 * @nr_samples: how many it has taken
 * @spent: the nanoseconds that those took
 * @faults: the page faults for each call, in the last sample of its warm-up
 * @counts: @wanted counts for each event of the pass, one event after the other
 * @flags: those of each sample
 */
struct pmcd_job {
	void (*function)(void *argument);
	void (*setup)(void *argument);
	void *argument;
	void (*bare)(void *argument);
	struct pmcd_row *row;
	unsigned int repeats;
	unsigned int first;
	unsigned int batch;
	bool is_split;
	const struct pmcd_job *baseline;
	unsigned int wanted;
	unsigned int nr_samples;
	uint64_t spent;
	double faults;
	uint64_t *counts;
	uint32_t *flags;
};

/**
 * struct pmcd_results - the samples and figures of a benchmark
 * @plan: the events
 * @report: a row for each case, or in a sweep for each case and value
 * @nr_rows: how many that makes
 * @nr_values: in a sweep, how many rows each case has; or 0
 * @has_own_metrics: whether the user has asked for some
 * @jobs: one for each row, with room for those that measure the overhead
 * @stats: what the program sees of each row and column; see pmcd_stats_of()
 * @blocks: the memory of the jobs' samples
 * @nr_blocks: the length of @blocks
 */
struct pmcd_results {
	struct pmcd_plan plan;
	struct pmcd_report report;
	unsigned int nr_rows;
	unsigned int nr_values;
	bool has_own_metrics;
	struct pmcd_job *jobs;
	struct pmcd_bench_stats *stats;
	void **blocks;
	size_t nr_blocks;
};

/**
 * struct pmcd_surroundings - what the CPUs did during a benchmark
 * @cpus: for each, its ticks, and how often the benchmark was found there; or NULL
 * @nr_cpus: the length of @cpus
 * @visits: the sum of all CPUs' visits
 */
struct pmcd_surroundings {
	struct pmcd_cpu_use {
		int64_t busy;
		int64_t all;
		uint64_t visits;
	} *cpus;
	unsigned int nr_cpus;
	uint64_t visits;
};

/**
 * struct pmcd_bench_run - a benchmark under way
 * @options: as given, with zeros for the defaults
 * @results: what the passes have measured so far
 * @surroundings: records the CPUs on which the thread runs
 * @pass: the current pass
 * @set: counts its events
 * @is_of_machine: whether it has events of the whole machine. It then takes no overhead off.
 * @doubt: why its counts may lack or include the work of other threads, or NULL
 * @nr_jobs: how many of the results' jobs take part in it
 * @order: their indexes, in the order of the latest round
 * @progress_at: when to show progress next, or 0 for never
 * @progress_shown: whether there is a line to be wiped
 */
struct pmcd_bench_run {
	struct pmcd_bench_options options;
	struct pmcd_results *results;
	struct pmcd_surroundings surroundings;
	const struct pmcd_pass *pass;
	struct pmcd *set;
	bool is_of_machine;
	const char *doubt;
	unsigned int nr_jobs;
	unsigned int *order;
	uint64_t progress_at;
	bool progress_shown;
};

/* The CPU time of the other threads lies between the first two. */
struct pmcd_others {
	int64_t least;
	int64_t most;
	long childrens_faults;
};

static inline struct pmcd_bench_stats *pmcd_stats_of(const struct pmcd_results *results,
						     unsigned int row, unsigned int column)
{
	return &results->stats[(size_t)row * results->plan.nr_columns + column];
}

static inline bool pmcd_is_compared(const struct pmcd_results *results, unsigned int row)
{
	return results->jobs[row].first != row;
}

#define for_each_case(row, results)	for (unsigned int row = 0; row < (results)->nr_rows; row++)

/* request.c */
int pmcd_read_bench_options(struct pmcd_bench_options *options,
			    const struct pmcd_bench_options *given);
int pmcd_add_cases(struct pmcd_bench_run *run, const struct pmcd_bench_case *cases,
		   unsigned int nr_cases);
int pmcd_add_sequences(struct pmcd_bench_run *run,
		       const struct pmcd_bench_sequence * const *sequences,
		       unsigned int nr_sequences);
int pmcd_plan_bench(struct pmcd_bench_run *run);

/* results.c */
int pmcd_fail_for_samples(void);
int pmcd_alloc_results(struct pmcd_bench_run *run);
int pmcd_alloc_samples(struct pmcd_bench_run *run, struct pmcd_job *job);
__attribute__((format(printf, 2, 3)))
const char *pmcd_bench_warn(struct pmcd_results *results, const char *format, ...);

/* sample.c */
__attribute__((visibility("hidden"))) void pmcd_bench__nothing(void *argument);
void pmcd_short_chain(void *start);
void pmcd_long_chain(void *start);
unsigned int pmcd_take_sample(const struct pmcd_bench_run *run, const struct pmcd_job *job,
			      uint64_t *counts);

/* turns.c */
void pmcd_begin_progress(struct pmcd_bench_run *run);
void pmcd_end_progress(struct pmcd_bench_run *run);
void pmcd_warm_up(struct pmcd_bench_run *run);
int pmcd_sample_in_turns(struct pmcd_bench_run *run);

/* threads.c */
struct pmcd_others pmcd_note_others(void);
bool pmcd_others_have_run(struct pmcd_others since);
bool pmcd_count_other_threads(struct pmcd_bench_run *run);

/* figures.c */
int pmcd_work_out_figures(struct pmcd_bench_run *run);

/* surroundings.c */
void pmcd_watch_surroundings(struct pmcd_surroundings *surroundings);
void pmcd_note_cpu(struct pmcd_surroundings *surroundings);
void pmcd_warn_of_surroundings(struct pmcd_surroundings *surroundings,
			       struct pmcd_results *results);

/* table.c */
bool pmcd_print_bench_tables(FILE *to, const struct pmcd_results *results);

/* files.c */
int pmcd_begin_bench_output(void);
void pmcd_save_bench_output(const struct pmcd_results *results);

#endif
