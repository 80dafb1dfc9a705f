// SPDX-License-Identifier: GPL-2.0
/*
 * Which targets are running, kept true over switch, fork, exec and exit by the
 * scheduler's tracepoints. These are hooked only while sets are in use.
 */
#include <linux/binfmts.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <trace/events/sched.h>

#include "core.h"
#include "hook.h"
#include "link.h"

static __always_inline void enter(struct pmcd_cpu *cpu, const struct pmcd_link *link)
{
	struct pmcd_target *target = link->target;
	struct pmcd_target_cpu *part = this_cpu_ptr(target->cpus);

	if (link->state == PMCD_LINK_DORMANT || part->running)
		return;
	part->barred = link->state == PMCD_LINK_BARRED;
	WRITE_ONCE(part->running, true);
	hlist_add_head(&part->node, &cpu->running);
	if (target->kind == PMCD_TARGET_THREAD)
		WRITE_ONCE(cpu->reader, &target->reader);
}

/* A coroutine may go on in another thread, with this one's token in a register. */
static void leave_reader(struct pmcd_cpu *cpu)
{
	pmcd_reader_revoke(cpu->reader);
	/* Pairs with revoke_exiting_readers(). */
	smp_store_release(&cpu->reader, NULL);
}

static __always_inline void leave(struct pmcd_target_cpu *part)
{
	__hlist_del(&part->node);
	/* From here on, another CPU may take the sums for final, or free the target. */
	smp_store_release(&part->running, false);
}

/* Returns whether any target was running, or is now. */
static __always_inline bool change_targets(struct task_struct *next)
{
	struct pmcd_cpu *cpu = this_cpu_ptr(&pmcd_cpus);
	bool was_followed = !hlist_empty(&cpu->running);
	struct pmcd_target_cpu *part;
	struct hlist_node *following;
	struct pmcd_link *link;

	if (was_followed)
		pmcd_tallies_update();
	if (cpu->reader)
		leave_reader(cpu);
	hlist_for_each_entry_safe(part, following, &cpu->running, node)
		leave(part);

	for_each_link(link, next)
		enter(cpu, link);
	for_each_link(link, next->signal)
		enter(cpu, link);
	pmcd_tallies_choose_counters();
	if (cpu->reader)
		pmcd_reader_publish(cpu->reader, true);
	return was_followed || !hlist_empty(&cpu->running);
}

static noinline void switch_targets(struct task_struct *next)
{
	pmcd_cpu_update_at_switch(change_targets(next));
}

/* Most switches are none of our business, and should find that out with no call. */
static void on_switch(AND_PREV_STATE(void *data, bool preempt, struct task_struct *prev,
				     struct task_struct *next))
{
	const struct pmcd_cpu *cpu = this_cpu_ptr(&pmcd_cpus);

	if (!hlist_empty(&cpu->running) || cpu->open_access || pmcd_link_first(next) ||
	    pmcd_link_first(next->signal))
		switch_targets(next);
}

void pmcd_follow_refresh(void *data)
{
	struct pmcd_cpu *cpu = this_cpu_ptr(&pmcd_cpus);
	struct pmcd_target *target = data;
	struct pmcd_target_cpu *part = this_cpu_ptr(target->cpus);
	const void *key = pmcd_target_key(target->kind, current);
	struct pmcd_link *link, *found = NULL;

	for_each_link(link, key) {
		if (link->target == target)
			found = link;
	}

	pmcd_tallies_sync();
	if (found) {
		enter(cpu, found);
	} else if (part->running) {
		if (cpu->reader == &target->reader)
			leave_reader(cpu);
		leave(part);
	}
	pmcd_tallies_choose_counters();
	pmcd_cpu_update();
}

/* For when the running task's own links have changed. */
static void refresh_current(void)
{
	unsigned long flags;

	local_irq_save(flags);
	if (change_targets(current))
		pmcd_cpu_update();
	local_irq_restore(flags);
}

static void inherit(struct pmcd_link *parent, struct task_struct *child)
{
	struct pmcd_link *link = pmcd_link_alloc_atomic();
	bool closed;

	if (!link) {
		atomic_inc(&parent->target->lost_children);
		return;
	}

	raw_spin_lock(&pmcd_links_lock);
	closed = pmcd_link_is_gone(parent);
	if (!closed)
		pmcd_link_add(link, parent->target, child->signal, parent->state);
	raw_spin_unlock(&pmcd_links_lock);
	if (closed)
		kfree_rcu(link, rcu);
}

static void republish_on_cpu(void *unused)
{
	pmcd_cpu_republish();
}

/*
 * A thread can be joined before it reaches the exit tracepoint, and a new one may
 * then get its token. If it has been switched out, its pages name nobody already.
 */
static void revoke_exiting_readers(struct task_struct *parent)
{
	int cpu;

	for_each_online_cpu(cpu) {
		/* Pairs with leave_reader(). */
		struct pmcd_reader *reader = smp_load_acquire(&per_cpu(pmcd_cpus, cpu).reader);

		if (reader && same_thread_group(reader->task, parent) &&
		    READ_ONCE(reader->task->flags) & PF_EXITING)
			smp_call_function_single(cpu, republish_on_cpu, NULL, true);
	}
}

static void lend_memory(struct task_struct *child)
{
	struct pmcd_reader *reader;
	unsigned long flags;

	local_irq_save(flags);
	reader = __this_cpu_read(pmcd_cpus.reader);
	if (reader)
		pmcd_reader_lend_memory(reader, child);
	local_irq_restore(flags);
}

static void on_new_process(struct task_struct *parent, struct task_struct *child)
{
	struct pmcd_link *link;

	if (child->mm == parent->mm)
		lend_memory(child);
	else if (child->mm && pmcd_backend.forked)
		pmcd_backend.forked(parent->mm, child->mm);

	for_each_link(link, parent->signal) {
		if (link->target->kind == PMCD_TARGET_FAMILY)
			inherit(link, child);
	}
}

static void on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	preempt_disable();
	if (same_thread_group(parent, child))
		revoke_exiting_readers(parent);
	else
		on_new_process(parent, child);
	preempt_enable();
}

static void drop(struct pmcd_link *link)
{
	struct pmcd_target *target = link->target;

	raw_spin_lock(&pmcd_links_lock);
	if (!pmcd_link_is_gone(link)) {
		pmcd_link_remove(link);
		if (list_empty(&target->links))
			pmcd_target_note_end(target);
	}
	raw_spin_unlock(&pmcd_links_lock);
}

static void drop_all(const void *key)
{
	struct pmcd_link *link;

	for_each_link(link, key)
		drop(link);
}

/* By now the process has no other thread. */
static void on_exec(void *data, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *binary)
{
	bool privileged = binary->secureexec || binary->interp_flags & BINPRM_FLAGS_ENFORCE_NONDUMP;
	struct pmcd_link *link;

	preempt_disable();
	drop_all(task);
	for_each_link(link, task->signal) {
		if (link->target->kind == PMCD_TARGET_SIBLINGS) {
			drop(link);
		} else if (privileged) {
			link->state = PMCD_LINK_BARRED;
			atomic_inc(&link->target->privileged_execs);
		} else if (link->state == PMCD_LINK_DORMANT) {
			link->state = PMCD_LINK_COUNTING;
		}
	}
	refresh_current();
	preempt_enable();
}

static void on_task_exit(AND_GROUP_DEAD(void *data, struct task_struct *task))
{
	preempt_disable();
	drop_all(task);
	if (!atomic_read(&task->signal->live)) {
		drop_all(task->signal);
		drop_all(pmcd_target_key(PMCD_TARGET_OWNER, task));
	}
	refresh_current();
	preempt_enable();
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

int pmcd_follow_get(void)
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

void pmcd_follow_put(void)
{
	mutex_lock(&hooks_mutex);
	if (!--hooks_users)
		schedule_delayed_work(&unhook_work, LINGER);
	mutex_unlock(&hooks_mutex);
}

/* Access that outlasts a switch has to be renewed after each thread that runs a guest. */
int pmcd_follow_get_guests(void)
{
	return pmcd_backend.renew_access ? pmcd_follow_get() : 0;
}

void pmcd_follow_put_guests(void)
{
	if (pmcd_backend.renew_access)
		pmcd_follow_put();
}

int __init pmcd_follow_init(void)
{
	const char *missing = pmcd_hooks_find(hooks);
	int err;

	check_trace_callback_type_sched_process_exit(on_task_exit);
	check_trace_callback_type_sched_process_exec(on_exec);
	check_trace_callback_type_sched_process_fork(on_fork);
	check_trace_callback_type_sched_switch(on_switch);

	if (missing) {
		pr_err("this kernel has no %s tracepoint\n", missing);
		return -ENOENT;
	}
	err = pmcd_targets_init();
	if (!err)
		pmcd_links_init();
	return err;
}

void pmcd_follow_exit(void)
{
	cancel_delayed_work_sync(&unhook_work);
	unhook_if_unused(NULL);
	tracepoint_synchronize_unregister();
	pmcd_targets_exit();
	pmcd_links_exit();
}
