// SPDX-License-Identifier: MIT
/*
 * A begin or an end that is not the usual one: a new name, a mistake, or a thread with no set.
 * A detour reads the counters before and after its work, so that no region is charged for it.
 */
#include "lib/regions/regions.h"

#define MOST_REGIONS	100000
#define MOST_NAME_BYTES	1023
/* After a failed open, a thread lets this many calls pass before it tries again. */
#define PATIENCE	1000

#define TOO_MANY	"(too many or too deep)"
#define NO_NAME		"(name missing or too long)"

/**
 * struct detour - one that is being taken
 * @name: as the caller gave it
 * @stack: where the stack was at a begin
 * @has_compared: whether its slot of the cache had another region, whose name was compared
 * @now: the thread's counts less what it has spent, or NULL if it has none
 */
struct detour {
	const char *name;
	uintptr_t stack;
	bool has_compared;
	const uint64_t *now;
};

/*
 * A slot of the cache points here for good once a buffer has had two names. No later call then
 * begins with a comparison that fails, whose cost would be unknown.
 */
static struct pmcd_region reused_buffer = { .parent = &reused_buffer, .literal = pmcd_no_literal };

/*
 * Tries to open a set for a thread that has none. Returns the thread, with or without a set, or
 * NULL if this call is to be ignored.
 */
static struct pmcd_region_thread *revive(void)
{
	struct pmcd_region_thread *thread = pmcd_process_thread();
	static bool has_complained;

	if (!thread || thread->suspended)
		return NULL;
	pmcd_thread_lose_set(thread);
	if (thread->patience && thread->patience--)
		return thread;
	if (!pmcd_thread_open_set(thread))
		return thread;
	thread->patience = PATIENCE;
	if (!__atomic_test_and_set(&has_complained, __ATOMIC_RELAXED))
		pmcd_tell("some regions are not counted: %s", pmcd_error());
	return thread;
}

static bool is_usable(const char *name)
{
	return name && strnlen(name, MOST_NAME_BYTES + 1) <= MOST_NAME_BYTES;
}

/* Returns NULL if there is no memory. */
static struct pmcd_region *find_or_add(struct pmcd_region_thread *thread,
				       struct pmcd_region *parent, const char *name)
{
	const char *stand_in = is_usable(name) ? NULL : NO_NAME;
	struct pmcd_region *region = stand_in ? NULL : pmcd_tree_find(&thread->tree, parent, name);

	if (region)
		return region;
	if (!stand_in && (parent->depth >= MOST_DEPTH || thread->tree.nr_regions >= MOST_REGIONS))
		stand_in = TOO_MANY;
	region = stand_in ? pmcd_tree_find(&thread->tree, parent, stand_in) : NULL;
	if (region)
		return region;

	region = pmcd_tree_add(&thread->tree, parent, stand_in ?: name);
	if (region)
		region->catches_all = stand_in;
	pmcd_thread_fit_cache(thread);
	return region;
}

static bool answers_to(const struct pmcd_region *region, const char *name)
{
	return region->catches_all || (region->parent && name && !strcmp(region->name, name));
}

/* A region that takes turns, or reads other threads or the machine, needs the detour each time. */
static struct pmcd_region *begin(struct pmcd_region_thread *thread, const struct detour *detour)
{
	struct pmcd_region *region = thread->current, **slot;

	if (answers_to(region, detour->name)) {
		pmcd_need_cost(thread, CALL_RECURSION);
		pmcd_begin_nested(thread, thread->set ? detour->now : NULL, detour->stack);
		return NULL;
	}
	region = find_or_add(thread, thread->current, detour->name);
	if (!region)
		return NULL;
	if (pmcd_takes_turns())
		pmcd_take_turn(thread, region);
	pmcd_learn_name(thread, region, detour->name);
	slot = pmcd_cache_slot(thread, detour->name);
	if (detour->has_compared) {
		/* A literal is no reused buffer, and the other name may never come back. */
		if (region->compared || region->has_collided)
			*slot = &reused_buffer;
		region->has_collided = true;
		thread->current->tally.odd_detours++;
	}
	if (*slot == &reused_buffer)
		pmcd_pay_surcharge(thread, region, detour->name);
	if (!pmcd_watch_begin(thread, region) && !pmcd_takes_turns() && !pmcd_reads_machine() &&
	    *slot != &reused_buffer)
		*slot = region;
	if (pmcd_reads_machine())
		pmcd_machine_begin(region);
	return region;
}

/* The call is counted in the innermost region that has been open all its time. */
static bool end_loose_call(struct pmcd_region_thread *thread, const struct detour *detour)
{
	struct pmcd_region *region;
	struct pmcd_frame frame;

	if (!detour->now || !pmcd_take_loose(thread, detour->name, &frame))
		return false;
	region = find_or_add(thread, frame.home, detour->name);
	if (!region)
		return true;
	pmcd_join_group(thread, region);
	pmcd_learn_name(thread, region, detour->name);
	for_each_term(i) {
		region->terms[i].sum += detour->now[i] - frame.starts[i];
		/* That is about what its begin has cost. */
		thread->spent[i] += (int64_t)region->terms[i].outer / 2;
	}
	region->tally.samples++;
	region->tally.odd_detours++;
	region->is_unwatched |= thread->is_watching;
	frame.home->tally.overlaps++;
	if (pmcd_reads_machine())
		pmcd_machine_miss(region);
	return true;
}

static struct pmcd_region *end(struct pmcd_region_thread *thread, const struct detour *detour)
{
	struct pmcd_region *region = thread->current;

	while (region && !answers_to(region, detour->name))
		region = region->parent;
	if (!region) {
		region = end_loose_call(thread, detour) ? NULL :
			 find_or_add(thread, thread->current, detour->name);
		if (region)
			region->tally.stray_ends++;
		return NULL;
	}

	while (thread->current != region)
		pmcd_loosen(thread);
	if (region->state & REGION_LEVEL) {
		pmcd_end_nested(thread, detour->now);
		return NULL;
	}
	pmcd_machine_end(region, !(region->state & REGION_SPOILT));
	pmcd_learn_name(thread, region, detour->name);
	if (region->state & REGION_WATCHED && !(region->state & REGION_SPOILT))
		pmcd_watch_end(thread, region);
	if (region->state & (REGION_SPOILT | REGION_INHERITED)) {
		pmcd_abandon(thread, true);
		return NULL;
	}
	pmcd_close_call(thread);
	return region;
}

static NOINLINE struct pmcd_region *take_detour(struct detour *detour, bool is_begin)
{
	struct pmcd_region_thread *thread = pmcd_this_thread;
	struct pmcd_region *region, *inside;
	uint64_t now[MOST_TERMS];
	struct pmcd_pause pause;

	pmcd_thread_pause(thread, &pause);
	thread = pause.is_valid ? thread : revive();
	if (!thread) {
		errno = pause.found_errno;
		return NULL;
	}
	for_each_term(i)
		now[i] = pause.counts[i] - thread->spent[i];
	detour->now = pause.is_valid ? now : NULL;
	inside = thread->current;
	if (inside->parent)
		pmcd_need_cost(thread, CALL_MISS);
	region = thread->suspended ? thread->probe : (is_begin ? begin : end)(thread, detour);
	inside->tally.detours++;
	inside->tally.odd_detours += !region || !is_begin;
	/* A turn may have brought another group of events. */
	if (inside->parent)
		pmcd_need_cost(thread, CALL_MISS);
	pmcd_thread_resume(thread, &pause);
	if (thread->set || !region)
		return region;

	if (is_begin) {
		thread->current = region;
		region->state = REGION_SPOILT;
	} else {
		pmcd_abandon(thread, true);
	}
	return NULL;
}

struct pmcd_region *pmcd_begin_by_detour(const char *name, bool has_compared)
{
	uintptr_t stack = (uintptr_t)__builtin_frame_address(0);
	struct pmcd_region_thread *thread = pmcd_this_thread;
	struct pmcd_region *current = thread->current;

	/* A true recursion needs no read; see pmcd_begin_nested(). */
	if (name != current->literal || stack >= current->frame_stack ||
	    (current->state & REGION_LEVEL) >= REGION_LEVEL / 2)
		return take_detour(&(struct detour){ name, stack, has_compared }, true);
	current->state++;
	current->nested++;
	for_each_term(i)
		thread->spent[i] += thread->costs.recursion[i];
	return NULL;
}

struct pmcd_region *pmcd_end_by_detour(const char *name)
{
	return take_detour(&(struct detour){ name }, false);
}
