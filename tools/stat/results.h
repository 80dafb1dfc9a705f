/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_STAT_RESULTS_H
#define PMCD_TOOLS_STAT_RESULTS_H

#include "lib/results/statistics.h"
#include "stat/plan.h"

enum time_kind { ELAPSED, USER, SYSTEM, NR_TIMES };

/**
 * struct results - what has been counted of one command
 * @sets: what counted it
 * @common: with several passes, the event that each of them has
 * @command: its words; there may be none
 * @nr_runs: how often every pass has been run. An interval is one run.
 * @report: a row for each subject, with a sample for each run
 * @rows: those rows, by the number of their subject
 * @times: a sample for each pass of each run
 * @at: for an interval, the nanoseconds from the start to its end; or 0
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
	char **command;
	unsigned int nr_runs;
	struct pmcd_report report;
	struct pmcd_row **rows;
	struct pmcd_series times[NR_TIMES];
	uint64_t at;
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
bool has_own_times(const struct results *results);

#endif
