// SPDX-License-Identifier: GPL-2.0
/* The table of links, and their memory. */
#include <linux/slab.h>

#include "link.h"

DEFINE_HASHTABLE(pmcd_links, PMCD_LINK_HASH_BITS);
DEFINE_RAW_SPINLOCK(pmcd_links_lock);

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
		struct pmcd_link *link = kmalloc(sizeof(*link), GFP_KERNEL);

		if (!link)
			return;
		llist_add(&link->spare, &spares);
		atomic_inc(&nr_spares);
	}
}

static DECLARE_WORK(restock_work, restock);

struct pmcd_link *pmcd_link_alloc_atomic(void)
{
	struct llist_node *spare;

	if (!NR_SPARES)
		return kmalloc(sizeof(struct pmcd_link), GFP_ATOMIC | __GFP_ACCOUNT | __GFP_NOWARN);

	raw_spin_lock(&pmcd_links_lock);
	spare = llist_del_first(&spares);
	raw_spin_unlock(&pmcd_links_lock);
	if (spare)
		atomic_dec(&nr_spares);
	queue_work(system_highpri_wq, &restock_work);
	return spare ? llist_entry(spare, struct pmcd_link, spare) : NULL;
}

void pmcd_link_add(struct pmcd_link *link, struct pmcd_target *target, const void *key,
		   enum pmcd_link_state state)
{
	struct pmcd_link *first = pmcd_link_first(key);

	lockdep_assert_held(&pmcd_links_lock);

	link->key = key;
	link->target = target;
	link->state = state;
	list_add(&link->by_target, &target->links);
	link->previous = first;
	link->next = first ? first->next : NULL;
	if (link->next)
		link->next->previous = link;

	if (!first) {
		hash_add_rcu(pmcd_links, &link->by_key, (unsigned long)key);
		return;
	}
	/* A switch may find it from here on. */
	smp_store_release(&first->next, link);
}

void pmcd_link_remove(struct pmcd_link *link)
{
	lockdep_assert_held(&pmcd_links_lock);

	if (link->next)
		link->next->previous = link->previous;
	if (link->previous)
		WRITE_ONCE(link->previous->next, link->next);
	else if (link->next)
		hlist_replace_rcu(&link->by_key, &link->next->by_key);
	else
		hash_del_rcu(&link->by_key);
	list_del_init(&link->by_target);
	kfree_rcu(link, rcu);
}

void __init pmcd_links_init(void)
{
	restock(NULL);
}

void pmcd_links_exit(void)
{
	struct pmcd_link *link, *following;

	cancel_work_sync(&restock_work);
	llist_for_each_entry_safe(link, following, llist_del_all(&spares), spare)
		kfree(link);
}
