/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_STAT_RUNS_H
#define PMCD_TOOLS_STAT_RUNS_H

#include "base/child.h"
#include "stat/control.h"
#include "stat/meter.h"

/**
 * struct job - all of one call of stat
 * @request: what it is to do
 * @sets: what counts
 * @plan: the events
 * @runner: what runs the commands
 * @control: what turns counting on and off
 * @meter: what has been counted of the run in progress
 * @input_start: where standard input stood, or -1 if it cannot be rewound
 * @results: one for each command
 * @nr_commands: the length of @results, which is 1 even with no command
 */
struct job {
	struct request request;
	struct sets sets;
	struct pmcd_plan plan;
	struct runner runner;
	struct control control;
	struct meter meter;
	off_t input_start;
	struct results *results;
	size_t nr_commands;
};

void count_runs(struct job *job);
void count_intervals(struct job *job, void (*report)(struct job *job));

#endif
