/* SPDX-License-Identifier: MIT */
/* One thread's regions, and the steps that a begin and an end share. */
#ifndef PMCD_REGIONS_THREAD_H
#define PMCD_REGIONS_THREAD_H

#include <limits.h>
#include <pmcdirect.h>
#include <sys/types.h>

#include "lib/regions/tree.h"

/**
 * struct pmcd_region_thread - all that belongs to one thread
 * @current: the region that it is in, or the root
 * @cache: regions by their parent and the address of their name. A hit still has to be checked.
 * @cache_shift: takes a hash down to an index of @cache
 * @nr_events: how many events are counted
 * @set: what counts the thread, or NULL while nothing does
 * @counts: the latest reading of @set
 * @spent: what the calls themselves have counted so far. It is taken off every reading.
 * @outer: what a begin and an end with a literal name add to the regions round them
 * @inner: what they add to their own region
 * @measuring: what a trial counts with no calls in it
 * @recursion: what a call of a region inside itself costs, with its end
 * @miss: what a miss in @cache costs, beyond the part that is measured each time
 * @probe: a region outside the tree, for measuring costs
 * @calibrating: whether @probe is in use
 * @calibrated: whether the costs above are known
 * @patience: after a failed open, how many calls are to pass before the next try
 * @tree: its regions
 * @id: the thread's ID
 * @name: the name that the thread had at its first region
 * @next: the next in the list of all threads
 */
struct pmcd_region_thread {
	struct pmcd_region *current;
	struct pmcd_region **cache;
	unsigned int cache_shift;
	unsigned int nr_events;
	struct pmcd *set;
	uint64_t counts[PMCD_MAX_EVENTS];
	uint64_t spent[PMCD_MAX_EVENTS];
	uint64_t outer[PMCD_MAX_EVENTS];
	uint64_t inner[PMCD_MAX_EVENTS];
	uint64_t measuring[PMCD_MAX_EVENTS];
	uint64_t recursion[PMCD_MAX_EVENTS];
	uint64_t miss[PMCD_MAX_EVENTS];
	struct pmcd_region *probe;
	bool calibrating;
	bool calibrated;
	unsigned int patience;
	struct pmcd_region_tree tree;
	pid_t id;
	char name[16];
	struct pmcd_region_thread *next;
};

/*
 * pmcd_this_thread points here while a thread has no set. Every name misses in this one's cache, so
 * every call takes a detour.
 */
extern struct pmcd_region_thread pmcd_idle_thread;
extern struct pmcd_region pmcd_no_region;

extern __thread struct pmcd_region_thread *pmcd_this_thread
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

#define WORD_BITS	(CHAR_BIT * sizeof(uintptr_t))
/* 2 to the 64th over the golden ratio, which spreads addresses evenly whatever their stride. */
#define GOLDEN		((uintptr_t)(0x9e3779b97f4a7c15ULL >> (64 - WORD_BITS)))

static inline struct pmcd_region **pmcd_cache_slot(const struct pmcd_region_thread *thread,
						   const char *name)
{
	return &thread->cache[((uintptr_t)name + (uintptr_t)thread->current) * GOLDEN >>
			      thread->cache_shift];
}

static inline void pmcd_spend(struct pmcd_region_thread *thread, const uint64_t *cost)
{
	for (unsigned int i = 0; i < thread->nr_events; i++)
		thread->spent[i] += cost[i];
}

int pmcd_thread_read_again(struct pmcd_region_thread *thread);

/* As pmcd_read(), into the thread's counts. */
PMCD_INLINE int pmcd_thread_read(struct pmcd_region_thread *thread)
{
	return pmcd__likely(pmcd__try_read(thread->set, 0, thread->counts)) ? 0 :
	       pmcd_thread_read_again(thread);
}

struct pmcd_region_thread *pmcd_thread_alloc(void);
void pmcd_thread_fit_cache(struct pmcd_region_thread *thread);
int pmcd_thread_open_set(struct pmcd_region_thread *thread);
void pmcd_thread_lose_set(struct pmcd_region_thread *thread);
void pmcd_thread_end(struct pmcd_region_thread *thread);
void pmcd_thread_free(struct pmcd_region_thread *thread);

#endif
