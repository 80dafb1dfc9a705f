// SPDX-License-Identifier: MIT
/*
 * A begin or an end that is not the usual one: a new name, a mistake, or a thread with no set.
 * A detour reads the counters before and after its work, so that no region is charged for it.
 */
#include <errno.h>
#include <string.h>

#include "lib/regions/costs.h"
#include "lib/regions/detours.h"
#include "lib/regions/process.h"

#define MOST_REGIONS	100000
#define MOST_NAME_BYTES	1023
/* After a failed open, a thread lets this many calls pass before it tries again. */
#define PATIENCE	1000

#define TOO_MANY	"(too many or too deep)"
#define NO_NAME		"(name missing or too long)"

/*
 * Tries to open a set for a thread that has none. Returns the thread, with or without a set, or
 * NULL if this call is to be ignored.
 */
static struct pmcd_region_thread *revive(void)
{
	struct pmcd_region_thread *thread = pmcd_process_thread();

	if (!thread || thread->calibrating)
		return NULL;
	pmcd_thread_lose_set(thread);
	if (thread->patience && thread->patience--)
		return thread;
	if (pmcd_process_open_set(thread))
		thread->patience = PATIENCE;
	else if (!thread->calibrated)
		pmcd_calibrate_thread(thread);
	return thread;
}

static bool is_usable(const char *name)
{
	return name && strnlen(name, MOST_NAME_BYTES + 1) <= MOST_NAME_BYTES;
}

/* Returns NULL if there is no memory. */
static struct pmcd_region *find_or_add(struct pmcd_region_thread *thread, const char *name)
{
	struct pmcd_region *parent = thread->current, *region = NULL;
	const char *stand_in = is_usable(name) ? NULL : NO_NAME;

	if (!stand_in)
		region = pmcd_tree_find(&thread->tree, parent, name);
	if (region)
		return region;
	if (!stand_in && (parent->depth >= MOST_DEPTH || thread->tree.nr_regions >= MOST_REGIONS))
		stand_in = TOO_MANY;
	region = stand_in ? pmcd_tree_find(&thread->tree, parent, stand_in) : NULL;
	if (region)
		return region;

	region = pmcd_process_add_region(thread, stand_in ?: name);
	if (region)
		region->catches_all = stand_in;
	pmcd_thread_fit_cache(thread);
	return region;
}

static bool answers_to(const struct pmcd_region *region, const char *name)
{
	return region->catches_all || (region->parent && name && !strcmp(region->name, name));
}

static struct pmcd_region *begin(struct pmcd_region_thread *thread, const char *name)
{
	struct pmcd_region *region = thread->current;

	if (thread->calibrating)
		return thread->probe;
	if (answers_to(region, name)) {
		region->state++;
		region->recursions++;
		return NULL;
	}
	region = find_or_add(thread, name);
	if (!region)
		return NULL;
	pmcd_learn_name(thread, region, name);
	*pmcd_cache_slot(thread, name) = region;
	return region;
}

/* Leaves the current region without a sample. */
static void abandon(struct pmcd_region_thread *thread, bool has_end)
{
	struct pmcd_region *region = thread->current;

	if (!(region->state & REGION_INHERITED)) {
		region->invalid++;
		region->unended += !has_end + (region->state & ~REGION_FLAGS);
	}
	region->state = 0;
	thread->current = region->parent;
}

static struct pmcd_region *end(struct pmcd_region_thread *thread, const char *name)
{
	struct pmcd_region *region = thread->current;

	while (region && !answers_to(region, name))
		region = region->parent;
	if (!region) {
		region = find_or_add(thread, name);
		if (region)
			region->stray_ends++;
		return NULL;
	}

	while (thread->current != region)
		abandon(thread, false);
	if (region->state & ~REGION_FLAGS) {
		region->state--;
		return NULL;
	}
	pmcd_learn_name(thread, region, name);
	if (!region->state)
		return region;
	abandon(thread, true);
	return NULL;
}

/* Returns the region whose counters the caller is to read, or NULL if there is no more to do. */
static __attribute__((noinline)) struct pmcd_region *
take_detour(struct pmcd_region *(*step)(struct pmcd_region_thread *thread, const char *name),
	    const char *name)
{
	struct pmcd_region_thread *thread = pmcd_this_thread;
	uint64_t before[PMCD_MAX_EVENTS], after[PMCD_MAX_EVENTS];
	bool is_timed = thread->set && !pmcd_read(thread->set, before);
	int found_errno = errno;
	struct pmcd_region *region;

	thread = is_timed ? thread : revive();
	region = thread ? step(thread, name) : NULL;
	errno = found_errno;
	if (!thread)
		return NULL;

	if (is_timed && thread->set) {
		if (pmcd_read(thread->set, after))
			pmcd_thread_lose_set(thread);
		for (unsigned int i = 0; thread->set && i < thread->nr_events; i++)
			thread->spent[i] += after[i] - before[i] + thread->miss[i];
	}
	if (thread->set || !region)
		return region;

	if (step == begin) {
		thread->current = region;
		region->state = REGION_SPOILT;
	} else {
		abandon(thread, true);
	}
	return NULL;
}

struct pmcd_region *pmcd_begin_by_detour(const char *name)
{
	return take_detour(begin, name);
}

struct pmcd_region *pmcd_end_by_detour(const char *name)
{
	return take_detour(end, name);
}
