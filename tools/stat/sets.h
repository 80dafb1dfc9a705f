/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_STAT_SETS_H
#define PMCD_TOOLS_STAT_SETS_H

#include <pmcdirect.h>

#include "stat/request.h"
#include "stat/tasks.h"

/**
 * struct subject - what one line of the report is about
 * @label: such as "CPU0" or "bash-123", or NULL if the line is about all that is counted
 * @cpu: with -A that CPU, and otherwise PMCD_ALL_CPUS
 * @thread: with --per-thread that thread, and otherwise NULL
 */
struct subject {
	char *label;
	int cpu;
	const struct task *thread;
};

/**
 * struct sets - the sets that count one run together
 * @request: what they are to count
 * @named: the tasks after -p or -t
 * @tasks: those that have a set each. If there are none, one set counts the command or the CPUs.
 * @nr_sets: the length of @all
 * @all: the sets while they are open. That of a task which has ended may be NULL.
 * @confined: why the set has only the CPUs of our affinity mask, or NULL
 * @nr_subjects: the length of @subjects
 * @subjects: what they are read for
 */
struct sets {
	const struct request *request;
	struct tasks named;
	struct tasks tasks;
	size_t nr_sets;
	struct pmcd **all;
	char *confined;
	size_t nr_subjects;
	struct subject *subjects;
};

void prepare_sets(struct sets *sets, const struct request *request);
int try_events(void *sets, const char *events, bool check_only);
void open_sets(struct sets *sets, const char *events);
unsigned int properties_of(const struct sets *sets);
bool read_sets(const struct sets *sets, uint64_t *counts);
__attribute__((noreturn)) void fail_to_count(int result, const char *message);

#endif
