/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_STAT_RESULTS_H
#define PMCD_TOOLS_STAT_RESULTS_H

#include "lib/results/statistics.h"
#include "stat/plan.h"

/* What a run takes, beside its events: three times in nanoseconds, and memory in bytes. */
enum cost { ELAPSED, USER, SYSTEM, PEAK_MEMORY, NR_COSTS };

/**
 * struct results - what has been counted of one command
 * @sets: what counted it
 * @common: with several passes, the event that each of them has
 * @nr_named: how many of the first events were named with -e
 * @line: with --versus, the command as it was typed
 * @command: its words; there may be none
 * @nr_runs: how often every pass has been run. An interval is one run.
 * @report: a row for each subject, with a sample for each run
 * @rows: those rows, by the number of their subject
 * @costs: a sample for each time that the command has run
 * @turns: for each pass of each subject, the times of all runs together
 * @at: for an interval, the nanoseconds from the start to its end; or 0
 * @rough_ns: in a shorter run, the counts of the whole machine are rough
 * @fault: why the counts are of no use, or NULL
 * @properties: those of every run's sets together
 * @status: the command's last
 * @has_ended: whether the command has ended by the end of this interval
 * @was_stopped: whether its time ran out in any run
 * @nr_failed: in how many of the runs a pass ended with another status than 0
 */
struct results {
	const struct sets *sets;
	unsigned int common;
	unsigned int nr_named;
	const char *line;
	char **command;
	unsigned int nr_runs;
	struct pmcd_report report;
	struct pmcd_row **rows;
	struct pmcd_series costs[NR_COSTS];
	struct pmcd_times *turns;
	uint64_t at;
	uint64_t rough_ns;
	const char *fault;
	unsigned int properties;
	int status;
	bool has_ended;
	bool was_stopped;
	unsigned int nr_failed;
};

/* A metric as it stands beside a count, with perf's number of decimal @places. */
struct ratio {
	const char *name;
	struct pmcd_figure figure;
	int places;
};

void prepare_results(struct results *results);
void store_sample(struct pmcd_series *series, size_t index, double sample);
void store_cost(struct results *results, unsigned int run, enum cost cost, double amount);
void store_usage(struct results *results, unsigned int run, const struct rusage *usage);
void store_times(struct results *results, size_t subject, const struct pmcd_pass *pass,
		 unsigned int run, struct pmcd_times times);
void finish_results(struct results *results);

static inline const struct pmcd_series *series_of(const struct results *results, size_t subject,
						  unsigned int column)
{
	return pmcd_series_of(results->rows[subject], column);
}

double error_percent_of(const struct pmcd_series *series);
struct pmcd_difference difference_of(const struct pmcd_series *first,
				     const struct pmcd_series *second);
double common_count(const struct results *results, const struct pmcd_pass *pass);
double unlikeness_of(const struct results *results);
bool find_ratio(const struct results *results, size_t subject, unsigned int event,
		unsigned int index, struct ratio *ratio);
bool is_task_clock(const struct pmcd_column *column);
double counted_percent(const struct results *results, size_t subject, unsigned int event);
bool is_rough(const struct results *results, unsigned int event);
bool may_judge(const struct results *results, const struct results *baseline, unsigned int event);
bool has_estimates(const struct results *results);
bool is_for(const struct results *results, size_t subject, unsigned int event);

/* Whether perf may share out the counter that it needs. */
static inline bool takes_turns(const struct pmcd_column *column)
{
	return pmcd_needs_counter(column) && column->parsed.type != PMCD_TYPE_CLOCK;
}

static inline unsigned int runs_per_count(const struct results *results)
{
	return results->sets->takes_turns ? 1 : results->report.plan->nr_passes;
}

#define for_each_subject(subject, results) \
	for (size_t subject = 0; subject < (results)->sets->subjects.count; subject++)

#endif
