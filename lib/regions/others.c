// SPDX-License-Identifier: MIT
/*
 * Finds what other threads count during the main thread's regions, outside regions of their own.
 * That is the count of the whole process, less the main thread's, less the others' regions.
 */
#include "lib/base/alone.h"
#include "lib/regions/regions.h"

/*
 * A region gives up once reading has taken a tenth of its own time, and an allowance of so many
 * nanoseconds more. The allowances have a limit together too, or many names would take seconds.
 */
#define TIME_DIVISOR	10
#define ALLOWANCE	2000000
#define ALL_ALLOWANCES	50000000

static const char yes = true, no;

/* Only the main thread uses these. @first_reading is from when it was still alone. */
static struct pmcd *all_threads;
static uint64_t first_reading[MOST_TERMS];
static uint64_t allowances_used;

/* Adds what @thread has counted in its regions, and for their calls. The caller has the lock. */
void pmcd_add_inside(uint64_t *sums, const struct pmcd_region_thread *thread)
{
	uint64_t counts[MOST_TERMS] = { }, spent[MOST_TERMS], forgotten[MOST_TERMS];
	const struct pmcd_region *open = pmcd_current_of(thread);
	struct pmcd_region_term terms[MOST_TERMS];
	struct pmcd_region region;

	while (open->depth > 1)
		open = open->parent;
	if (!open->depth || !thread->set || pmcd_read_cpu(thread->set, PMCD_ALL_CPUS, counts))
		open = NULL;
	pmcd_copy_live(spent, thread->spent, sizeof(spent));
	pmcd_copy_live(forgotten, thread->forgotten, sizeof(forgotten));
	for_each_term(i)
		sums[i] += spent[i] + forgotten[i];

	for (const struct pmcd_region *outer = thread->tree.root->first_child; outer;
	     outer = outer->sibling) {
		pmcd_copy_live(&region, outer, sizeof(region));
		pmcd_copy_live(terms, outer->terms, pmcd_region_settings.nr_terms * sizeof(*terms));
		for_each_term(i) {
			/* The call may have ended since the read, and the next may have begun. */
			int64_t under_way = counts[i] - spent[i] - terms[i].start - terms[i].sum;

			sums[i] += terms[i].sum - region.tally.samples * terms[i].inner;
			if (outer == open && under_way > 0 &&
			    !(region.state & (REGION_SPOILT | REGION_INHERITED)))
				sums[i] += under_way;
		}
	}
}

/* After a failure no region is watched any more. */
static bool read_others(struct pmcd_region_thread *watcher, uint64_t *others)
{
	uint64_t not_others[MOST_TERMS] = { };
	int err = watcher->set && all_threads ? 0 : -EBADF;

	pmcd_region_lock();
	err = err ?: pmcd_read(all_threads, others) ?: pmcd_read(watcher->set, not_others);
	for_each_thread(thread)
		if (!err && thread != watcher && !thread->has_ended)
			pmcd_add_inside(not_others, thread);
	for (unsigned int i = 0; i < pmcd_region_settings.groups->nr_counted; i++)
		others[i] -= not_others[i] + pmcd_region_process.ended_inside[i];
	pmcd_region_unlock();
	if (err)
		pmcd_stop_watching();
	return !err;
}

void pmcd_stop_watching(void)
{
	pmcd_close(all_threads);
	all_threads = NULL;
}

/* Whether those of its regions that are not marked as unwatched have the other threads' counts. */
bool pmcd_reads_others(const struct pmcd_region_thread *thread)
{
	return thread->id == getpid() && !pmcd_takes_turns();
}

static void set_calm(struct pmcd_region_thread *thread, const char *is_calm)
{
	thread->is_calm = is_calm;
	thread->is_plain = pmcd_region_settings.nr_terms > 2 ? &no : is_calm;
}

/*
 * Call this for each new set of a thread. The process has to be counted from now on, since a
 * thread may come and go within one region. But it is not read while there is only one.
 */
void pmcd_begin_watching(struct pmcd_region_thread *thread)
{
	struct pmcd_options options = { .size = sizeof(options), .scope = PMCD_SCOPE_PROCESS };

	set_calm(thread, &yes);
	if (!pmcd_reads_others(thread) || pmcd_region_settings.is_time_only)
		return;
	pmcd_stop_watching();
	pmcd_open(&all_threads, pmcd_region_settings.groups->list, &options);
	thread->is_watching = !IS_ALONE;
	if (thread->is_watching)
		return;
	read_others(thread, first_reading);
	set_calm(thread, &IS_ALONE);
}

static void mark_watched(struct pmcd_region *region, const uint64_t *others)
{
	for_each_term(i)
		region->terms[i].others_start = others[i];
	region->watched_since = pmcd_clock_now();
	region->state |= REGION_WATCHED;
}

/* Returns whether the call that now begins is watched. */
bool pmcd_watch_begin(struct pmcd_region_thread *thread, struct pmcd_region *region)
{
	uint64_t others[MOST_TERMS] = { }, earned, allowance, start;

	if (!thread->is_watching || region->is_unwatched)
		return false;
	earned = region->watched_time / TIME_DIVISOR;
	allowance = allowances_used < ALL_ALLOWANCES ? ALLOWANCE : 0;
	start = pmcd_clock_now();
	region->is_unwatched = !all_threads || region->watching_time > earned + allowance ||
			       !read_others(thread, others);
	if (region->is_unwatched)
		return false;
	mark_watched(region, others);
	/* The end will take as long again. */
	if (region->watching_time > earned)
		allowances_used += 2 * (region->watched_since - start);
	region->watching_time += region->watched_since - start;
	return true;
}

void pmcd_watch_end(struct pmcd_region_thread *thread, struct pmcd_region *region)
{
	uint64_t others[MOST_TERMS] = { }, start = pmcd_clock_now();

	region->is_unwatched |= !read_others(thread, others);
	for_each_term(i)
		region->terms[i].others += others[i] - region->terms[i].others_start;
	region->watched_time += start - region->watched_since;
	region->watching_time += pmcd_clock_now() - start;
}

/* The main thread has just begun or ended @region, and has seen that it is no longer alone. */
void pmcd_notice_threads(struct pmcd_region_thread *thread, struct pmcd_region *region,
			 bool has_ended)
{
	struct pmcd_pause pause;

	pmcd_thread_pause(thread, &pause);
	set_calm(thread, &yes);
	thread->is_watching = true;
	pmcd_thread_clear_cache(thread);
	for_each_open(open, thread)
		mark_watched(open, first_reading);
	if (has_ended) {
		mark_watched(region, first_reading);
		pmcd_watch_end(thread, region);
		region->state = 0;
	} else {
		pmcd_watch_begin(thread, region);
	}
	if (thread->current->parent)
		pmcd_need_cost(thread, CALL_MISS);
	pmcd_thread_resume(thread, &pause);
}
