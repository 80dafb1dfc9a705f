// SPDX-License-Identifier: MIT
/* Measures what a begin and an end cost, by calling them as a program does. */
#define _GNU_SOURCE
#include <link.h>
#include <pmcdirect_regions.h>
#include <stdlib.h>
#include <string.h>

#include "lib/regions/costs.h"
#include "lib/results/statistics.h"

#define TRIALS	9

enum trial { NO_CALLS, USUAL, RECURSION, MISS };

static __attribute__((noinline)) void count_calls(const struct pmcd *set, const char *name,
						  uint64_t *before, uint64_t *after)
{
	pmcd_read(set, before);
	pmcd_region_begin(name);
	pmcd_region_end(name);
	/* The calls close the set if it has missed events. */
	if (pmcd_this_thread->set)
		pmcd_read(set, after);
}

static __attribute__((noinline)) void count_no_calls(const struct pmcd *set, const char *name,
						     uint64_t *before, uint64_t *after)
{
	pmcd_read(set, before);
	__asm__ __volatile__("" : : "r" (name) : "memory");
	if (pmcd_this_thread->set)
		pmcd_read(set, after);
}

static void run_trial(struct pmcd_region_thread *thread, enum trial trial, const char *name,
		      double outer[][TRIALS], double inner[][TRIALS], int number)
{
	uint64_t before[PMCD_MAX_EVENTS] = { }, after[PMCD_MAX_EVENTS] = { };
	struct pmcd_region *probe = thread->probe, **slot, *cached;

	thread->current = trial == RECURSION ? probe : probe->parent;
	slot = pmcd_cache_slot(thread, name);
	cached = *slot;
	*slot = trial == USUAL ? probe : &pmcd_no_region;
	memset(thread->spent, 0, sizeof(thread->spent));
	for (unsigned int i = 0; i < thread->nr_events; i++)
		probe->terms[i] = (struct pmcd_region_term){ };

	(trial == NO_CALLS ? count_no_calls : count_calls)(thread->set, name, before, after);

	*slot = cached;
	for (unsigned int i = 0; i < thread->nr_events; i++) {
		outer[i][number] = (int64_t)(after[i] - before[i] - thread->spent[i]);
		inner[i][number] = (int64_t)probe->terms[i].sum;
	}
}

/*
 * Fills in each event's outer and inner cost. The outer cost still includes the trial's own two
 * reads, which the trial NO_CALLS measures.
 */
static void measure(struct pmcd_region_thread *thread, enum trial trial, const char *name,
		    struct pmcd_region_term *costs)
{
	double outer[PMCD_MAX_EVENTS][TRIALS] = { }, inner[PMCD_MAX_EVENTS][TRIALS] = { };
	struct pmcd_region *current = thread->current;
	uint64_t spent[PMCD_MAX_EVENTS];

	memcpy(spent, thread->spent, sizeof(spent));
	thread->calibrating = true;
	for (int i = 0; i < TRIALS && thread->set; i++)
		run_trial(thread, trial, name, outer, inner, i);
	thread->calibrating = false;
	thread->probe->state = 0;
	thread->current = current;
	memcpy(thread->spent, spent, sizeof(spent));
	if (!thread->set)
		pmcd_thread_lose_set(thread);

	for (unsigned int i = 0; i < thread->nr_events; i++) {
		costs[i].outer = (int64_t)pmcd_median(outer[i], TRIALS);
		costs[i].inner = (int64_t)pmcd_median(inner[i], TRIALS);
	}
}

void pmcd_calibrate_thread(struct pmcd_region_thread *thread)
{
	struct pmcd_region_term none[PMCD_MAX_EVENTS], usual[PMCD_MAX_EVENTS];
	struct pmcd_region_term recursion[PMCD_MAX_EVENTS], miss[PMCD_MAX_EVENTS];
	const char *name = thread->probe->name;

	thread->probe->literal = name;
	measure(thread, NO_CALLS, name, none);
	measure(thread, USUAL, name, usual);
	measure(thread, RECURSION, name, recursion);
	measure(thread, MISS, name, miss);
	thread->calibrated = thread->set;

	for (unsigned int i = 0; thread->calibrated && i < thread->nr_events; i++) {
		thread->measuring[i] = none[i].outer;
		thread->outer[i] = usual[i].outer - none[i].outer;
		thread->inner[i] = usual[i].inner;
		thread->recursion[i] = recursion[i].outer - none[i].outer;
		thread->miss[i] = miss[i].outer - usual[i].outer;
	}
}

static int has_read_only(struct dl_phdr_info *object, size_t size, void *address)
{
	(void)size;
	for (int i = 0; i < object->dlpi_phnum; i++) {
		__auto_type segment = object->dlpi_phdr + i;

		if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) &&
		    (uintptr_t)address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
			return true;
	}
	return false;
}

static void set_costs(struct pmcd_region_thread *thread, struct pmcd_region *region,
		      const struct pmcd_region_term *costs)
{
	for (unsigned int i = 0; i < thread->nr_events; i++) {
		struct pmcd_region_term *term = &region->terms[i];
		uint64_t inner = costs ? costs[i].inner : thread->inner[i];

		/* The report takes the new cost off every sample, so adjust the earlier ones. */
		term->sum += region->samples * (inner - term->inner);
		term->inner = inner;
		term->outer = costs ? costs[i].outer - thread->measuring[i] : thread->outer[i];
	}
}

/*
 * Lets later calls find @region by @name without a detour. A name in read-only memory cannot
 * change, so its address is enough. A name in other memory, or one that comes from a second
 * address, has to be compared at each call, and the cost of that comparison is measured here.
 */
void pmcd_learn_name(struct pmcd_region_thread *thread, struct pmcd_region *region,
		     const char *name)
{
	struct pmcd_region_term costs[PMCD_MAX_EVENTS];

	if (name == region->literal || region->compared || !thread->set)
		return;
	if (region->catches_all ||
	    (region->literal == pmcd_no_literal && dl_iterate_phdr(has_read_only, (void *)name))) {
		region->literal = region->catches_all ? pmcd_no_literal : name;
		set_costs(thread, region, NULL);
		return;
	}

	thread->probe->literal = pmcd_no_literal;
	thread->probe->compared = region->name;
	measure(thread, USUAL, name, costs);
	thread->probe->compared = NULL;
	if (!thread->set)
		return;
	region->literal = pmcd_no_literal;
	region->compared = region->name;
	set_costs(thread, region, costs);
}
