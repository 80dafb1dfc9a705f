/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_STAT_REPORT_H
#define PMCD_TOOLS_STAT_REPORT_H

#include <pmcdirect.h>
#include <stdbool.h>
#include <stdio.h>

#include "doctor/findings.h"

/* One run, or one interval. */
struct reading {
	uint64_t counts[PMCD_MAX_EVENTS];
	uint64_t nanoseconds;
};

/**
 * struct report - what was counted, and how to write it
 * @to: where
 * @separator: that of -x, or NULL
 * @json: whether it is to be JSON
 * @command: the words of the command; there may be none
 * @cpus: the CPUs if they were counted whole, or NULL
 * @set: for its names and properties
 * @readings: one for each run
 * @nr_readings: how many
 * @at: for an interval, the nanoseconds from the start to its end; or 0
 * @fault: why the counts are of no use, or NULL
 * @properties: those of every run's set together
 * @status: the command's last
 * @repeated: whether several runs were asked for
 * @nr_failed: how many of the runs ended with another status than 0
 */
struct report {
	FILE *to;
	const char *separator;
	bool json;
	char **command;
	const char *cpus;
	struct pmcd *set;
	struct reading *readings;
	unsigned int nr_readings;
	uint64_t at;
	const char *fault;
	unsigned int properties;
	int status;
	bool repeated;
	unsigned int nr_failed;
};

void print_report(const struct report *report);

#endif
