/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_RECORD_REQUEST_H
#define PMCD_TOOLS_RECORD_REQUEST_H

#include <stdbool.h>
#include <stdint.h>

#define STATUS_USAGE	129
#define STATUS_FAILED	255

/**
 * struct request - what the options ask for
 * @events: the list, or NULL
 * @period: how many events there are for each sample, or 0
 * @frequency: else how many samples there are in a second, or 0
 * @stack_size: how much of the stack each sample has; 0 without -g
 * @processes: those to attach to, or NULL
 * @is_of_machine: whether all CPUs are sampled
 * @has_lines: whether source lines are wanted
 * @nr_shown: how many functions the table has
 * @output: the file for the JSON, or NULL
 * @folded: the file for the folded stacks, or NULL
 * @command: its words; there may be none
 */
struct request {
	char *events;
	unsigned int period;
	unsigned int frequency;
	unsigned int stack_size;
	char *processes;
	bool is_of_machine;
	bool has_lines;
	unsigned int nr_shown;
	const char *output;
	const char *folded;
	char **command;
};

#endif
