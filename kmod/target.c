// SPDX-License-Identifier: GPL-2.0
/* The life of a target: sets join and leave it, and its tasks end. */
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "core.h"
#include "link.h"

static struct workqueue_struct *workqueue;
static LLIST_HEAD(ended_targets);

/* Returns whether it was running anywhere. */
static bool refresh_where_running(struct pmcd_target *target)
{
	bool found = false;
	int cpu;

	for_each_possible_cpu(cpu) {
		/* Pairs with the release that follows a part's last use. */
		if (!smp_load_acquire(&per_cpu_ptr(target->cpus, cpu)->running))
			continue;
		smp_call_function_single(cpu, pmcd_follow_refresh, target, true);
		found = true;
	}
	return found;
}

static void free_target(struct work_struct *work)
{
	struct pmcd_target *target = container_of(to_rcu_work(work), struct pmcd_target, free);

	/* A switch may have found a link just as it was removed, and others its reader since. */
	if (refresh_where_running(target))
		synchronize_rcu();
	if (target->reader.task)
		put_task_struct(target->reader.task);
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
	if (kind == PMCD_TARGET_THREAD)
		target->reader.task = get_task_struct(current);
	mutex_init(&target->reader.mutex);
	INIT_LIST_HEAD(&target->links);
	INIT_LIST_HEAD(&target->members);
	kref_init(&target->references);
	INIT_RCU_WORK(&target->free, free_target);
	for_each_possible_cpu(cpu) {
		struct pmcd_target_cpu *part = per_cpu_ptr(target->cpus, cpu);

		part->target = target;
		INIT_LIST_HEAD(&part->tallies);
	}
	return target;
}

/* On each CPU where one of the caller's threads may be running. */
static void refresh_for_caller(struct pmcd_target *target)
{
	preempt_disable();
	on_each_cpu_mask(target->kind == PMCD_TARGET_THREAD || thread_group_empty(current) ?
			 cpumask_of(smp_processor_id()) : cpu_online_mask,
			 pmcd_follow_refresh, target, true);
	preempt_enable();
}

static struct pmcd_target *create_target(enum pmcd_target_kind kind, enum pmcd_link_state state)
{
	struct pmcd_link *link = kmalloc(sizeof(*link), GFP_KERNEL_ACCOUNT);
	struct pmcd_target *target = link ? alloc_target(kind) : NULL;

	if (!target) {
		kfree(link);
		return NULL;
	}
	raw_spin_lock(&pmcd_links_lock);
	pmcd_link_add(link, target, pmcd_target_key(kind, current), state);
	raw_spin_unlock(&pmcd_links_lock);
	if (state == PMCD_LINK_COUNTING && kind != PMCD_TARGET_OWNER)
		refresh_for_caller(target);
	return target;
}

/* One that has the caller and nobody else. Also gives how many sets follow the caller so. */
static struct pmcd_target *find_target(enum pmcd_target_kind kind, enum pmcd_link_state state,
				       unsigned int *nr_sets)
{
	const void *key = pmcd_target_key(kind, current);
	struct pmcd_target *found = NULL;
	struct pmcd_link *link;

	*nr_sets = 0;
	preempt_disable();
	raw_spin_lock(&pmcd_links_lock);
	for_each_link(link, key) {
		*nr_sets += link->target->nr_sets;
		if (link->target->kind == kind && link->state == state &&
		    list_is_singular(&link->target->links))
			found = link->target;
	}
	raw_spin_unlock(&pmcd_links_lock);
	preempt_enable();
	return found;
}

static bool has_limit(enum pmcd_target_kind kind)
{
	return kind != PMCD_TARGET_SIBLINGS && kind != PMCD_TARGET_OWNER;
}

/* Puts @member into such a target of the calling thread or process. */
int pmcd_target_join(struct pmcd_member *member, enum pmcd_target_kind kind, bool from_exec,
		     struct pmcd_refusal *why)
{
	enum pmcd_link_state state = from_exec ? PMCD_LINK_DORMANT : PMCD_LINK_COUNTING;
	unsigned int nr_sets;
	struct pmcd_target *target = find_target(kind, state, &nr_sets);

	lockdep_assert_held(&pmcd_mutex);

	if (has_limit(kind) && nr_sets >= PMCD_MAX_SETS)
		return pmcd_refuse(why, PMCD_REASON_TOO_MANY_SETS);
	if (target)
		kref_get(&target->references);
	else
		target = create_target(kind, state);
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

/* The caller is one of the target's tasks. When this returns, all of them have the access. */
void pmcd_target_give_access(struct pmcd_member *member, unsigned int access)
{
	lockdep_assert_held(&pmcd_mutex);

	if (change_access(member, access))
		refresh_for_caller(member->target);
}

static void remove_links(struct pmcd_target *target)
{
	struct pmcd_link *link, *following;

	raw_spin_lock(&pmcd_links_lock);
	list_for_each_entry_safe(link, following, &target->links, by_target)
		pmcd_link_remove(link);
	raw_spin_unlock(&pmcd_links_lock);
}

/* It waits for no switch: one that is under way finds a target with nothing to count. */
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
		remove_links(target);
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

/* Its last task has gone. The tracepoint that tells is atomic, so its sets end later. */
void pmcd_target_note_end(struct pmcd_target *target)
{
	lockdep_assert_held(&pmcd_links_lock);

	kref_get(&target->references);
	llist_add(&target->ended, &ended_targets);
	queue_work(workqueue, &reap_work);
}

/* The caller gets a reference to each. */
struct llist_node *pmcd_targets_take_ended(void)
{
	return llist_del_all(&ended_targets);
}

int __init pmcd_targets_init(void)
{
	workqueue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND, 0);
	return workqueue ? 0 : -ENOMEM;
}

/* There are no sets any more, but they and their targets may still be waiting for RCU. */
void pmcd_targets_flush(void)
{
	flush_workqueue(workqueue);
	rcu_barrier();
	flush_workqueue(workqueue);
}

void pmcd_targets_exit(void)
{
	destroy_workqueue(workqueue);
}
