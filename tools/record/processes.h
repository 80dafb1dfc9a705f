/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_RECORD_PROCESSES_H
#define PMCD_TOOLS_RECORD_PROCESSES_H

#include <linux/perf_event.h>

#include "record/objects.h"

/* The newest of the @mappings comes last. @nr_threads is 0 if it was running before we were. */
struct process {
	int pid;
	unsigned int nr_threads;
	bool has_executed;
	struct mapping *mappings;
	size_t nr_mappings;
};

struct process *find_process(int pid);
void read_running_process(int pid);
bool follow_processes(const struct perf_event_header *record);
const struct mapping *mapping_at(const struct process *process, uint64_t address);

#endif
