/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_STAT_RUNS_H
#define PMCD_TOOLS_STAT_RUNS_H

#include "stat/command.h"

/**
 * struct job - all of one call of stat
 * @request: what it is to do
 * @sets: what counts
 * @plan: the events
 * @runner: what runs the commands
 * @results: one for each command
 * @nr_commands: the length of @results, which is 1 even with no command
 * @totals: the latest reading of @sets
 * @read_at: the time of that reading
 */
struct job {
	struct request request;
	struct sets sets;
	struct pmcd_plan plan;
	struct runner runner;
	struct results *results;
	size_t nr_commands;
	uint64_t *totals;
	uint64_t read_at;
};

void count_runs(struct job *job);
void count_intervals(struct job *job, void (*report)(struct job *job));

#endif
