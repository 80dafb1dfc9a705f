/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_CORE_CPU_H
#define PMCD_CORE_CPU_H

#include <linux/hrtimer.h>
#include <linux/list.h>
#include <linux/percpu.h>
#include <uapi/pmcdirect.h>

/**
 * struct pmcd_subscriber - someone who keeps a copy of what a CPU's counters last read
 * @notify: Bring that copy up to date. It runs on that CPU, with interrupts off. @disturbed
 *	says that counters were moved, reloaded or lost, and have not merely advanced.
 * @node: in the CPU's list. The subscriber adds and removes it in that same context.
 */
struct pmcd_subscriber {
	void (*notify)(struct pmcd_subscriber *subscriber, bool disturbed);
	struct list_head node;
};

/**
 * struct pmcd_cpu - the counters of one CPU, and what depends on them
 * @task_is_counted: whether a set counts the running task
 * @open_access: the PMCD_ACCESS_* that every task has
 * @task_access: those that the running task has through its sets
 * @access: both together, as the backend was last told
 * @subscribers: see struct pmcd_subscriber
 * @counters: the counters in use; changed under pmcd_mutex as well
 * @wrap_ns: the least time in which one of them can wrap, or 0 if none needs @timer
 * @nr_watchers: how many clients count whatever runs here, and so always need @timer
 * @timer: updates the counters before they can wrap twice
 * @exclusive: whether an exclusive set has all counters; under pmcd_mutex
 *
 * Whoever changes one of the first three fields, @wrap_ns or @nr_watchers then calls
 * pmcd_cpu_apply().
 */
struct pmcd_cpu {
	bool task_is_counted;
	unsigned int open_access;
	unsigned int task_access;
	unsigned int access;
	struct list_head subscribers;
	struct list_head counters;
	u64 wrap_ns;
	unsigned int nr_watchers;
	struct hrtimer timer;
	bool exclusive;
};

DECLARE_PER_CPU(struct pmcd_cpu, pmcd_cpus);

void pmcd_cpu_notify(void);
int pmcd_cpu_refuse_if_taken(int cpu, struct pmcd_refusal *why);
void pmcd_cpu_apply(void);
unsigned int pmcd_cpu_access(void);
void pmcd_cpu_apply_at_switch(bool counted);
void pmcd_cpu_init(void);

#endif
