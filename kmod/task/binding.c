// SPDX-License-Identifier: GPL-2.0
/* The table of bindings, and their memory. */
#include <linux/slab.h>

#include "task/binding.h"
#include "task/target.h"

DEFINE_HASHTABLE(pmcd_bindings, PMCD_BINDING_HASH_BITS);
DEFINE_RAW_SPINLOCK(pmcd_bindings_lock);

/*
 * The fork tracepoint is atomic, and there a real-time kernel cannot allocate
 * at all. It takes bindings from this stock instead.
 */
#define NR_SPARES	(IS_ENABLED(CONFIG_PREEMPT_RT) ? 256 : 0)

static LLIST_HEAD(spares);
static atomic_t nr_spares;

static void restock(struct work_struct *work)
{
	while (atomic_read(&nr_spares) < NR_SPARES) {
		struct pmcd_task_binding *binding = kmalloc(sizeof(*binding), GFP_KERNEL);

		if (!binding)
			return;
		llist_add(&binding->spare, &spares);
		atomic_inc(&nr_spares);
	}
}

static DECLARE_WORK(restock_work, restock);

struct pmcd_task_binding *pmcd_binding_alloc_atomic(void)
{
	struct llist_node *spare;

	if (!NR_SPARES)
		return kmalloc(sizeof(struct pmcd_task_binding),
			       GFP_ATOMIC | __GFP_ACCOUNT | __GFP_NOWARN);

	raw_spin_lock(&pmcd_bindings_lock);
	spare = llist_del_first(&spares);
	raw_spin_unlock(&pmcd_bindings_lock);
	if (spare)
		atomic_dec(&nr_spares);
	queue_work(system_highpri_wq, &restock_work);
	return spare ? llist_entry(spare, struct pmcd_task_binding, spare) : NULL;
}

void pmcd_binding_add(struct pmcd_task_binding *binding, struct pmcd_target *target,
		      const void *key, enum pmcd_binding_state state)
{
	struct pmcd_task_binding *first = pmcd_binding_first(key);

	lockdep_assert_held(&pmcd_bindings_lock);

	binding->key = key;
	binding->target = target;
	binding->state = state;
	list_add(&binding->by_target, &target->bindings);
	binding->previous = first;
	binding->next = first ? first->next : NULL;
	if (binding->next)
		binding->next->previous = binding;

	if (!first) {
		hash_add_rcu(pmcd_bindings, &binding->by_key, (unsigned long)key);
		return;
	}
	/* A switch may find it from here on. */
	smp_store_release(&first->next, binding);
}

void pmcd_binding_remove(struct pmcd_task_binding *binding)
{
	lockdep_assert_held(&pmcd_bindings_lock);

	if (binding->next)
		binding->next->previous = binding->previous;
	if (binding->previous)
		WRITE_ONCE(binding->previous->next, binding->next);
	else if (binding->next)
		hlist_replace_rcu(&binding->by_key, &binding->next->by_key);
	else
		hash_del_rcu(&binding->by_key);
	list_del_init(&binding->by_target);
	kfree_rcu(binding, rcu);
}

void __init pmcd_bindings_init(void)
{
	restock(NULL);
}

void pmcd_bindings_exit(void)
{
	struct pmcd_task_binding *binding, *following;

	cancel_work_sync(&restock_work);
	llist_for_each_entry_safe(binding, following, llist_del_all(&spares), spare)
		kfree(binding);
}
