/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lock order:
 *
 *   samplers_mutex (sampler.c); or kernel_param_lock(), then open_mutex (open_access.c)
 *     hooks_mutex (follow.c)
 *       cpus_read_lock()
 *         pmcd_mutex		the list of users, and who has which counter
 *           links_lock (follow.c)
 *
 * Counting takes no lock. A counter, a share and struct pmcd_cpu belong to one
 * CPU and change only there, with interrupts off; other CPUs ask by IPI.
 */
#ifndef PMCD_CORE_H
#define PMCD_CORE_H

#include <linux/atomic.h>
#include <linux/cpumask.h>
#include <linux/fs.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/sched.h>

#include "backend.h"

#define PMCD_NO_REFUSAL	((struct pmcd_refusal){ .event = -1, .cpu = -1 })

/**
 * struct pmcd_user - someone who holds counters: a set, a sampler or open access
 * @ops: how
 * @cpus: where it wants them, online or not
 * @node: in the list of users
 */
struct pmcd_user {
	const struct pmcd_user_ops *ops;
	const struct cpumask *cpus;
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
 * @cut_short: whether it has had to leave a process at an exec
 * @totals: in thread scope, the sum of the shares; it travels with the thread
 * @cpus: where it wants counters, online or not
 * @opener: the thread that configured it
 * @mm: its address space, the only one in which @page shows
 * @pid: its process
 * @comm: its name then
 * @links: the threads and processes that it follows
 * @account: that of its user, or NULL if that has no limits
 * @by_account: in its list
 * @user: its place among the others
 * @events: as configured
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
	bool cut_short;
	u64 totals[PMCD_MAX_EVENTS];

	cpumask_var_t cpus;
	struct task_struct *opener;
	struct mm_struct *mm;
	struct pid *pid;
	char comm[TASK_COMM_LEN];
	struct list_head links;
	struct pmcd_account *account;
	struct list_head by_account;
	struct pmcd_user user;
	struct pmcd_event events[];
};

/**
 * struct pmcd_tally - one event of one set on one CPU
 * @counter: where it is counted
 * @seen_total: the counter's total that @sum is up to date with
 * @seen_gaps: its gaps then
 * @sum: the events that belong to the set; other CPUs read it
 */
struct pmcd_tally {
	struct pmcd_counter *counter;
	u64 seen_total;
	unsigned int seen_gaps;
	atomic64_t sum;
};

/**
 * struct pmcd_share - the part of a set on one CPU
 * @set: that set
 * @attached: whether the tallies have counters
 * @running: whether the set follows the task that runs here
 * @node: in the CPU's list, while @running
 * @tallies: one for each event
 */
struct pmcd_share {
	struct pmcd_set *set;
	bool attached;
	bool running;
	struct list_head node;
	struct pmcd_tally tallies[];
};

/**
 * struct pmcd_cpu - the sets and counters of one CPU
 * @running: the shares that follow the running task
 * @kernel_parts: the parts of kernel code's sets that are attached
 * @open_access: the PMCD_ACCESS_* that every task has
 * @access: those of the running task
 * @counters: the counters in use; changed under pmcd_mutex as well
 * @wrap_ns: the least of theirs, or 0 if none needs @timer
 * @nr_watchers: how many of those, and CPU-scope shares, are attached
 * @timer: folds the counters before they can wrap twice
 * @exclusive: whether an exclusive set has them all; under pmcd_mutex
 */
struct pmcd_cpu {
	struct list_head running;
	struct list_head kernel_parts;
	unsigned int open_access;
	unsigned int access;
	struct list_head counters;
	u64 wrap_ns;
	unsigned int nr_watchers;
	struct hrtimer timer;
	bool exclusive;
};

DECLARE_PER_CPU(struct pmcd_cpu, pmcd_cpus);
extern struct mutex pmcd_mutex;

/* counter.c */
struct pmcd_counter *pmcd_counter_get(int cpu, const struct pmcd_event *event,
				      struct pmcd_refusal *why);
struct pmcd_counter *pmcd_counter_get_open(int cpu, const struct pmcd_event *event,
					   struct pmcd_refusal *why);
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
int pmcd_follow(struct pmcd_set *set, struct pmcd_refusal *why);
void pmcd_unfollow(struct pmcd_set *set);
bool pmcd_follow_ended(const struct pmcd_set *set);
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
int pmcd_page_mmap(struct file *file, struct vm_area_struct *vma);
void pmcd_page_publish(const struct pmcd_share *share, bool resumed);
void pmcd_page_revoke(struct pmcd_set *set);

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
int pmcd_set_check(struct pmcd_set *set, struct pmcd_refusal *why);
void pmcd_set_read(struct pmcd_set *set, struct pmcd_totals *totals);

/* share.c */
int pmcd_share_attach(struct pmcd_set *set, int cpu, struct pmcd_refusal *why);
void pmcd_share_detach(struct pmcd_set *set, int cpu);
void pmcd_share_enter(struct pmcd_share *share);
void pmcd_share_leave(struct pmcd_share *share);
void pmcd_share_settle(struct pmcd_share *share);
bool pmcd_share_is_counting(const struct pmcd_share *share);
u64 pmcd_share_resources(const struct pmcd_share *share);

/* users.c */
void pmcd_lock(void);
void pmcd_unlock(void);
int pmcd_engage(struct pmcd_refusal *why);
int pmcd_vet(const struct pmcd_event *events, unsigned int nr_events, const struct cpumask *cpus,
	     struct pmcd_refusal *why);
int pmcd_choose_cpus(struct cpumask *chosen, const struct cpumask *given, struct pmcd_refusal *why);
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
