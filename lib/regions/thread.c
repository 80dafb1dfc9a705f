// SPDX-License-Identifier: MIT
/* The memory and the set of one thread's regions. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/regions/settings.h"
#include "lib/regions/thread.h"

/* So few regions share a slot that a miss is rare. */
#define SLOTS_PER_REGION	16
#define FEWEST_SLOTS		1024

/* It is its own parent, and so is no child of the idle thread's region. */
struct pmcd_region pmcd_no_region = { .parent = &pmcd_no_region, .literal = pmcd_no_literal };
static struct pmcd_region idle_region = { .literal = pmcd_no_literal };
static struct pmcd_region *empty_cache[] = { &pmcd_no_region, &pmcd_no_region };

struct pmcd_region_thread pmcd_idle_thread = { &idle_region, empty_cache, WORD_BITS - 1 };
__thread struct pmcd_region_thread *pmcd_this_thread = &pmcd_idle_thread;

/* Without memory, the cache stays as it is. */
void pmcd_thread_fit_cache(struct pmcd_region_thread *thread)
{
	size_t wanted = SLOTS_PER_REGION * thread->tree.nr_regions, slots = FEWEST_SLOTS;
	struct pmcd_region **cache;

	while (slots < wanted)
		slots *= 2;
	if (thread->cache_shift == WORD_BITS - __builtin_ctzl(slots))
		return;
	cache = malloc(slots * sizeof(*cache));
	if (!cache)
		return;
	for (size_t i = 0; i < slots; i++)
		cache[i] = &pmcd_no_region;
	free(thread->cache);
	thread->cache = cache;
	thread->cache_shift = WORD_BITS - __builtin_ctzl(slots);
}

/* For the calling thread. Returns NULL if there is no memory. */
struct pmcd_region_thread *pmcd_thread_alloc(void)
{
	struct pmcd_region_thread *thread = calloc(1, sizeof(*thread));

	if (!thread)
		return NULL;
	thread->nr_events = pmcd_region_plan.passes->count;
	thread->id = syscall(SYS_gettid);
	prctl(PR_GET_NAME, thread->name);
	pmcd_thread_fit_cache(thread);
	if (pmcd_tree_init(&thread->tree) && thread->cache)
		thread->probe = pmcd_region_alloc(thread->tree.root, "");
	thread->current = thread->tree.root;
	if (thread->probe)
		return thread;
	pmcd_thread_free(thread);
	return NULL;
}

/* OpenMP may bind the thread to another CPU later, so the set has all of them if it can. */
int pmcd_thread_open_set(struct pmcd_region_thread *thread)
{
	struct pmcd_options everywhere = { .size = sizeof(everywhere), .cpus = "all" };
	int err = pmcd_open(&thread->set, pmcd_region_plan.passes->list, &everywhere);

	err = err ? pmcd_open(&thread->set, pmcd_region_plan.passes->list, NULL) : 0;
	if (!err)
		pmcd_this_thread = thread;
	return err;
}

/*
 * Through perf, the first read after a switch makes the set's terms anew, which no region is to be
 * charged for. pmcd_stop() does that work after its reads, so the next read shows what it took.
 */
int pmcd_thread_read_again(struct pmcd_region_thread *thread)
{
	struct pmcd_snapshot before;
	int err;

	if (!pmcd__is_me(pmcd__head_of(thread->set)->totals[0].page->totals_reader))
		return pmcd__read_again(thread->set, thread->counts);
	pmcd_stop(thread->set, &before);
	err = pmcd_read(thread->set, thread->counts);
	for (unsigned int i = 0; !err && i < thread->nr_events; i++)
		thread->spent[i] += thread->counts[i] - pmcd__count_at(&before.terms[i]);
	return err;
}

/* After a gap a set's totals are of no more use, and neither are the samples under way. */
void pmcd_thread_lose_set(struct pmcd_region_thread *thread)
{
	for (struct pmcd_region *region = thread->current; region->parent; region = region->parent)
		region->state |= REGION_SPOILT;
	pmcd_close(thread->set);
	thread->set = NULL;
	pmcd_this_thread = &pmcd_idle_thread;
}

/* Only the tree is needed any more. */
void pmcd_thread_end(struct pmcd_region_thread *thread)
{
	pmcd_thread_lose_set(thread);
	free(thread->cache);
	thread->cache = NULL;
}

void pmcd_thread_free(struct pmcd_region_thread *thread)
{
	pmcd_tree_free(&thread->tree);
	free(thread->probe);
	free(thread->cache);
	free(thread);
}
