// SPDX-License-Identifier: MIT
/*
 * The usual begin and end. Each takes the same instructions every time, so that what it costs can
 * be measured once and taken off. Anything unusual goes to detours.c, which measures itself.
 */
#include <pmcdirect_regions.h>

#include "lib/regions/detours.h"
#include "lib/regions/thread.h"

#define unlikely(test)	__builtin_expect(!!(test), 0)

/* The first two go without a loop. With one event, the second is a spare. */
#define for_each_term(thread, step, ...) do {					\
	step(0, __VA_ARGS__);							\
	step(1, __VA_ARGS__);							\
	for (unsigned int i_ = 2; unlikely(i_ < (thread)->nr_events); i_++)	\
		step(i_, __VA_ARGS__);						\
} while (0)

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

/*
 * The cost that is taken off includes one comparison, which the way to a detour may have skipped.
 */
PMCD_INLINE void compare_unless(bool has_compared, const struct pmcd_region *region,
				const char *name)
{
	__asm__ __volatile__("" : : "r" (has_compared || is_named(region, name)));
}

PMCD_INLINE void note_start(unsigned int i, const struct pmcd_region_thread *thread,
			    struct pmcd_region *region, const uint64_t *counts)
{
	region->terms[i].start = counts[i] - thread->spent[i];
}

PMCD_INLINE void add_sample(unsigned int i, struct pmcd_region_thread *thread,
			    struct pmcd_region *region, const uint64_t *counts)
{
	struct pmcd_region_term *term = &region->terms[i];
	uint64_t spent = thread->spent[i];

	term->sum += counts[i] - spent - term->start;
	thread->spent[i] = spent + term->outer;
}

void pmcd_region_begin(const char *name)
{
	struct pmcd_region_thread *thread = pmcd_this_thread;
	struct pmcd_region *parent = thread->current, *region = *pmcd_cache_slot(thread, name);

	if (unlikely(region->parent != parent || !is_named(region, name))) {
		bool has_compared = region->parent == parent && region->compared;

		if (name == parent->literal) {
			parent->state++;
			parent->recursions++;
			pmcd_spend(thread, thread->recursion);
			return;
		}
		region = pmcd_begin_by_detour(name);
		if (!region)
			return;
		compare_unless(has_compared, region, name);
		thread = pmcd_this_thread;
	}

	thread->current = region;
	if (unlikely(pmcd_thread_read(thread))) {
		pmcd_thread_lose_set(thread);
		return;
	}
	for_each_term(thread, note_start, thread, region, thread->counts);
	pmcd__fence_for(thread->set);
}

void pmcd_region_end(const char *name)
{
	struct pmcd_region_thread *thread = pmcd_this_thread;
	struct pmcd_region *region = thread->current;

	if (unlikely(region->state || !is_named(region, name))) {
		bool has_compared = !region->state && region->compared;

		if (name == region->literal && region->state & ~REGION_FLAGS) {
			region->state--;
			return;
		}
		region = pmcd_end_by_detour(name);
		if (!region)
			return;
		compare_unless(has_compared, region, name);
		thread = pmcd_this_thread;
	}

	thread->current = region->parent;
	pmcd__fence_for(thread->set);
	if (unlikely(pmcd_thread_read(thread))) {
		region->invalid++;
		pmcd_thread_lose_set(thread);
		return;
	}
	for_each_term(thread, add_sample, thread, region, thread->counts);
	region->samples++;
}
