/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A target is the tasks that some sets count: a thread, a process, or a process
 * and its descendants. A switch adds to the target's tallies and not to each set,
 * so its cost does not grow with the sets. Those take differences when read.
 */
#ifndef PMCD_TARGET_H
#define PMCD_TARGET_H

#include <linux/kref.h>
#include <linux/llist.h>
#include <linux/mutex.h>
#include <linux/sched/signal.h>
#include <linux/workqueue.h>

#include "backend.h"

/* How many pages of one thread a switch keeps up to date. */
#define PMCD_MAX_LIVE_PAGES	16

struct pmcd_set;

/**
 * enum pmcd_target_kind - which tasks a target has
 * @PMCD_TARGET_THREAD: one thread, until it exits or execs
 * @PMCD_TARGET_PROCESS: all threads of a process
 * @PMCD_TARGET_FAMILY: those, and the processes that they fork
 * @PMCD_TARGET_SIBLINGS: all threads of a process until it execs, only to give them access
 * @PMCD_TARGET_OWNER: none: it only ends when a process does
 */
enum pmcd_target_kind {
	PMCD_TARGET_THREAD,
	PMCD_TARGET_PROCESS,
	PMCD_TARGET_FAMILY,
	PMCD_TARGET_SIBLINGS,
	PMCD_TARGET_OWNER,
};

/**
 * struct pmcd_tally - what one counter has counted for one target
 * @node: in the list of the target's part
 * @counter: that counter
 * @sum: the events; other CPUs read it, and the next two
 * @gaps: changes when @sum misses events
 * @last_gap: why
 * @users: how many events of sets it serves
 * @rcu: for freeing it
 */
struct pmcd_tally {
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
 * @tallies: changed under pmcd_mutex as well
 * @counters: the bits of their counters
 * @target: that target
 * @running: whether one of its tasks is running here
 * @barred: whether that task may not be counted
 * @runs: grows while its tasks run here
 * @barred_runs: grows instead while they are @barred
 */
struct pmcd_target_cpu {
	struct hlist_node node;
	struct list_head tallies;
	u64 counters;
	struct pmcd_target *target;
	bool running;
	bool barred;
	unsigned int runs;
	unsigned int barred_runs;
};

/**
 * struct pmcd_reader - the sets of one thread whose pages are kept up to date
 * @task: that thread
 * @borrower: the ID of a process that may be running in its memory, as after vfork; or 0
 * @nr_sets: how much of @sets has been used
 * @oldest: which of them makes room next
 * @sets: those sets, with NULL for one that has ended. A switch reads them under RCU.
 * @mutex: held to change @sets
 */
struct pmcd_reader {
	struct task_struct *task;
	pid_t borrower;
	unsigned int nr_sets;
	unsigned int oldest;
	struct pmcd_set *sets[PMCD_MAX_LIVE_PAGES];
	struct mutex mutex;	/* see core.h */
};

/**
 * struct pmcd_target - tasks that are counted together
 * @cpus: its part on each CPU
 * @kind: which tasks
 * @access: the PMCD_ACCESS_* that its members give them
 * @reader: for a thread, its pages
 * @lost_children: how many children it had no memory to follow
 * @privileged_execs: how many of its processes have been barred
 * @links: to its threads and processes; under pmcd_links_lock
 * @members: under pmcd_mutex, like the next three
 * @nr_sets: how many of them count towards PMCD_MAX_SETS
 * @nr_reading: how many give PMCD_ACCESS_READ
 * @nr_incrementing: how many give PMCD_ACCESS_INCREMENT
 * @ended: in the list of those whose last task has gone
 * @references: held by members, by sets, and by that list
 * @free: frees it once no switch can find it
 */
struct pmcd_target {
	struct pmcd_target_cpu __percpu *cpus;
	enum pmcd_target_kind kind;
	unsigned int access;
	struct pmcd_reader reader;
	atomic_t lost_children;
	atomic_t privileged_execs;
	struct list_head links;
	struct list_head members;
	unsigned int nr_sets;
	unsigned int nr_reading;
	unsigned int nr_incrementing;
	struct llist_node ended;
	struct kref references;
	struct rcu_work free;
};

/**
 * struct pmcd_member - the place of a set in a target
 * @target: that target, or NULL while it has none
 * @set: that set
 * @access: the PMCD_ACCESS_* that the set gives to the target's tasks
 * @node: in the target's list
 */
struct pmcd_member {
	struct pmcd_target *target;
	struct pmcd_set *set;
	unsigned int access;
	struct list_head node;
};

/* What links such a target to @task. A switch looks only for the first and the last. */
static inline const void *pmcd_target_key(enum pmcd_target_kind kind, struct task_struct *task)
{
	if (kind == PMCD_TARGET_THREAD)
		return task;
	if (kind == PMCD_TARGET_OWNER)
		return task_tgid(task);
	return task->signal;
}

/* target.c */
int pmcd_targets_init(void);
void pmcd_targets_flush(void);
void pmcd_targets_exit(void);
int pmcd_target_join(struct pmcd_member *member, enum pmcd_target_kind kind, bool from_exec,
		     struct pmcd_refusal *why);
void pmcd_target_give_access(struct pmcd_member *member, unsigned int access);
void pmcd_target_leave(struct pmcd_member *member);
struct llist_node *pmcd_targets_take_ended(void);
void pmcd_target_note_end(struct pmcd_target *target);
void pmcd_target_put(struct pmcd_target *target);

/* tally.c. The first two run under pmcd_mutex, and the others with interrupts off. */
struct pmcd_tally *pmcd_tally_get(struct pmcd_target_cpu *part, struct pmcd_counter *counter);
void pmcd_tally_put(struct pmcd_target_cpu *part, struct pmcd_tally *tally);
bool pmcd_tallies_update(void);
bool pmcd_tallies_update_everything(void);
void pmcd_tallies_sync(void);
void pmcd_tallies_choose_counters(void);

/* reader.c. The first two may sleep; the others run on the thread's CPU, with interrupts off. */
void pmcd_reader_add(struct pmcd_set *set);
void pmcd_reader_remove(struct pmcd_set *set);
void pmcd_reader_advance(struct pmcd_reader *reader, bool gaps);
void pmcd_reader_publish(struct pmcd_reader *reader, bool disturbed);
void pmcd_reader_revoke(struct pmcd_reader *reader);
void pmcd_reader_lend_memory(struct pmcd_reader *reader, const struct task_struct *child);

/* follow.c. Makes this CPU's idea of whether the target is running agree with its links. */
void pmcd_follow_refresh(void *target);

#endif
