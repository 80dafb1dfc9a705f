// SPDX-License-Identifier: GPL-2.0
/*
 * Which sets follow which tasks, kept true over switch, fork, exec and exit by
 * the scheduler's tracepoints. These are hooked only while sets are in use.
 */
#include <linux/binfmts.h>
#include <linux/hashtable.h>
#include <linux/llist.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/workqueue.h>
#include <trace/events/sched.h>

#include "core.h"
#include "hook.h"

/*
 * Ties a set to a thread, by its task_struct, or to all threads of a process,
 * by their signal_struct. Exit removes it, so the key needs no reference. One that
 * is dormant counts nothing until that process, or a child of it, execs.
 */
struct link {
	const void *key;
	struct pmcd_set *set;
	bool dormant;
	struct hlist_node by_key;
	struct list_head by_set;
	union {
		struct rcu_head rcu;
		struct llist_node spare;
	};
};

static DEFINE_HASHTABLE(links, 11);
/* Never taken in an interrupt or a switch: those only read, under RCU. */
static DEFINE_RAW_SPINLOCK(links_lock);

#define for_each_link(link, wanted)						\
	hash_for_each_possible_rcu(links, link, by_key, (unsigned long)(wanted),	\
				   !preemptible())				\
		if ((link)->key == (wanted))

/*
 * The fork tracepoint is atomic, and there a real-time kernel cannot allocate
 * at all. It takes links from this stock instead.
 */
#define NR_SPARES	(IS_ENABLED(CONFIG_PREEMPT_RT) ? 256 : 0)

static LLIST_HEAD(spares);
static atomic_t nr_spares;

static void restock(struct work_struct *work)
{
	while (atomic_read(&nr_spares) < NR_SPARES) {
		struct link *link = kmalloc(sizeof(*link), GFP_KERNEL);

		if (!link)
			return;
		llist_add(&link->spare, &spares);
		atomic_inc(&nr_spares);
	}
}

static DECLARE_WORK(restock_work, restock);

static struct link *alloc_link_atomic(void)
{
	struct llist_node *spare;

	if (!NR_SPARES)
		return kmalloc(sizeof(struct link), GFP_ATOMIC | __GFP_ACCOUNT | __GFP_NOWARN);

	raw_spin_lock(&links_lock);
	spare = llist_del_first(&spares);
	raw_spin_unlock(&links_lock);
	if (spare)
		atomic_dec(&nr_spares);
	queue_work(system_highpri_wq, &restock_work);
	return spare ? llist_entry(spare, struct link, spare) : NULL;
}

static void add_link(struct link *link, struct pmcd_set *set, const void *key, bool dormant)
{
	lockdep_assert_held(&links_lock);

	link->key = key;
	link->set = set;
	link->dormant = dormant;
	list_add(&link->by_set, &set->links);
	hash_add_rcu(links, &link->by_key, (unsigned long)key);
}

static void remove_link(struct link *link)
{
	lockdep_assert_held(&links_lock);

	hash_del_rcu(&link->by_key);
	list_del(&link->by_set);
}

static void enter_sets(const void *key)
{
	struct link *link;

	for_each_link(link, key) {
		if (!link->dormant)
			pmcd_share_enter(this_cpu_ptr(link->set->shares));
	}
}

static __always_inline bool is_linked(const void *key)
{
	struct link *link;

	for_each_link(link, key)
		return true;
	return false;
}

static noinline void switch_sets(struct task_struct *next)
{
	struct list_head *running = &this_cpu_ptr(&pmcd_cpus)->running;
	bool was_followed = !list_empty(running);
	struct pmcd_share *share, *following;

	list_for_each_entry_safe(share, following, running, node)
		pmcd_share_leave(share);
	enter_sets(next);
	enter_sets(next->signal);
	pmcd_cpu_update_at_switch(was_followed || !list_empty(running));
}

/* Most switches are none of our business, and should find that out with no call. */
static void on_switch(AND_PREV_STATE(void *data, bool preempt, struct task_struct *prev,
				     struct task_struct *next))
{
	const struct pmcd_cpu *cpu = this_cpu_ptr(&pmcd_cpus);

	if (!list_empty(&cpu->running) || cpu->open_access || is_linked(next) ||
	    is_linked(next->signal))
		switch_sets(next);
}

static void inherit(struct link *parent, struct task_struct *child)
{
	struct link *link = alloc_link_atomic();
	bool closed;

	if (!link) {
		pmcd_set_gap(parent->set, PMCD_GAP_CHILD);
		return;
	}

	raw_spin_lock(&links_lock);
	closed = hlist_unhashed(&parent->by_key);
	if (!closed)
		add_link(link, parent->set, child->signal, parent->dormant);
	raw_spin_unlock(&links_lock);
	if (closed)
		kfree_rcu(link, rcu);
}

static void on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	struct link *link;

	if (same_thread_group(parent, child))
		return;

	preempt_disable();
	if (pmcd_backend.forked && child->mm && child->mm != parent->mm)
		pmcd_backend.forked(parent->mm, child->mm);
	for_each_link(link, parent->signal) {
		if (link->set->flags & PMCD_CHILDREN)
			inherit(link, child);
	}
	preempt_enable();
}

/* Stops following the running thread, or its process. */
static void drop_current(const void *key)
{
	unsigned long flags;
	struct link *link;

	local_irq_save(flags);
	for_each_link(link, key) {
		/* A set that is closing waits for the lock, or finds the share at rest. */
		raw_spin_lock(&links_lock);
		if (!hlist_unhashed(&link->by_key)) {
			pmcd_share_leave(this_cpu_ptr(link->set->shares));
			pmcd_page_revoke(link->set);
			remove_link(link);
			kfree_rcu(link, rcu);
		}
		raw_spin_unlock(&links_lock);
	}
	pmcd_cpu_update();
	local_irq_restore(flags);
}

/* By now the process has no other thread. */
static void wake_links(const void *key, bool privileged)
{
	unsigned long flags;
	struct link *link;

	local_irq_save(flags);
	for_each_link(link, key) {
		link->dormant = false;
		if (privileged)
			WRITE_ONCE(link->set->cut_short, true);
	}
	if (!privileged) {
		enter_sets(key);
		pmcd_cpu_update();
	}
	local_irq_restore(flags);
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *binary)
{
	bool privileged = binary->secureexec || binary->interp_flags & BINPRM_FLAGS_ENFORCE_NONDUMP;

	drop_current(task);
	wake_links(task->signal, privileged);
	/* Whoever opened the set has no right to watch this program. */
	if (privileged)
		drop_current(task->signal);
}

static void on_task_exit(AND_GROUP_DEAD(void *data, struct task_struct *task))
{
	drop_current(task);
	if (!atomic_read(&task->signal->live))
		drop_current(task->signal);
}

static struct pmcd_hook hooks[] = {
	{ "sched_process_exit", on_task_exit },
	{ "sched_process_exec", on_exec },
	{ "sched_process_fork", on_fork },
	{ "sched_switch", on_switch },
	{ }
};

static DEFINE_MUTEX(hooks_mutex);
static unsigned int hooks_users;
static bool hooked;

static void unhook_if_unused(struct work_struct *work)
{
	mutex_lock(&hooks_mutex);
	if (hooked && !hooks_users) {
		pmcd_hooks_unregister(hooks);
		hooked = false;
	}
	mutex_unlock(&hooks_mutex);
}

/* Hooking again waits for RCU, which a loop of open and close should not. */
#define LINGER	(HZ / 10)

static DECLARE_DELAYED_WORK(unhook_work, unhook_if_unused);

static int get_hooks(void)
{
	int err;

	mutex_lock(&hooks_mutex);
	cancel_delayed_work(&unhook_work);
	err = hooked ? 0 : pmcd_hooks_register(hooks);
	hooked = !err;
	hooks_users += hooked;
	mutex_unlock(&hooks_mutex);
	return err;
}

static void put_hooks(void)
{
	mutex_lock(&hooks_mutex);
	if (!--hooks_users)
		schedule_delayed_work(&unhook_work, LINGER);
	mutex_unlock(&hooks_mutex);
}

/* Access that outlasts a switch has to be renewed after each thread that runs a guest. */
int pmcd_follow_get_guests(void)
{
	return pmcd_backend.renew_access ? get_hooks() : 0;
}

void pmcd_follow_put_guests(void)
{
	if (pmcd_backend.renew_access)
		put_hooks();
}

static const void *key_for(const struct pmcd_set *set, const struct task_struct *task)
{
	if (set->scope == PMCD_SCOPE_PROCESS)
		return task->signal;
	return task;
}

static void enter_on_cpu(void *data)
{
	struct link *link = data;

	if (key_for(link->set, current) == link->key && !link->dormant) {
		pmcd_share_enter(this_cpu_ptr(link->set->shares));
		pmcd_cpu_update();
	}
}

static void leave_on_cpu(void *share)
{
	pmcd_share_leave(share);
	pmcd_cpu_update();
}

/* Each is work at every switch of that task, with interrupts off. */
static unsigned int count_links(const void *key)
{
	unsigned int count = 0;
	struct link *link;

	for_each_link(link, key)
		count++;
	return count;
}

/* Makes @set follow the calling thread, or its process. */
int pmcd_follow(struct pmcd_set *set, struct pmcd_refusal *why)
{
	struct link *link = kmalloc(sizeof(*link), GFP_KERNEL_ACCOUNT);
	const void *key = key_for(set, current);
	int err = link ? get_hooks() : -ENOMEM;

	if (err) {
		kfree(link);
		return err;
	}

	preempt_disable();
	raw_spin_lock(&links_lock);
	if (count_links(key) < PMCD_MAX_SETS)
		add_link(link, set, key, set->flags & PMCD_FROM_EXEC);
	else
		err = pmcd_refuse(why, PMCD_REASON_TOO_MANY_SETS);
	raw_spin_unlock(&links_lock);
	if (!err)
		on_each_cpu_mask(set->scope == PMCD_SCOPE_PROCESS ? cpu_online_mask :
				 cpumask_of(smp_processor_id()), enter_on_cpu, link, true);
	preempt_enable();

	if (err) {
		put_hooks();
		kfree(link);
	}
	return err;
}

/* When this returns, no CPU has a running share of @set, or will have. */
void pmcd_unfollow(struct pmcd_set *set)
{
	bool seen_elsewhere = set->scope == PMCD_SCOPE_PROCESS;
	struct link *link, *following;
	int cpu;

	raw_spin_lock(&links_lock);
	list_for_each_entry_safe(link, following, &set->links, by_set) {
		seen_elsewhere |= link->key != current;
		remove_link(link);
		kfree_rcu(link, rcu);
	}
	raw_spin_unlock(&links_lock);

	/* Only the task that a link names looks past its key. */
	if (seen_elsewhere)
		synchronize_rcu();

	for_each_possible_cpu(cpu) {
		struct pmcd_share *share = per_cpu_ptr(set->shares, cpu);

		/* Pairs with the release in pmcd_share_leave(). */
		if (smp_load_acquire(&share->running))
			smp_call_function_single(cpu, leave_on_cpu, share, true);
	}
	put_hooks();
}

bool pmcd_follow_ended(const struct pmcd_set *set)
{
	/* pthread_join() can return before the exit tracepoint has fired. */
	return list_empty(&set->links) ||
	       (set->scope != PMCD_SCOPE_PROCESS && READ_ONCE(set->opener->flags) & PF_EXITING);
}

int __init pmcd_follow_init(void)
{
	const char *missing = pmcd_hooks_find(hooks);

	check_trace_callback_type_sched_process_exit(on_task_exit);
	check_trace_callback_type_sched_process_exec(on_exec);
	check_trace_callback_type_sched_process_fork(on_fork);
	check_trace_callback_type_sched_switch(on_switch);

	if (missing) {
		pr_err("this kernel has no %s tracepoint\n", missing);
		return -ENOENT;
	}
	restock(NULL);
	return 0;
}

void pmcd_follow_exit(void)
{
	struct link *link, *following;

	cancel_delayed_work_sync(&unhook_work);
	unhook_if_unused(NULL);
	tracepoint_synchronize_unregister();
	cancel_work_sync(&restock_work);
	llist_for_each_entry_safe(link, following, llist_del_all(&spares), spare)
		kfree(link);
}
