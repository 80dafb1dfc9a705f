/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_STAT_REQUEST_H
#define PMCD_TOOLS_STAT_REQUEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/child.h"

/* These exit statuses are the same as perf's. */
#define STATUS_USAGE	129
#define STATUS_FAILED	255

/* What each line of the report is about, if not all that is counted. */
enum grouping { IN_ALL, BY_CPU, BY_CORE, BY_DIE, BY_SOCKET, BY_NODE, BY_THREAD };

enum form { AS_TEXT, AS_FIELDS, AS_OUR_JSON, AS_PERFS_JSON };

/* What the options of stat ask for. Times are in nanoseconds, and 0 or NULL is for none. */
struct request {
	char **operands;		/* the command's words; with @versus, command lines */

	struct event_option {
		const char *events;
		const char *filter;
	} *lists;			/* one for each -e */
	size_t nr_lists;
	char *metrics;
	unsigned int detail;		/* how often -d was given */
	uint32_t modes;			/* the PMCD_EVENT_* of --all-user or --all-kernel */
	const char *core_kind;
	bool is_one_group;
	bool has_no_events;

	const char *cpus;		/* those to count whole */
	char *cgroups;
	bool pairs_cgroups;		/* whether each cgroup is for the event in its place */
	char *processes;
	char *threads;
	bool has_every_thread;		/* of the machine, as for -a --per-thread */
	bool no_inherit;
	enum grouping grouping;

	unsigned int runs;		/* how often each event is counted */
	unsigned int warm_ups;
	bool is_endless;
	bool split;
	bool versus;
	bool no_shell;
	bool syncs;
	const char **preparations;	/* one for all commands, or one for each */
	size_t nr_preparations;
	const char *clean_up;

	uint64_t delay;			/* from the start until counting begins */
	bool starts_disabled;
	const char *control;
	uint64_t timeout;		/* from the start until it ends */
	uint64_t interval;
	unsigned int nr_intervals;

	enum form form;
	const char *separator;
	const char *output;
	int log_fd;
	bool append;
	bool is_quiet;
	bool is_verbose;
	bool groups_digits;
	bool is_unscaled;
	bool has_only_metrics;
	bool has_table;			/* of each run's time */
	bool has_summary;		/* of the intervals */
	bool hides_summary_word;
	bool clears_screen;
};

void read_request(struct request *request, int argc, char **argv);
void explain_perfs_option(const char *word, int letter);
const char *online_cpus(void);

static inline bool has_default_events(const struct request *request)
{
	return !request->nr_lists && !request->metrics && !request->has_no_events;
}

static inline bool attaches(const struct request *request)
{
	return request->processes || request->threads || request->has_every_thread;
}

/* To count its first thread alone, the sets have to attach to it before its exec. */
static inline bool is_held_back(const struct request *request)
{
	return request->no_inherit && *request->operands && !request->cpus && !attaches(request);
}

/* Whether the command's use of time and memory is that of what is counted. */
static inline bool counts_whole_command(const struct request *request)
{
	return *request->operands && !request->cpus && !attaches(request) && !request->delay &&
	       !request->interval && !request->control && !request->no_inherit;
}

#endif
