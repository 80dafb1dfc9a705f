// SPDX-License-Identifier: GPL-2.0
/* The life of a target: sets join it and leave it, and its tasks end. */
#include <linux/irq_work.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "base/access.h"
#include "base/refusal.h"
#include "core/lock.h"
#include "internals/sched.h"
#include "task/binding.h"
#include "task/membership.h"
#include "task/set.h"
#include "task/switch.h"
#include "task/target.h"

static struct workqueue_struct *workqueue;

/* Refreshes @target on each CPU where it is running. Returns whether there was any. */
static bool refresh_where_running(struct pmcd_target *target)
{
	bool found = false;
	int cpu;

	for_each_possible_cpu(cpu) {
		/* Pairs with the release that follows the last use of a target_cpu. */
		if (!smp_load_acquire(&per_cpu_ptr(target->cpus, cpu)->running))
			continue;
		smp_call_function_single(cpu, pmcd_refresh_target, target, true);
		found = true;
	}
	return found;
}

static void free_target(struct work_struct *work)
{
	struct pmcd_target *target = container_of(to_rcu_work(work), struct pmcd_target, free);

	/*
	 * A switch may have found a binding just as that was removed, and left the target
	 * running. Other CPUs may since have found its reader there, so wait for them too.
	 */
	if (refresh_where_running(target))
		synchronize_rcu();
	if (target->reader.task) {
		mmdrop(target->reader.mm);
		put_task_struct(target->reader.task);
	}
	free_percpu(target->cpus);
	kfree(target);
}

static void release_target(struct kref *references)
{
	struct pmcd_target *target = container_of(references, struct pmcd_target, references);

	queue_rcu_work(workqueue, &target->free);
}

void pmcd_target_put(struct pmcd_target *target)
{
	kref_put(&target->references, release_target);
}

/*
 * Ends the sets of a target whose tasks have gone. This runs before the next request, so
 * whoever has seen a program exit finds its counters free.
 */
static void end_members(struct pmcd_deferred *ended)
{
	struct pmcd_target *target = container_of(ended, struct pmcd_target, ended);
	struct pmcd_member *member, *next;

	list_for_each_entry_safe(member, next, &target->members, node) {
		if (member->on_end)
			member->on_end(member->set);
		cond_resched();
	}
	pmcd_target_put(target);
}

static struct pmcd_target *alloc_target(enum pmcd_target_kind kind)
{
	struct pmcd_target *target = kzalloc(sizeof(*target), GFP_KERNEL_ACCOUNT);
	int cpu;

	if (!target)
		return NULL;
	target->cpus = __alloc_percpu_gfp(sizeof(struct pmcd_target_cpu),
					  __alignof__(struct pmcd_target_cpu), GFP_KERNEL_ACCOUNT);
	if (!target->cpus) {
		kfree(target);
		return NULL;
	}

	target->kind = kind;
	target->ended.function = end_members;
	if (kind == PMCD_TARGET_THREAD) {
		target->reader.task = get_task_struct(current);
		target->reader.mm = current->mm;
		target->reader.execs = pmcd_task_execs(current);
		mmgrab(current->mm);
	}
	mutex_init(&target->reader.mutex);
	INIT_LIST_HEAD(&target->bindings);
	INIT_LIST_HEAD(&target->members);
	kref_init(&target->references);
	INIT_RCU_WORK(&target->free, free_target);
	for_each_possible_cpu(cpu) {
		struct pmcd_target_cpu *target_cpu = per_cpu_ptr(target->cpus, cpu);

		target_cpu->target = target;
		INIT_LIST_HEAD(&target_cpu->counts);
	}
	return target;
}

/* The thread that @member's set counts, or a thread of the process that it counts. */
static struct task_struct *task_of(const struct pmcd_member *member)
{
	return member->set->attached_to ?: current;
}

/* Refreshes @target on each CPU where @task, or another thread of its process, may be running. */
static void refresh_for(struct task_struct *task, struct pmcd_target *target)
{
	bool only_here = task == current &&
			 (target->kind == PMCD_TARGET_THREAD || thread_group_empty(current));

	preempt_disable();
	on_each_cpu_mask(only_here ? cpumask_of(smp_processor_id()) : cpu_online_mask,
			 pmcd_refresh_target, target, true);
	preempt_enable();
}

static struct pmcd_target *create_target(struct task_struct *task, enum pmcd_target_kind kind,
					 enum pmcd_binding_state state)
{
	struct pmcd_task_binding *binding = kmalloc(sizeof(*binding), GFP_KERNEL_ACCOUNT);
	struct pmcd_target *target = binding ? alloc_target(kind) : NULL;

	if (!target) {
		kfree(binding);
		return NULL;
	}
	raw_spin_lock(&pmcd_bindings_lock);
	pmcd_binding_add(binding, target, pmcd_target_key(kind, task), state);
	raw_spin_unlock(&pmcd_bindings_lock);
	if (state == PMCD_BINDING_COUNTING && kind != PMCD_TARGET_OWNER)
		refresh_for(task, target);
	return target;
}

/*
 * Finds a target of that kind which has @task and nobody else, or returns NULL. *@nr_sets
 * receives how many sets count that thread, or its process, already.
 */
static struct pmcd_target *find_target(struct task_struct *task, enum pmcd_target_kind kind,
				       enum pmcd_binding_state state, unsigned int *nr_sets)
{
	const void *key = pmcd_target_key(kind, task);
	struct pmcd_target *found = NULL;
	struct pmcd_task_binding *binding;

	*nr_sets = 0;
	preempt_disable();
	raw_spin_lock(&pmcd_bindings_lock);
	for_each_binding(binding, key) {
		*nr_sets += binding->target->nr_sets;
		if (binding->target->kind == kind && binding->state == state &&
		    list_is_singular(&binding->target->bindings))
			found = binding->target;
	}
	raw_spin_unlock(&pmcd_bindings_lock);
	preempt_enable();
	return found;
}

static bool has_limit(enum pmcd_target_kind kind)
{
	return kind != PMCD_TARGET_SIBLINGS && kind != PMCD_TARGET_OWNER;
}

/* Puts @member into a target of that kind, for the caller or the task that its set attaches to. */
int pmcd_target_join(struct pmcd_member *member, enum pmcd_target_kind kind, bool from_exec,
		     struct pmcd_refusal *why)
{
	enum pmcd_binding_state state = from_exec ? PMCD_BINDING_ENABLE_ON_EXEC :
						    PMCD_BINDING_COUNTING;
	unsigned int nr_sets;
	struct pmcd_target *target = find_target(task_of(member), kind, state, &nr_sets);

	lockdep_assert_held(&pmcd_mutex);

	if (has_limit(kind) && nr_sets >= PMCD_MAX_SETS)
		return pmcd_refuse(why, PMCD_REASON_TOO_MANY_SETS);
	if (target)
		kref_get(&target->references);
	else
		target = create_target(task_of(member), kind, state);
	if (!target)
		return -ENOMEM;

	member->target = target;
	list_add(&member->node, &target->members);
	target->nr_sets += has_limit(kind);
	return 0;
}

/* Returns whether the target's access has changed. */
static bool change_access(struct pmcd_member *member, unsigned int access)
{
	struct pmcd_target *target = member->target;
	unsigned int before = target->access;

	target->nr_reading += !!(access & PMCD_ACCESS_READ) - !!(member->access & PMCD_ACCESS_READ);
	target->nr_incrementing += !!(access & PMCD_ACCESS_INCREMENT) -
				   !!(member->access & PMCD_ACCESS_INCREMENT);
	member->access = access;
	WRITE_ONCE(target->access, (target->nr_reading ? PMCD_ACCESS_READ : 0) |
				   (target->nr_incrementing ? PMCD_ACCESS_INCREMENT : 0));
	return target->access != before;
}

/* When this returns, all of the target's tasks have the access. */
void pmcd_target_give_access(struct pmcd_member *member, unsigned int access)
{
	lockdep_assert_held(&pmcd_mutex);

	if (change_access(member, access))
		refresh_for(task_of(member), member->target);
}

static void remove_bindings(struct pmcd_target *target)
{
	struct pmcd_task_binding *binding, *following;

	raw_spin_lock(&pmcd_bindings_lock);
	list_for_each_entry_safe(binding, following, &target->bindings, by_target)
		pmcd_binding_remove(binding);
	raw_spin_unlock(&pmcd_bindings_lock);
}

/* This waits for no switch. A switch that is under way finds a target with nothing to count. */
void pmcd_target_leave(struct pmcd_member *member)
{
	struct pmcd_target *target = member->target;
	bool changed;

	lockdep_assert_held(&pmcd_mutex);

	if (!target)
		return;
	changed = change_access(member, 0);
	target->nr_sets -= has_limit(target->kind);
	list_del(&member->node);
	member->target = NULL;

	if (list_empty(&target->members))
		remove_bindings(target);
	if (changed || list_empty(&target->members))
		refresh_where_running(target);
	pmcd_target_put(target);
}

/* Taking the lock is what ends the sets. */
static void reap(struct work_struct *work)
{
	pmcd_lock();
	pmcd_unlock();
}

static DECLARE_WORK(reap_work, reap);

/* The target's last task has gone. The tracepoint may not sleep, so the sets are ended later. */
void pmcd_target_note_end(struct pmcd_target *target)
{
	lockdep_assert_held(&pmcd_bindings_lock);

	kref_get(&target->references);
	pmcd_defer_to_lock(&target->ended);
	queue_work(workqueue, &reap_work);
}

static void reap_soon(struct irq_work *work)
{
	queue_work(workqueue, &reap_work);
}

static DEFINE_IRQ_WORK(reap_irq_work, reap_soon);

/*
 * Like pmcd_target_note_end(), but for a switch. There no task may be woken, and the target may
 * already have lost its last reference.
 */
void pmcd_target_note_end_in_switch(struct pmcd_target *target)
{
	if (!kref_get_unless_zero(&target->references))
		return;
	pmcd_defer_to_lock(&target->ended);
	irq_work_queue(&reap_irq_work);
}

int __init pmcd_targets_init(void)
{
	workqueue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND, 0);
	return workqueue ? 0 : -ENOMEM;
}

/* There are no sets any more, but they and their targets may still be waiting for RCU. */
void pmcd_targets_flush(void)
{
	irq_work_sync(&reap_irq_work);
	flush_workqueue(workqueue);
	rcu_barrier();
	flush_workqueue(workqueue);
}

void pmcd_targets_exit(void)
{
	destroy_workqueue(workqueue);
}
