// SPDX-License-Identifier: GPL-2.0
/*
 * The best hook: the scheduler's tracepoints, which keep bindings and running targets true
 * over switch, fork, exec and exit.
 */
#include <linux/slab.h>
#include <linux/smp.h>
#include <trace/events/sched.h>

#include "base/backend.h"
#include "base/tracepoints.h"
#include "compat/compat.h"
#include "core/cpu.h"
#include "internals/sched.h"
#include "task/binding.h"
#include "task/hook.h"
#include "task/live_pages.h"
#include "task/membership.h"
#include "task/running.h"
#include "task/switch.h"
#include "task/target.h"

/* Most switches concern no counted task, and should find that out without making a call. */
static void on_switch(AND_PREV_STATE(void *data, bool preempt, struct task_struct *prev,
				     struct task_struct *next))
{
	const struct pmcd_cpu *cpu = this_cpu_ptr(&pmcd_cpus);

	if (cpu->task_is_counted || cpu->open_access || pmcd_binding_first(next) ||
	    pmcd_binding_first(next->signal))
		pmcd_switch_to(next);
}

static void inherit(struct pmcd_task_binding *parent, struct task_struct *child)
{
	struct pmcd_task_binding *binding = pmcd_binding_alloc_atomic();
	bool closed;

	if (!binding) {
		atomic_inc(&parent->target->lost_children);
		return;
	}

	raw_spin_lock(&pmcd_bindings_lock);
	closed = pmcd_binding_is_gone(parent);
	if (!closed)
		pmcd_binding_add(binding, parent->target, child->signal, parent->state);
	raw_spin_unlock(&pmcd_bindings_lock);
	if (closed)
		kfree_rcu(binding, rcu);
}

static void notify_on_cpu(void *unused)
{
	pmcd_cpu_notify();
}

/*
 * A thread can be joined before it reaches the exit tracepoint, and a new one may
 * then get its token. If it has been switched out, its pages name nobody already.
 */
static void revoke_exiting_readers(struct task_struct *parent)
{
	int cpu;

	for_each_online_cpu(cpu) {
		/* Pairs with forget_reader(). */
		struct pmcd_reader *reader = smp_load_acquire(&per_cpu(pmcd_running, cpu).reader);

		if (reader && same_thread_group(reader->task, parent) &&
		    READ_ONCE(reader->task->flags) & PF_EXITING)
			smp_call_function_single(cpu, notify_on_cpu, NULL, true);
	}
}

static void lend_memory(struct task_struct *child)
{
	struct pmcd_reader *reader;
	unsigned long flags;

	local_irq_save(flags);
	reader = __this_cpu_read(pmcd_running.reader);
	if (reader)
		pmcd_reader_lend_memory(reader, child);
	local_irq_restore(flags);
}

static void on_new_process(struct task_struct *parent, struct task_struct *child)
{
	struct pmcd_task_binding *binding;

	if (child->mm == parent->mm)
		lend_memory(child);
	else if (child->mm && pmcd_backend.forked)
		pmcd_backend.forked(parent->mm, child->mm);

	for_each_binding(binding, parent->signal) {
		if (binding->target->kind == PMCD_TARGET_FAMILY)
			inherit(binding, child);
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

static void unbind(struct pmcd_task_binding *binding)
{
	struct pmcd_target *target = binding->target;

	raw_spin_lock(&pmcd_bindings_lock);
	if (!pmcd_binding_is_gone(binding)) {
		pmcd_binding_remove(binding);
		if (list_empty(&target->bindings))
			pmcd_target_note_end(target);
	}
	raw_spin_unlock(&pmcd_bindings_lock);
}

static void unbind_all(const void *key)
{
	struct pmcd_task_binding *binding;

	for_each_binding(binding, key)
		unbind(binding);
}

static void follow_exec(const void *key, bool privileged)
{
	struct pmcd_task_binding *binding;

	for_each_binding(binding, key) {
		enum pmcd_target_kind kind = binding->target->kind;

		if (kind == PMCD_TARGET_THREAD || kind == PMCD_TARGET_SIBLINGS) {
			unbind(binding);
		} else if (privileged) {
			binding->state = PMCD_BINDING_DENIED;
			atomic_inc(&binding->target->privileged_execs);
		} else if (binding->state == PMCD_BINDING_ENABLE_ON_EXEC) {
			binding->state = PMCD_BINDING_COUNTING;
		}
	}
}

/* By now the process has no other thread. */
static void on_exec(void *data, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *binary)
{
	bool privileged = pmcd_exec_is_privileged(binary);

	preempt_disable();
	follow_exec(task, privileged);
	follow_exec(task->signal, privileged);
	pmcd_refresh_current();
	preempt_enable();
}

static void on_task_exit(AND_GROUP_DEAD(void *data, struct task_struct *task))
{
	preempt_disable();
	unbind_all(task);
	if (pmcd_process_is_dead(task)) {
		unbind_all(task->signal);
		unbind_all(pmcd_target_key(PMCD_TARGET_OWNER, task));
	}
	pmcd_refresh_current();
	preempt_enable();
}

static struct pmcd_probe probes[] = {
	{ "sched_process_exit", on_task_exit },
	{ "sched_process_exec", on_exec },
	{ "sched_process_fork", on_fork },
	{ "sched_switch", on_switch },
	{ }
};

static int start(void)
{
	const char *missing = probes->tracepoint ? NULL : pmcd_probes_find(probes);

	check_trace_callback_type_sched_process_exit(on_task_exit);
	check_trace_callback_type_sched_process_exec(on_exec);
	check_trace_callback_type_sched_process_fork(on_fork);
	check_trace_callback_type_sched_switch(on_switch);

	return pmcd_assume(PMCD_ASSUME_HOOK, !missing) ? pmcd_probes_register(probes) : 0;
}

static void stop(void)
{
	if (pmcd_hook_follows_threads())
		pmcd_probes_unregister(probes);
}

const struct pmcd_hook_ops pmcd_hook = {
	.kind	= PMCD_HOOK_TRACEPOINTS,
	.start	= start,
	.stop	= stop,
};
