/* SPDX-License-Identifier: GPL-2.0 */
/* Which targets a task belongs to. */
#ifndef PMCD_LINK_H
#define PMCD_LINK_H

#include <linux/hashtable.h>
#include <linux/spinlock.h>

#include "target.h"

/**
 * enum pmcd_link_state - what a target does about one of its processes
 * @PMCD_LINK_COUNTING: it counts it
 * @PMCD_LINK_DORMANT: nothing, until the process execs
 * @PMCD_LINK_BARRED: it only notes that the process runs, since that has become
 *	a program which the sets' opener has no right to watch
 */
enum pmcd_link_state {
	PMCD_LINK_COUNTING,
	PMCD_LINK_DORMANT,
	PMCD_LINK_BARRED,
};

/**
 * struct pmcd_link - ties a thread or a process to a target
 * @key: from pmcd_target_key(). Exit removes the link, so it needs no reference.
 * @target: that target
 * @state: which a forked child inherits
 * @next: the next link with the same key, or NULL
 * @previous: likewise
 * @by_key: in pmcd_links, for the first with its key. One task's many links then
 *	do not lengthen the search for another's, which every switch makes.
 * @by_target: in the target's list
 * @rcu: for freeing it
 * @spare: in the stock, before it is used
 */
struct pmcd_link {
	const void *key;
	struct pmcd_target *target;
	enum pmcd_link_state state;
	struct pmcd_link *next;
	struct pmcd_link *previous;
	struct hlist_node by_key;
	struct list_head by_target;
	union {
		struct rcu_head rcu;
		struct llist_node spare;
	};
};

#define PMCD_LINK_HASH_BITS	11

extern DECLARE_HASHTABLE(pmcd_links, PMCD_LINK_HASH_BITS);
/* Never taken in an interrupt or a switch: those only read, under RCU. */
extern raw_spinlock_t pmcd_links_lock;

/* The caller may not be preemptible. */
static __always_inline struct pmcd_link *pmcd_link_first(const void *key)
{
	struct pmcd_link *link;

	hash_for_each_possible_rcu(pmcd_links, link, by_key, (unsigned long)key, !preemptible()) {
		if (link->key == key)
			return link;
	}
	return NULL;
}

#define for_each_link(link, key) \
	for ((link) = pmcd_link_first(key); (link); (link) = READ_ONCE((link)->next))

void pmcd_links_init(void);
void pmcd_links_exit(void);
struct pmcd_link *pmcd_link_alloc_atomic(void);
void pmcd_link_add(struct pmcd_link *link, struct pmcd_target *target, const void *key,
		   enum pmcd_link_state state);
void pmcd_link_remove(struct pmcd_link *link);

/* Whether it was removed since it was found. The caller holds pmcd_links_lock. */
static inline bool pmcd_link_is_gone(const struct pmcd_link *link)
{
	return list_empty(&link->by_target);
}

#endif
