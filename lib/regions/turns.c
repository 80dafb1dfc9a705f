// SPDX-License-Identifier: MIT
/*
 * With more events than counters, a thread counts one group of them at a time, and a region's calls
 * take turns with the groups. Each call is counted exactly, for the events of its group.
 */
#include "lib/regions/regions.h"

/* A change of group opens a set, so a group may get ahead by this part of another's calls. */
#define LEAD_DIVISOR	8

/* What a term has counted since the region joined its group, and in how many calls. */
struct pmcd_turns pmcd_term_so_far(const struct pmcd_region *region, unsigned int term)
{
	const struct pmcd_region_tally *tally = &region->tally;

	/* Only the events of all groups were counted throughout a call that spans a change. */
	if (region->is_spanning && term >= pmcd_region_settings.nr_common &&
	    (!term || term != pmcd_region_settings.clock_term))
		return (struct pmcd_turns){ };
	return (struct pmcd_turns){
		(int64_t)(region->terms[term].sum - tally->samples * region->terms[term].inner),
		tally->samples + tally->recursions
	};
}

/* Moves what the terms have to the columns of their group, if the thread now counts another. */
void pmcd_join_group(const struct pmcd_region_thread *thread, struct pmcd_region *region)
{
	const int *columns = pmcd_region_settings.groups[region->group].columns;

	if (region->group == thread->group && !region->is_spanning)
		return;
	pmcd_region_lock();
	for_each_term(i) {
		struct pmcd_turns turns = pmcd_term_so_far(region, i);

		if (columns[i] >= 0) {
			region->turns[columns[i]].sum += turns.sum;
			region->turns[columns[i]].calls += turns.calls;
		}
		region->terms[i] = (struct pmcd_region_term){ };
	}
	region->tally.earlier += region->tally.samples + region->tally.recursions;
	region->tally.samples = 0;
	region->tally.recursions = 0;
	region->is_spanning = false;
	region->group = thread->group;
	/* The calls cost something else in this group, so the name is learnt anew. */
	region->literal = pmcd_no_literal;
	region->compared = NULL;
	pmcd_region_unlock();
}

static uint64_t calls_in_group(const struct pmcd_region *region, unsigned int index)
{
	const struct pmcd_region_group *group = &pmcd_region_settings.groups[index];
	unsigned int last = group->nr_counted - 1;

	return region->turns[group->columns[last]].calls +
	       (region->group == index ? pmcd_term_so_far(region, last).calls : 0);
}

/*
 * The open calls lose their counters to a change of group. That is worth it only in their first
 * call, since a region round the whole program would otherwise keep all others from their turns.
 */
static bool may_change_group(const struct pmcd_region_thread *thread)
{
	for_each_open(region, thread)
		if (region->tally.samples || region->tally.earlier || region->tally.recursions)
			return false;
	return thread->set && !thread->loose.count;
}

/* Call this during a pause, which keeps the counts of the common events going over the change. */
static void change_group(struct pmcd_region_thread *thread, unsigned int group)
{
	for_each_open(region, thread)
		region->is_spanning = true;
	pmcd_thread_close_set(thread);
	thread->group = group;
	if (pmcd_thread_open_set(thread))
		pmcd_thread_lose_set(thread);
}

/* Gets the thread and @region ready for its next call, with the group whose turn it is. */
void pmcd_take_turn(struct pmcd_region_thread *thread, struct pmcd_region *region)
{
	unsigned int nr_groups = pmcd_region_settings.plan.nr_passes, neediest = thread->group;
	uint64_t calls = calls_in_group(region, neediest), fewest = calls;

	for (unsigned int step = 1; step < nr_groups; step++) {
		unsigned int group = (thread->group + step) % nr_groups;

		if (calls_in_group(region, group) < fewest) {
			fewest = calls_in_group(region, group);
			neediest = group;
		}
	}
	if (calls > fewest + fewest / LEAD_DIVISOR && may_change_group(thread))
		change_group(thread, neediest);
	pmcd_join_group(thread, region);
}
