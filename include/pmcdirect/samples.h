/* SPDX-License-Identifier: MIT */
/*
 * Part of <pmcdirect.h>: the code of pmcd_start() and pmcd_stop(). Only the reads of the counters
 * are here. The library does all the rest, before the start's reads and after the stop's. That
 * includes reading the further terms of a watched page, since each needs a check of its own.
 */
#ifndef PMCDIRECT_SAMPLES_H
#define PMCDIRECT_SAMPLES_H

#include "view.h"

/* Returns whether the counters are still to be read. @ticket->attempts is zero at first. */
int pmcd__begin_start(const struct pmcd *set, struct pmcd_snapshot *snapshot,
		      struct pmcd__ticket *ticket);

/* The counters were read by @page, unless that is NULL. @seq is the word from just before. */
void pmcd__finish_stop(const struct pmcd *set, struct pmcd_snapshot *snapshot,
		       const struct pmcd_page *page, uint32_t seq);

PMCD_INLINE uint64_t pmcd__count_at(const struct pmcd__reading *reading)
{
	return reading->base + ((reading->value - reading->prev) & reading->mask);
}

/*
 * Reads every event but the first, from the last down. Both ends of a sample do so, and these
 * events therefore all count alike. This is assembly because pmcd_overhead() needs the same
 * instructions at every place in a program, and a compiler lays branches out anew each time.
 * It returns @snapshot, which is then in a register.
 */
PMCD_INLINE struct pmcd_snapshot *
pmcd__read_others(const struct pmcd *set, const struct pmcd_page *page,
		  struct pmcd_snapshot *snapshot)
{
	unsigned long n;

	/* For the same reason, the compiler must not fetch these ahead of a loop. */
	__asm__ __volatile__("" : "+r" (snapshot) : : "memory");
	n = pmcd__head_of(set)->nr_unrolled;
	__asm__ __volatile__(PMCD__JUMP_OR_LOOP
			     "4:\n" PMCD__READ_TERM("96")
			     "3:\n" PMCD__READ_TERM("64")
			     "2:\n" PMCD__READ_TERM("32")
			     "1:\n"
			     : [n] "+&r" (n)
			     : [page] "r" (page), [snapshot] "r" (snapshot),
			       [nr_events] "i" (offsetof(struct pmcd_page, nr_events)),
			       [place] "i" (offsetof(struct pmcd_page, terms[0].place)),
			       [value] "i" (offsetof(struct pmcd_snapshot, terms[0].value))
			     : PMCD__READ_CLOBBERS, "cc", "memory");
	return snapshot;
}

/* The first event is read last here and first in pmcd_stop(), so that it counts least. */
PMCD_CALL void pmcd_start(const struct pmcd *set, struct pmcd_snapshot *snapshot)
{
	struct pmcd__ticket given;

	given.attempts = 0;
	while (pmcd__likely(pmcd__begin_start(set, snapshot, &given))) {
		/* These loads precede the fence, and are the same at every place in a program. */
		const volatile struct pmcd__ticket *ticket = &given;
		const struct pmcd_page *page = ticket->view.page;
		const struct pmcd__word *word = pmcd__word_of(&ticket->view, page);
		unsigned long place = ticket->first_place;
		uint32_t seq = ticket->seq;
		PMCD__VALUE *first;

		pmcd__fence();
		first = &pmcd__read_others(set, page, snapshot)->terms[0].value;
		if (pmcd__unlikely(pmcd__is_clock(place)))
			*first = pmcd__read_clock();
		else
			pmcd__store_raw(first, pmcd__read_raw(place));
		if (pmcd__likely(pmcd__word_is(word, seq)))
			break;
		given.attempts++;
	}
	pmcd__fence_for(set);
}

/*
 * The terms need not be up to date for this, as long as the counters have kept their places.
 * So a sample has the same overhead after a switch. Returns whether this thread is the reader.
 */
PMCD_INLINE int pmcd__try_stop(const struct pmcd *set, struct pmcd_snapshot *snapshot, int of_clock)
{
	const struct pmcd__head *head = pmcd__head_of(set);
	struct pmcd__view view = pmcd__load_view(of_clock ? &head->any : &head->no_clock_first);
	uint32_t seq;

	if (pmcd__unlikely(!pmcd__is_me(view.page->window_reader)))
		return 0;
	seq = view.word->seq;
	pmcd__barrier();
	if (of_clock && pmcd__is_clock(view.page->terms[0].place))
		snapshot->terms[0].value = pmcd__read_clock();
	else
		pmcd__store_raw(&snapshot->terms[0].value,
				pmcd__read_guarded(view.page->terms[0].place, view.word));
	pmcd__finish_stop(set, pmcd__read_others(set, view.page, snapshot), view.page, seq);
	return 1;
}

PMCD_CALL void pmcd_stop(const struct pmcd *set, struct pmcd_snapshot *snapshot)
{
	pmcd__fence_for(set);
	if (pmcd__unlikely(!pmcd__try_stop(set, snapshot, 0)) &&
	    !(PMCD__CLOCK_NEEDS_TEST && pmcd__try_stop(set, snapshot, 1)))
		pmcd__finish_stop(set, snapshot, NULL, 0);
}

PMCD_CALL int pmcd_overhead(const struct pmcd *set, uint64_t *overhead)
{
	struct pmcd_snapshot before, after;
	struct pmcd__trials trials = { 0, 0 };
	uint64_t counts[PMCD_MAX_EVENTS];
	unsigned int flags;

	do {
		pmcd_start(set, &before);
		pmcd_stop(set, &after);
		flags = pmcd_delta(set, &before, &after, counts);
	} while (pmcd__keep_least(&trials, flags, pmcd_nr_events(set), counts, overhead));
	return trials.result;
}

#endif
