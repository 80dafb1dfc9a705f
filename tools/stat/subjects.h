/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_STAT_SUBJECTS_H
#define PMCD_TOOLS_STAT_SUBJECTS_H

#include "base/tasks.h"
#include "lib/base/extras.h"
#include "stat/request.h"

/**
 * struct subject - what one line of the report is about
 * @label: such as "CPU0", "S0" or "bash-123", or NULL
 * @cpu: with -A that CPU, and otherwise PMCD_ALL_CPUS
 * @nr_cpus: how many a core, a die, a socket or a node has; and otherwise 0
 * @thread: with --per-thread that thread, and otherwise NULL
 * @cgroup: the control group as it was typed, or NULL
 */
struct subject {
	char *label;
	int cpu;
	unsigned int nr_cpus;
	const struct task *thread;
	const char *cgroup;
};

/* What one set counts. */
struct target {
	struct pmcd_options options;
	struct pmcd_extras extras;
};

/* One read of a target's set, for @subject. With @is_known, the later threads' line omits it. */
struct source {
	size_t target;
	int cpu;
	size_t subject;
	bool is_known;
};

/**
 * struct subjects - what is counted, and how that makes up the lines of the report
 * @named: the tasks after -p or -t
 * @tasks: those whose end is the run's
 * @all: the lines
 * @count: the length of @all
 * @has_later_threads: whether the last line is for the threads that have no line of their own
 * @targets: what the sets count
 * @nr_targets: the length of @targets
 * @sources: what is read of them
 * @nr_sources: the length of @sources
 * @cgroups: the names after -G, in their order
 * @nr_cgroups: the length of @cgroups
 */
struct subjects {
	struct tasks named;
	struct tasks tasks;
	struct subject *all;
	size_t count;
	bool has_later_threads;
	struct target *targets;
	size_t nr_targets;
	struct source *sources;
	size_t nr_sources;
	const char **cgroups;
	size_t nr_cgroups;
};

void find_subjects(struct subjects *subjects, const struct request *request);

#endif
