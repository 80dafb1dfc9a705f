// SPDX-License-Identifier: MIT
/*
 * The usual begin and end. Each takes the same instructions every time, so that what it costs can
 * be measured once and taken off. Anything unusual goes to detours.c, which measures itself.
 */
#include "lib/regions/regions.h"

#define unlikely(test)	__builtin_expect(!!(test), 0)

/* Not strcmp(), whose instructions depend on where the two texts lie. */
PMCD_INLINE bool is_same_text(const char *a, const char *b)
{
	for (; *a == *b; a++, b++) {
		if (!*a)
			return true;
	}
	return false;
}

PMCD_INLINE bool is_named(const struct pmcd_region *region, const char *name)
{
	return name == region->literal ||
	       (region->compared && name && is_same_text(name, region->compared));
}

/* The cost that is taken off includes one whole comparison, which the way to a detour lacks. */
PMCD_INLINE void compare_in_full(const struct pmcd_region *region, const char *name)
{
	__asm__ __volatile__("" : : "r" (is_named(region, name)));
}

/* As pmcd_read(), into the thread's counts. */
PMCD_INLINE int read_set(struct pmcd_region_thread *thread)
{
	return pmcd__likely(pmcd__try_read(thread->set, 0, thread->counts)) ? 0 :
	       pmcd_thread_read_again(thread);
}

PMCD_INLINE void note_start(const struct pmcd_region_thread *thread, struct pmcd_region *region,
			    unsigned int i)
{
	region->terms[i].start = thread->counts[i] - thread->spent[i] - region->terms[i].sum;
}

PMCD_INLINE void add_sample(struct pmcd_region_thread *thread, struct pmcd_region *region,
			    unsigned int i)
{
	struct pmcd_region_term *term = &region->terms[i];
	uint64_t spent = thread->spent[i];

	term->sum = thread->counts[i] - spent - term->start;
	thread->spent[i] = spent + term->outer;
}

/* Another thread may look at any time, so the current region changes after its terms. */
PMCD_INLINE void move_to(struct pmcd_region_thread *thread, struct pmcd_region *region)
{
	pmcd__barrier();
	thread->current = region;
}

PMCD_INLINE void read_clock(struct pmcd_region_thread *thread)
{
	if (pmcd_region_settings.clock_term)
		thread->counts[pmcd_region_settings.clock_term] = pmcd_clock_now();
}

static NOINLINE void finish_begin(struct pmcd_region_thread *thread, struct pmcd_region *region)
{
	read_clock(thread);
	for (unsigned int i = 2; i < pmcd_region_settings.nr_terms; i++)
		note_start(thread, region, i);
	move_to(thread, region);
	if (unlikely(!*thread->is_calm))
		pmcd_notice_threads(thread, region, false);
	pmcd__fence();
}

static NOINLINE void finish_end(struct pmcd_region_thread *thread, struct pmcd_region *region)
{
	read_clock(thread);
	for (unsigned int i = 2; i < pmcd_region_settings.nr_terms; i++)
		add_sample(thread, region, i);
	region->tally.samples++;
	move_to(thread, region->parent);
	if (unlikely(!*thread->is_calm))
		pmcd_notice_threads(thread, region, true);
}

void pmcd_region_begin(const char *name)
{
	struct pmcd_region_thread *thread = pmcd_this_thread;
	struct pmcd_region *parent = thread->current, *region = *pmcd_cache_slot(thread, name);

	if (unlikely(region->parent != parent || !is_named(region, name))) {
		region = pmcd_begin_by_detour(name, region->parent == parent && region->compared);
		if (!region)
			return;
		compare_in_full(region, name);
		thread = pmcd_this_thread;
	}

	if (unlikely(read_set(thread))) {
		thread->current = region;
		return pmcd_thread_lose_set(thread);
	}
	note_start(thread, region, 0);
	note_start(thread, region, 1);
	if (unlikely(!*thread->is_plain))
		return finish_begin(thread, region);
	move_to(thread, region);
	pmcd__fence_for(thread->set);
}

void pmcd_region_end(const char *name)
{
	struct pmcd_region_thread *thread = pmcd_this_thread;
	struct pmcd_region *region = thread->current;

	if (unlikely(region->state || !is_named(region, name))) {
		if (name == region->literal &&
		    (region->state & REGION_LEVEL) > region->frame_level) {
			region->state--;
			return;
		}
		region = pmcd_end_by_detour(name);
		if (!region)
			return;
		compare_in_full(region, name);
		thread = pmcd_this_thread;
	}

	pmcd__fence_for(thread->set);
	if (unlikely(read_set(thread))) {
		pmcd_abandon(thread, true);
		return pmcd_thread_lose_set(thread);
	}
	add_sample(thread, region, 0);
	add_sample(thread, region, 1);
	if (unlikely(!*thread->is_plain))
		return finish_end(thread, region);
	region->tally.samples++;
	move_to(thread, region->parent);
}
