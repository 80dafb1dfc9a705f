/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lock order:
 *
 *   samplers_mutex (sampler.c); or kernel_param_lock(), then open_mutex (open_access.c)
 *     hooks_mutex (follow.c)
 *       cpus_read_lock()
 *         pmcd_mutex		the list of users, and who has which counter
 *           &pmcd_reader.mutex	also inside a page fault's mmap_lock
 *           pmcd_links_lock
 *
 * Counting takes no lock. A counter, a tally, a share and struct pmcd_cpu belong
 * to one CPU and change only there, with interrupts off; other CPUs ask by IPI.
 */
#ifndef PMCD_CORE_H
#define PMCD_CORE_H

#include <linux/atomic.h>
#include <linux/cpumask.h>
#include <linux/fs.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/seqlock.h>

#include "backend.h"
#include "target.h"

#define PMCD_NO_REFUSAL	((struct pmcd_refusal){ .event = -1, .cpu = -1 })

/**
 * struct pmcd_user - someone who holds counters: a set, a sampler or open access
 * @ops: how
 * @cpus: where it wants them, online or not
 * @extra_cpus: those of them that it can do without, or NULL
 * @account: that of the person who owns it, or NULL if there are no limits
 * @gave_way: it has just been detached from one of those for someone else
 * @node: in the list of users
 */
struct pmcd_user {
	const struct pmcd_user_ops *ops;
	const struct cpumask *cpus;
	const struct cpumask *extra_cpus;
	struct pmcd_account *account;
	bool gave_way;
	struct list_head node;
};

/**
 * struct pmcd_user_ops - what a user does for one CPU, under pmcd_mutex
 * @attach: take its counters
 * @detach: give back any that it has
 * @missed: optional: the CPU has come online, and it has not got them
 * @woken: optional: the CPU has slept without going offline, as the boot CPU does
 * @holds: describe it, and return whether it has any
 */
struct pmcd_user_ops {
	int (*attach)(struct pmcd_user *user, int cpu, struct pmcd_refusal *why);
	void (*detach)(struct pmcd_user *user, int cpu);
	void (*missed)(struct pmcd_user *user, int cpu);
	void (*woken)(struct pmcd_user *user, int cpu);
	bool (*holds)(struct pmcd_user *user, int cpu, struct pmcd_holder *holder);
};

/**
 * struct pmcd_set - the events and the scope of one open file
 * @scope: whose events it counts
 * @flags: see struct pmcd_config
 * @nr_events: the length of @events and @totals
 * @shares: its part on each CPU
 * @page: what its reader sees
 * @reader: the token of the thread that may read inline, or 0
 * @table: see struct pmcd_config
 * @stride: likewise, but 1 without @table
 * @access: PMCD_ACCESS_* for the tasks that it follows
 * @properties: see struct pmcd_config
 * @id: see struct pmcd_marks, like the next two
 * @gaps: how often it has missed events
 * @last_gap: why
 * @counting: whether it has started, and not yet ended
 * @totals: in thread scope, the sum of the shares while @page is kept up to date
 * @target: the tasks that it follows: in CPU scope, only its reader
 * @lost_children: those of @target before the set began
 * @privileged_execs: likewise
 * @followed: its place in @target
 * @owner: in CPU scope, its place in the target whose end is the set's
 * @siblings: its place in the target that gives other threads access, if it has one
 * @held: bits for what pmcd_set_stop() has to give back
 * @cpus: where it wants counters, online or not
 * @extra_cpus: see struct pmcd_user
 * @opener: the thread that configured it
 * @mm: its address space, the only one in which @page shows
 * @mapped_file: the file that its mappings are of; see page.c
 * @pid: its process
 * @comm: its name then
 * @by_account: in the list of its account
 * @user: its place among the others
 * @rcu: for freeing it while a switch may be looking at it
 * @events: as configured. @totals lie after them.
 */
struct pmcd_set {
	enum pmcd_scope scope;
	u32 flags;
	unsigned int nr_events;
	struct pmcd_share __percpu *shares;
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
	unsigned long held;
	cpumask_var_t cpus;
	cpumask_var_t extra_cpus;
	struct task_struct *opener;
	struct mm_struct *mm;
	struct file *mapped_file;
	struct pid *pid;
	char comm[TASK_COMM_LEN];
	struct list_head by_account;
	struct pmcd_user user;
	struct rcu_head rcu;
	struct pmcd_event events[];
};

/**
 * struct pmcd_event_count - one event of one set on one CPU
 * @tally: while the share is attached, where its target's events are summed
 * @offset: the count, less the tally's sum while the share is attached
 * @seen_gaps: the tally's gaps that the set knows of
 */
struct pmcd_event_count {
	struct pmcd_tally *tally;
	u64 offset;
	unsigned int seen_gaps;
};

/**
 * struct pmcd_share - the part of a set on one CPU
 * @set: that set
 * @counted: the part there of the tasks that it counts
 * @cpu: that CPU
 * @attached: whether the counts have tallies
 * @seq: lets other CPUs read the counts while @attached changes
 * @seen_runs: those of @counted that the set knows of, while not @attached
 * @seen_barred_runs: likewise, at any time
 * @counts: one for each event
 */
struct pmcd_share {
	struct pmcd_set *set;
	struct pmcd_target_cpu *counted;
	int cpu;
	bool attached;
	seqcount_t seq;
	unsigned int seen_runs;
	unsigned int seen_barred_runs;
	struct pmcd_event_count counts[];
};

/**
 * struct pmcd_cpu - the targets and counters of one CPU
 * @running: the parts of the targets that the running task belongs to
 * @open_access: the PMCD_ACCESS_* that every task has
 * @access: those of the running task
 * @reader: the running thread's pages, or NULL; other CPUs read the pointer
 * @accounted: the bits of the counters that @running have tallies of
 * @everything: the tallies of CPU scope
 * @kernel_parts: the parts of kernel code's sets that are attached
 * @counters: the counters in use; changed under pmcd_mutex as well
 * @wrap_ns: the least of theirs, or 0 if none needs @timer
 * @nr_watchers: how many kernel parts and CPU-scope shares are attached
 * @timer: folds the counters before they can wrap twice
 * @exclusive: whether an exclusive set has them all; under pmcd_mutex
 */
struct pmcd_cpu {
	struct hlist_head running;
	unsigned int open_access;
	unsigned int access;
	struct pmcd_reader *reader;
	u64 accounted;
	struct pmcd_target_cpu everything;
	struct list_head kernel_parts;
	struct list_head counters;
	u64 wrap_ns;
	unsigned int nr_watchers;
	struct hrtimer timer;
	bool exclusive;
};

DECLARE_PER_CPU(struct pmcd_cpu, pmcd_cpus);
extern struct mutex pmcd_mutex;

/* counter.c */
int pmcd_counters_get(int cpu, const struct pmcd_event *events, unsigned int nr_events,
		      struct pmcd_counter **counters, struct pmcd_refusal *why);
struct pmcd_counter *pmcd_counter_get_open(int cpu, const struct pmcd_event *event,
					   struct pmcd_refusal *why);
int pmcd_counter_check(int cpu, const struct pmcd_event *event, struct pmcd_refusal *why);
void pmcd_counter_narrow(struct pmcd_counter *counter);
void pmcd_counter_put(struct pmcd_counter *counter);

/* cpu.c */
void pmcd_cpu_init(void);
int pmcd_cpu_refuse_if_taken(int cpu, struct pmcd_refusal *why);
bool pmcd_cpu_is_moving(void);
void pmcd_cpu_update(void);
void pmcd_cpu_update_at_switch(bool followed);

/* follow.c */
int pmcd_follow_init(void);
void pmcd_follow_exit(void);
int pmcd_follow_get(void);
void pmcd_follow_put(void);
int pmcd_follow_get_guests(void);
void pmcd_follow_put_guests(void);

/* ioctl.c */
long pmcd_ioctl(struct file *file, unsigned int command, unsigned long argument);

/* kernel_set.c */
void pmcd_kernel_sets_publish(void);

/* open_access.c */
void pmcd_open_access_exit(void);
int pmcd_open_access_set(struct pmcd_open_access *request);
void pmcd_open_access_get(struct pmcd_open_access *answer);
u32 pmcd_open_access_flags(void);
void pmcd_open_access_forget(int cpu);

/* open_parameters.c */
int pmcd_open_parameters_init(void);
void pmcd_open_parameters_exit(void);

/* page.c */
int pmcd_page_init(void);
void pmcd_page_exit(void);
int pmcd_page_prepare(struct pmcd_set *set, struct file *file);
int pmcd_page_mmap(struct file *file, struct vm_area_struct *vma);
void pmcd_page_publish(struct pmcd_set *set, bool disturbed);
void pmcd_page_revoke(struct pmcd_set *set);
void pmcd_page_unmap(const struct pmcd_set *set);

/* pmu_names.c */
struct pmcd_name;
int pmcd_pmu_select(struct pmcd_name *name, struct pmcd_refusal *why);
int pmcd_pmu_vet(const struct pmcd_event *event, struct pmcd_refusal *why);
int pmcd_pmu_covers(const struct pmcd_event *event, int cpu, struct pmcd_refusal *why);

/* quota.c */
int pmcd_quota_join(struct pmcd_set *set, struct pmcd_refusal *why);
void pmcd_quota_leave(struct pmcd_set *set);
unsigned int pmcd_quota_general(int cpu);
int pmcd_quota_check(struct pmcd_set *set, int cpu, unsigned int general, struct pmcd_refusal *why);

/* set.c */
struct pmcd_set *pmcd_set_alloc(unsigned int nr_events);
void pmcd_set_free(struct pmcd_set *set);
int pmcd_set_start(struct pmcd_set *set, struct pmcd_refusal *why);
void pmcd_set_stop(struct pmcd_set *set);
int pmcd_set_end(struct pmcd_set *own, u64 id);
int pmcd_set_share_access(struct pmcd_set *own, u64 id);
void pmcd_sets_reap(void);
int pmcd_set_check(struct pmcd_set *set, struct pmcd_refusal *why);

/* share.c */
int pmcd_share_attach(struct pmcd_set *set, int cpu, struct pmcd_refusal *why);
void pmcd_share_detach(struct pmcd_set *set, int cpu);
void pmcd_share_sync(struct pmcd_share *share);
void pmcd_share_read(struct pmcd_share *share, u64 *counts);
void pmcd_share_find_gaps(struct pmcd_share *share);
u64 pmcd_share_resources(const struct pmcd_share *share);

/* totals.c */
void pmcd_totals_read(struct pmcd_set *set, struct pmcd_totals *totals);
void pmcd_totals_find_last_gaps(struct pmcd_set *set);

/* users.c */
void pmcd_lock(void);
void pmcd_unlock(void);
int pmcd_engage(struct pmcd_refusal *why);
int pmcd_vet(const struct pmcd_event *events, unsigned int nr_events, const struct cpumask *cpus,
	     struct pmcd_refusal *why);
int pmcd_choose_cpus(struct cpumask *chosen, const struct cpumask *given, struct pmcd_refusal *why);
int pmcd_user_attach(struct pmcd_user *user, int cpu, struct pmcd_refusal *why);
struct pmcd_user *pmcd_user_find(bool (*matches)(struct pmcd_user *user, u64 id), u64 id);
int pmcd_user_add(struct pmcd_user *user, struct pmcd_refusal *why);
void pmcd_user_remove(struct pmcd_user *user);
int pmcd_users_cpu_online(unsigned int cpu);
int pmcd_users_cpu_offline(unsigned int cpu);
int pmcd_users_on_sleep(struct notifier_block *block, unsigned long change, void *data);
int pmcd_users_holders(int cpu, struct pmcd_holder **holders);

/* What a user that wants @event has to be told about the counter that it gets. */
static inline u32 pmcd_counter_properties(const struct pmcd_counter *counter,
					  const struct pmcd_event *event)
{
	return counter->unfiltered && !pmcd_counts_both_modes(event) ? PMCD_UNFILTERED : 0;
}

/* A 32-bit reader ignores the mask, which is all that keeps an absent counter at zero. */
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
	marks->switches = reader->nvcsw + reader->nivcsw;
	marks->migrations = reader->se.nr_migrations;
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
