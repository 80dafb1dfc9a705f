/* SPDX-License-Identifier: GPL-2.0 */
/* A set is the events and the scope of one open file of the device. */
#ifndef PMCD_TASK_SET_H
#define PMCD_TASK_SET_H

#include <linux/fs.h>
#include <linux/seqlock.h>

#include "base/counter.h"
#include "core/clients.h"
#include "internals/sched.h"
#include "task/target.h"

/**
 * struct pmcd_set - the events and the scope of one open file
 * @scope: whose events it counts
 * @flags: see struct pmcd_config
 * @nr_events: the length of @events and @totals
 * @contexts: its part on each CPU
 * @page: what its reader sees
 * @reader: the token of the thread that may read inline, or 0
 * @table: see struct pmcd_config
 * @stride: likewise, but 1 without @table
 * @access: PMCD_ACCESS_* for the tasks that it counts
 * @properties: see struct pmcd_config
 * @id: see struct pmcd_marks, like the next two
 * @gaps: how often it has missed events
 * @last_gap: why
 * @counting: whether it has started, and not yet ended
 * @totals: in thread scope, the sum of the contexts while @page is kept up to date
 * @target: the tasks that it counts: in CPU scope, only its reader
 * @lost_children: those of @target before the set began
 * @privileged_execs: likewise
 * @followed: its place in @target
 * @owner: in CPU scope, its place in the target whose end is the set's
 * @siblings: its place in the target that gives other threads access, if it has one
 * @watch: what the hook needs in order to follow @opener, or NULL
 * @held: bits for what pmcd_set_stop() has to give back
 * @cpus: where it wants counters, online or not
 * @extra_cpus: see struct pmcd_client
 * @attached_to: the thread that it counts in place of @opener, or one of that process; or NULL
 * @opener: the thread that configured it
 * @mm: its address space, the only one in which @page shows
 * @mapped_file: the file that its mappings are of; see mmap.c
 * @pid: its process
 * @comm: its name then
 * @client: its place among all that hold counters
 * @by_account: in the list of its account, until it ends
 * @rcu: for freeing it afterwards, while a switch may be looking at it
 * @events: as configured. @totals, @cpus and @extra_cpus lie after them, in one allocation.
 */
struct pmcd_set {
	enum pmcd_scope scope;
	u32 flags;
	unsigned int nr_events;
	struct pmcd_cpu_context __percpu *contexts;
	struct pmcd_page *page;
	u64 reader;
	u64 table;
	u64 stride;
	unsigned int access;
	u32 properties;
	u64 id;
	atomic_t gaps;
	enum pmcd_gap last_gap;
	bool counting;
	u64 *totals;

	struct pmcd_target *target;
	unsigned int lost_children;
	unsigned int privileged_execs;
	struct pmcd_member followed;
	struct pmcd_member owner;
	struct pmcd_member siblings;
	struct pmcd_watch *watch;
	unsigned long held;
	struct cpumask *cpus;
	struct cpumask *extra_cpus;
	struct task_struct *attached_to;
	struct task_struct *opener;
	struct mm_struct *mm;
	struct file *mapped_file;
	struct pid *pid;
	char comm[TASK_COMM_LEN];
	struct pmcd_client client;
	union {
		struct list_head by_account;
		struct rcu_head rcu;
	};
	struct pmcd_event events[];
};

/**
 * struct pmcd_context_event - one event of one set on one CPU
 * @count: while the context is attached, where its target's events are summed
 * @offset: the set's events here, less the sum of @count while the context is attached
 * @seen_gaps: the gaps of @count that the set knows of
 */
struct pmcd_context_event {
	struct pmcd_event_count *count;
	u64 offset;
	unsigned int seen_gaps;
};

/**
 * struct pmcd_cpu_context - the part of a set on one CPU
 * @set: that set
 * @counted: the part, on this CPU, of the target that the set counts
 * @cpu: that CPU
 * @attached: whether each of @events has a count, and so a counter
 * @seq: lets other CPUs read @events while @attached changes
 * @seen_runs: those of @counted that the set knows of, while not @attached
 * @seen_denied_runs: likewise, at any time
 * @events: one for each event of the set
 */
struct pmcd_cpu_context {
	struct pmcd_set *set;
	struct pmcd_target_cpu *counted;
	int cpu;
	bool attached;
	seqcount_t seq;
	unsigned int seen_runs;
	unsigned int seen_denied_runs;
	struct pmcd_context_event events[];
};

/* A 32-bit reader cannot read an absent counter, since it ignores the mask that keeps it at 0. */
static inline bool pmcd_set_can_read(const struct pmcd_set *set, const struct pmcd_counter *counter)
{
	return READ_ONCE(counter->user_readable) &&
	       !(counter->absent && set->flags & PMCD_READER_32_BITS);
}

static inline void pmcd_set_gap(struct pmcd_set *set, enum pmcd_gap reason)
{
	WRITE_ONCE(set->last_gap, reason);
	atomic_inc_return(&set->gaps);	/* ordered: a new count comes with its reason */
}

static inline void pmcd_set_marks(const struct pmcd_set *set, const struct task_struct *reader,
				  struct pmcd_marks *marks)
{
	marks->set = set->id;
	marks->switches = pmcd_task_switches(reader);
	marks->migrations = pmcd_task_migrations(reader);
	marks->gaps = atomic_read_acquire(&set->gaps);
	marks->last_gap = READ_ONCE(set->last_gap);
}

/* The file's set, or NULL until it is configured. */
static inline struct pmcd_set *pmcd_file_set(struct file *file)
{
	/* Pairs with the cmpxchg() that configures. */
	return smp_load_acquire(&file->private_data);
}

#endif
