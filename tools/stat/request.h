/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_STAT_REQUEST_H
#define PMCD_TOOLS_STAT_REQUEST_H

#include <stdbool.h>
#include <stdint.h>

/* These exit statuses are the same as perf's. */
#define STATUS_USAGE	129
#define STATUS_FAILED	255

#define SECOND		1000000000ULL

/**
 * struct request - what the options of stat ask for. Times are in nanoseconds, and 0 for none.
 * @operands: the words of the command, of which there may be none; with @versus, command lines
 * @events: as typed, or NULL
 * @metrics: likewise
 * @detail: how often -d was given
 * @runs: how often each event is counted
 * @split: whether --split was given
 * @versus: whether commands are compared
 * @cpus: the CPUs to count whole, or NULL
 * @per_cpu: whether each of those has lines of its own
 * @tasks: the processes or threads to attach to, as typed; or NULL
 * @of_threads: whether @tasks are threads
 * @per_thread: whether each thread has lines of its own
 * @delay: from the start until counting begins
 * @timeout: from the start until it ends
 * @interval: between two reports
 * @nr_intervals: after how many of those it ends, or 0 for never
 * @separator: that of -x, or NULL
 * @json: whether the report is JSON
 * @output: its file, or NULL
 * @append: whether the file's contents stay
 */
struct request {
	char **operands;
	char *events;
	char *metrics;
	unsigned int detail;
	unsigned int runs;
	bool split;
	bool versus;
	const char *cpus;
	bool per_cpu;
	char *tasks;
	bool of_threads;
	bool per_thread;
	uint64_t delay;
	uint64_t timeout;
	uint64_t interval;
	unsigned int nr_intervals;
	const char *separator;
	bool json;
	const char *output;
	bool append;
};

void read_request(struct request *request, int argc, char **argv);
void explain_perfs_option(const char *word, int letter);
const char *online_cpus(void);

static inline bool has_default_events(const struct request *request)
{
	return !request->events && !request->metrics;
}

#endif
