/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_TASK_RUNNING_H
#define PMCD_TASK_RUNNING_H

#include <linux/percpu.h>

#include "core/cpu.h"
#include "task/target.h"

/**
 * struct pmcd_running - the targets that are running on one CPU
 * @targets: a struct pmcd_target_cpu for each target that the running task belongs to
 * @reader: the running thread's pages, or NULL; other CPUs read the pointer
 * @counters: the &pmcd_counter.bit of every counter for which one of @targets has a count
 * @everything: stands for all tasks, and has the counts of CPU scope
 * @subscriber: brings all this up to date between two switches
 */
struct pmcd_running {
	struct hlist_head targets;
	struct pmcd_reader *reader;
	u64 counters;
	struct pmcd_target_cpu everything;
	struct pmcd_subscriber subscriber;
};

DECLARE_PER_CPU(struct pmcd_running, pmcd_running);

bool pmcd_running_accumulate(struct pmcd_running *running);
bool pmcd_accumulate_cpu_scope(void);
void pmcd_running_choose_counters(struct pmcd_running *running);

#endif
