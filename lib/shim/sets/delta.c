// SPDX-License-Identifier: MIT
/* Turns two snapshots into counts and flags, and many empty samples into an overhead. */
#include "lib/shim/sets/sets.h"

static const char *why_invalid(const struct pmcd *set, const struct pmcd_snapshot *before,
			       const struct pmcd_snapshot *after)
{
	uint32_t state = before->state | after->state;

	if (state & (STATE_UNREAD | PMCD_STATE_FOREIGN))
		return pmcd_explain_state(state);
	if (before->marks.set != set->id || after->marks.set != set->id)
		return "the snapshots are not of this set: pass the same set to pmcd_start(), "
		       "pmcd_stop() and pmcd_delta()";
	if (set->scope == PMCD_SCOPE_CPUS && before->marks.migrations != after->marks.migrations)
		return "the thread changed CPUs, and in CPU scope a sample is of one CPU: pin the "
		       "thread, with sched_setaffinity() or taskset";
	if (state && pmcd_explain_state(state))
		return pmcd_explain_state(state);
	if (before->marks.gaps != after->marks.gaps)
		return pmcd_explain_gap(after->marks.last_gap);
	return NULL;
}

/* Returns why there are no counts after all, or NULL. */
static inline const char *subtract(const struct pmcd *set, const struct pmcd_snapshot *before,
				   const struct pmcd_snapshot *after, uint64_t *counts)
{
	for (unsigned int i = 0; i < set->events.all.count; i++) {
		const struct pmcd__reading *first = &before->terms[set->term_of[i]];
		const struct pmcd__reading *last = &after->terms[set->term_of[i]];

		counts[i] = pmcd__count_at(last) - pmcd__count_at(first);
		if (set->time && set->term_of[i] == set->time_term &&
		    !pmcd_time_between(set->time, first, last, &counts[i]))
			return pmcd_explain_gap(GAP_CLOCK);
		if ((int64_t)counts[i] < 0)
			return "the snapshots are in the wrong order: pass pmcd_start()'s first";
	}
	return NULL;
}

/* A read waits for other sockets, and part of that time is counted. See take_from_kernel(). */
static bool is_rough(const struct pmcd *set, const struct pmcd_snapshot *before,
		     const struct pmcd_snapshot *after)
{
	const struct pmcd__reading *first = &before->terms[set->first_term[set->nr_parts - 1]];
	const struct pmcd__reading *last = &after->terms[set->first_term[set->nr_parts - 1]];
	uint64_t between = last->prev - first->value;
	uint64_t in_reads = last->value - first->prev - between;

	return between < set->machine->rough_ns || in_reads > between / 8;
}

static NOINLINE unsigned int judge(const struct pmcd *set, const struct pmcd_snapshot *before,
				   const struct pmcd_snapshot *after, uint64_t *counts)
{
	uint64_t all[PMCD_MAX_EVENTS];
	const char *fault = why_invalid(set, before, after) ?:
			    subtract(set, before, after, set->events.has_sums ? all : counts);
	unsigned int flags = 0;

	if (before->marks.switches != after->marks.switches || before->retried || after->retried)
		flags |= PMCD_SWITCHED;
	if (before->marks.migrations != after->marks.migrations)
		flags |= PMCD_MIGRATED;
	if (!fault && set->machine && is_rough(set, before, after))
		flags |= PMCD_ROUGH;
	if (!fault && set->events.has_sums)
		pmcd_add_up(&set->events, set->events.count, all, counts);
	if (!fault)
		return flags;
	pmcd_fail_with(EIO, fault);
	memset(counts, 0, set->events.count * sizeof(*counts));
	return flags | PMCD_INVALID;
}

/* A sample of counters that nothing has disturbed takes no further call. */
unsigned int pmcd_delta(const struct pmcd *set, const struct pmcd_snapshot *before,
			const struct pmcd_snapshot *after, uint64_t *counts)
{
	if (pmcd__likely(set->is_plain && before->marks.set == set->id &&
			 !(before->state | before->retried | after->state | after->retried) &&
			 after->marks.set == set->id && before->marks.gaps == after->marks.gaps &&
			 before->marks.switches == after->marks.switches &&
			 before->marks.migrations == after->marks.migrations &&
			 !subtract(set, before, after, counts)))
		return 0;
	return judge(set, before, after, counts);
}

#define TRIALS	100

int pmcd__keep_least(struct pmcd__trials *trials, unsigned int flags, unsigned int n,
		     const uint64_t *counts, uint64_t *least)
{
	for (unsigned int i = 0; i < n; i++) {
		if (!trials->count)
			least[i] = UINT64_MAX;
		if (!(flags & PMCD_INVALID) && counts[i] < least[i])
			least[i] = counts[i];
	}
	/* pmcd_error() has the reason of the last invalid sample. */
	trials->result = *least == UINT64_MAX ? -EIO : 0;
	return ++trials->count < TRIALS;
}
