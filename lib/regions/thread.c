// SPDX-License-Identifier: MIT
/* The memory and the set of one thread's regions. */
#define _GNU_SOURCE
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "lib/regions/regions.h"

/* So few regions share a slot that a miss is rare. */
#define SLOTS_PER_REGION	16
#define FEWEST_SLOTS		1024

/* It is its own parent, and so is no child of the idle thread's region. */
struct pmcd_region pmcd_no_region = { .parent = &pmcd_no_region, .literal = pmcd_no_literal };
static struct pmcd_region idle_region = { .literal = pmcd_no_literal };
static struct pmcd_region *empty_cache[] = { &pmcd_no_region, &pmcd_no_region };

struct pmcd_region_thread pmcd_idle_thread = { &idle_region, empty_cache, WORD_BITS - 1 };
__thread struct pmcd_region_thread *pmcd_this_thread = &pmcd_idle_thread;

void pmcd_thread_clear_cache(struct pmcd_region_thread *thread)
{
	for (size_t i = 0; i < (size_t)1 << (WORD_BITS - thread->cache_shift); i++)
		thread->cache[i] = &pmcd_no_region;
}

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
	free(thread->cache);
	thread->cache = cache;
	thread->cache_shift = WORD_BITS - __builtin_ctzl(slots);
	pmcd_thread_clear_cache(thread);
}

/* For the calling thread. Returns NULL if there is no memory. */
struct pmcd_region_thread *pmcd_thread_alloc(void)
{
	struct pmcd_region_thread *thread = calloc(1, sizeof(*thread));

	if (!thread)
		return NULL;
	thread->id = syscall(SYS_gettid);
	prctl(PR_GET_NAME, thread->name);
	pmcd_thread_fit_cache(thread);
	thread->tree.root = pmcd_region_alloc(NULL, "");
	if (thread->tree.root && thread->cache)
		thread->probe = pmcd_region_alloc(thread->tree.root, "");
	thread->current = thread->tree.root;
	if (thread->probe)
		return thread;
	pmcd_thread_free(thread);
	return NULL;
}

/* OpenMP may bind the thread to another CPU later, so counters are taken on all if they can be. */
int pmcd_thread_open_set(struct pmcd_region_thread *thread)
{
	const struct pmcd_region_group *group = &pmcd_region_settings.groups[thread->group];
	struct pmcd_options everywhere = { .size = sizeof(everywhere), .cpus = "all" };
	struct pmcd *set = NULL;
	int err;

	if (pmcd_region_settings.has_counters)
		pmcd_open(&set, group->list, &everywhere);
	err = set ? 0 : pmcd_open(&set, group->list, NULL);
	if (err)
		return err;
	pmcd_region_lock();
	thread->set = set;
	thread->costs = group->costs;
	pmcd_region_process.properties |= pmcd_properties(set);
	pmcd_region_unlock();
	if (thread->costs.properties != pmcd_properties(set))
		thread->costs = (struct pmcd_costs){ .properties = pmcd_properties(set) };
	pmcd_begin_watching(thread);
	pmcd_this_thread = thread;
	pmcd_need_cost(thread, CALL_USUAL);
	return 0;
}

/* The main thread may be reading the set. The frames' counts are of no use without it. */
void pmcd_thread_close_set(struct pmcd_region_thread *thread)
{
	struct pmcd *set = thread->set;

	pmcd_this_thread = &pmcd_idle_thread;
	if (!set)
		return;
	pmcd_region_lock();
	thread->set = NULL;
	pmcd_region_unlock();
	pmcd_close(set);
	thread->nested.count = 0;
	thread->loose.count = 0;
}

/* After a gap a set's totals are of no more use, and neither are the samples under way. */
void pmcd_thread_lose_set(struct pmcd_region_thread *thread)
{
	for_each_open(region, thread)
		region->state |= REGION_SPOILT;
	pmcd_thread_close_set(thread);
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
	for (unsigned int i = 0; !err && i < pmcd_nr_events(thread->set); i++)
		thread->spent[i] += thread->counts[i] - pmcd__count_at(&before.terms[i]);
	return err;
}

/* Leaves the spare terms of @counts alone. */
int pmcd_thread_read_terms(const struct pmcd_region_thread *thread, uint64_t *counts)
{
	int err = thread->set ? pmcd_read(thread->set, counts) : -EBADF;

	if (pmcd_region_settings.clock_term)
		counts[pmcd_region_settings.clock_term] = pmcd_clock_now();
	return err;
}

/* No region is charged for what the thread does from here until pmcd_thread_resume(). */
void pmcd_thread_pause(const struct pmcd_region_thread *thread, struct pmcd_pause *pause)
{
	pause->found_errno = errno;
	for_each_term(i)
		pause->counts[i] = 0;
	pause->is_valid = !pmcd_thread_read_terms(thread, pause->counts);
}

void pmcd_thread_resume(struct pmcd_region_thread *thread, const struct pmcd_pause *pause)
{
	uint64_t after[MOST_TERMS];

	for_each_term(i)
		after[i] = 0;
	if (pause->is_valid && pmcd_thread_read_terms(thread, after))
		pmcd_thread_lose_set(thread);
	else if (pause->is_valid)
		for_each_term(i)
			thread->spent[i] += after[i] - pause->counts[i] + thread->costs.miss[i];
	errno = pause->found_errno;
}

/* Only the tree is needed any more. */
void pmcd_thread_end(struct pmcd_region_thread *thread)
{
	for_each_open(region, thread)
		pmcd_machine_end(region, false);
	pmcd_thread_lose_set(thread);
	free(thread->cache);
	free(thread->nested.all);
	free(thread->loose.all);
	thread->cache = NULL;
	thread->nested.all = NULL;
	thread->loose.all = NULL;
}

void pmcd_thread_free(struct pmcd_region_thread *thread)
{
	pmcd_region_free(thread->tree.root);
	free(thread->probe);
	free(thread->cache);
	free(thread);
}
