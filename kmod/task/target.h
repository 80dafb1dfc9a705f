/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A target is the tasks that some sets count: a thread, a process, or a process and its
 * descendants. A context switch adds to the target's event counts and not to each set, so
 * its cost does not grow with the number of sets. A set takes differences of those counts
 * when it is read.
 */
#ifndef PMCD_TASK_TARGET_H
#define PMCD_TASK_TARGET_H

#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/sched/signal.h>
#include <linux/workqueue.h>

#include "base/counter.h"
#include "core/lock.h"

/* How many pages of one thread a switch keeps up to date. */
#define PMCD_MAX_LIVE_PAGES	16

struct pmcd_set;

/**
 * enum pmcd_target_kind - which tasks a target has
 * @PMCD_TARGET_THREAD: one thread, until it exits or execs
 * @PMCD_TARGET_ATTACHED_THREAD: one thread, until it exits. It does not read the sets itself.
 * @PMCD_TARGET_PROCESS: all threads of a process
 * @PMCD_TARGET_FAMILY: all threads of a process, and the processes that they fork
 * @PMCD_TARGET_SIBLINGS: all threads of a process until it execs, only to give them access
 * @PMCD_TARGET_OWNER: none: it only ends when a process does
 */
enum pmcd_target_kind {
	PMCD_TARGET_THREAD,
	PMCD_TARGET_ATTACHED_THREAD,
	PMCD_TARGET_PROCESS,
	PMCD_TARGET_FAMILY,
	PMCD_TARGET_SIBLINGS,
	PMCD_TARGET_OWNER,
};

/**
 * struct pmcd_event_count - what one counter has counted for one target
 * @node: in &pmcd_target_cpu.counts
 * @counter: that counter
 * @sum: the events; other CPUs read it, and the next two
 * @gaps: changes when @sum misses events
 * @last_gap: why
 * @users: how many events of sets it serves
 * @rcu: for freeing it
 */
struct pmcd_event_count {
	struct list_head node;
	struct pmcd_counter *counter;
	atomic64_t sum;
	unsigned int gaps;
	enum pmcd_gap last_gap;
	unsigned int users;
	struct rcu_head rcu;
};

/**
 * struct pmcd_target_cpu - the part of a target on one CPU
 * @node: in the CPU's list, while @running
 * @counts: its struct pmcd_event_count for each counter; changed under pmcd_mutex as well
 * @counters: the bits of their counters
 * @target: that target
 * @running: whether one of its tasks is running here
 * @denied: whether that task may not be counted
 * @runs: grows while its tasks run here
 * @denied_runs: grows instead while they are @denied
 */
struct pmcd_target_cpu {
	struct hlist_node node;
	struct list_head counts;
	u64 counters;
	struct pmcd_target *target;
	bool running;
	bool denied;
	unsigned int runs;
	unsigned int denied_runs;
};

/**
 * struct pmcd_reader - the sets of one thread whose pages are kept up to date
 * @task: that thread
 * @mm: its memory when the target was made, like @execs for the hooks that show no exec
 * @execs: see pmcd_task_execs()
 * @borrower: the ID of a process that may be running in its memory, as after vfork; or 0
 * @nr_sets: how much of @sets has been used
 * @oldest: which of them makes room next
 * @sets: those sets, with NULL for one that has ended. A switch reads them under RCU.
 * @mutex: held to change @sets
 */
struct pmcd_reader {
	struct task_struct *task;
	struct mm_struct *mm;
	u64 execs;
	pid_t borrower;
	unsigned int nr_sets;
	unsigned int oldest;
	struct pmcd_set *sets[PMCD_MAX_LIVE_PAGES];
	struct mutex mutex;	/* see core/lock.h */
};

/**
 * struct pmcd_target - tasks that are counted together
 * @cpus: its part on each CPU
 * @kind: which tasks
 * @access: the PMCD_ACCESS_* that its members give them
 * @reader: for a thread, its pages
 * @lost_children: how many children it had no memory to follow
 * @privileged_execs: how many of its processes have become programs that may not be counted
 * @bindings: those to its threads and processes; under pmcd_bindings_lock
 * @members: under pmcd_mutex, like the next three
 * @nr_sets: how many of them count towards PMCD_MAX_SETS
 * @nr_reading: how many give PMCD_ACCESS_READ
 * @nr_incrementing: how many give PMCD_ACCESS_INCREMENT
 * @ended: ends its sets, once its last task has gone
 * @references: held by members, by sets, and by @ended while that waits
 * @free: frees it once no switch can find it
 */
struct pmcd_target {
	struct pmcd_target_cpu __percpu *cpus;
	enum pmcd_target_kind kind;
	unsigned int access;
	struct pmcd_reader reader;
	atomic_t lost_children;
	atomic_t privileged_execs;
	struct list_head bindings;
	struct list_head members;
	unsigned int nr_sets;
	unsigned int nr_reading;
	unsigned int nr_incrementing;
	struct pmcd_deferred ended;
	struct kref references;
	struct rcu_work free;
};

/**
 * struct pmcd_member - the place of a set in a target
 * @target: that target, or NULL while it has none
 * @set: that set
 * @access: the PMCD_ACCESS_* that the set gives to the target's tasks
 * @on_end: optional: is called under pmcd_mutex when the last of those tasks has gone
 * @node: in the target's list
 */
struct pmcd_member {
	struct pmcd_target *target;
	struct pmcd_set *set;
	unsigned int access;
	void (*on_end)(struct pmcd_set *set);
	struct list_head node;
};

/*
 * The key of the binding between @task and a target of that kind. A switch looks up only the
 * task and its signal_struct, so it never finds a PMCD_TARGET_OWNER.
 */
static inline const void *pmcd_target_key(enum pmcd_target_kind kind, struct task_struct *task)
{
	if (kind == PMCD_TARGET_THREAD || kind == PMCD_TARGET_ATTACHED_THREAD)
		return task;
	if (kind == PMCD_TARGET_OWNER)
		return task_tgid(task);
	return task->signal;
}

#endif
