/* SPDX-License-Identifier: MIT */
/* Part of <pmcdirect.h>: the code of pmcd_read() and pmcd_read_n(). */
#ifndef PMCDIRECT_TOTALS_H
#define PMCDIRECT_TOTALS_H

#include "view.h"

/* These bring the terms up to date, or else ask the kernel. */
int pmcd__read_again(const struct pmcd *set, uint64_t *counts);
int pmcd__read_n_again(const struct pmcd *set, unsigned int n, uint64_t *counts);

/* Only the first term's place can have a guard. */
PMCD_INLINE uint64_t pmcd__total(struct pmcd__view view, unsigned int i)
{
	const struct pmcd_term *term = &view.page->terms[i];
#ifdef PMCD__LOAD_FIELDS
	uint64_t mask, place, base, prev, step;

	PMCD__LOAD_FIELDS(mask, place, &term->mask);
	PMCD__LOAD_FIELDS(base, prev, &term->base);
	step = (i ? pmcd__read_at(place) : pmcd__read_guarded(place, view.word)) - prev;
	pmcd__pin(step);
	return base + (step & mask);
#else
	PMCD__VALUE step = PMCD__HAS_GUARDS && !i ?
			   pmcd__value_of(pmcd__read_guarded(term->place, view.word)) :
			   pmcd__read_at(term->place);

	step -= (PMCD__VALUE)term->prev;
	pmcd__pin(step);
	/* No counter has fewer than 32 bits. */
	return term->base + (sizeof(step) > 4 ? step & term->mask : step);
#endif
}

#define PMCD__READ_FURTHER(i) do {						\
	if (i)									\
		totals[i] = pmcd__total(view, i);				\
	if ((i) && is_watched) {						\
		pmcd__barrier();						\
		sum -= pmcd__watched(view.page)->words[i]->seq;			\
	}									\
} while (0)

/* Reads the terms after the first. If the page is watched, returns zero unless a word changed. */
PMCD_INLINE uint32_t pmcd__read_further(struct pmcd__view view, unsigned int n, uint32_t further,
					int is_watched, uint64_t *totals)
{
	uint32_t sum = is_watched ? pmcd__watched(view.page)->sums[n] : 0;

	pmcd__barrier();
	if (n) {
		PMCD__FOR_EACH(n, PMCD__READ_FURTHER);
		return sum;
	}
	/* The caller's array need have room only for this set, which the compiler would warn of. */
	__asm__("" : "+r" (totals));
	if (pmcd__likely(further & PMCD__HAS_TERM(2))) {
		if (pmcd__likely(further & PMCD__HAS_TERM(3)))
			PMCD__READ_FURTHER(3);
		PMCD__READ_FURTHER(2);
	}
	PMCD__READ_FURTHER(1);
	return sum;
}

/* Reads the first @n totals, or with zero all of them. Returns whether it worked. */
PMCD_INLINE int pmcd__try_read(const struct pmcd *set, unsigned int n, uint64_t *counts)
{
	const struct pmcd__head *head = pmcd__head_of(set);
	struct pmcd__view view = pmcd__load_view(&head->totals[n]);
	uint32_t seq, further;
#ifdef PMCD__LOAD_PAIR
	uint64_t reader, seq_and_more;

	PMCD__LOAD_PAIR(reader, seq_and_more, &view.page->totals_reader);
	seq = (uint32_t)seq_and_more;
#else
	unsigned long reader;

	seq = view.page->seq;
	pmcd__barrier();
	reader = (unsigned long)view.page->totals_reader;
#endif
	if (pmcd__unlikely(!pmcd__is_me(reader)))
		return 0;
	counts[0] = pmcd__total(view, 0);

	further = head->further;
	if (n ? n == 1 : !further)
		return pmcd__word_is(view.word, seq);
	/* An unchanged first word also shows that the thread still has the right to read. */
	if (further & PMCD__WATCHED)
		return pmcd__likely(pmcd__word_is(view.word, seq)) &&
		       !pmcd__read_further(view, n, further, 1, counts);
	pmcd__read_further(view, n, further, 0, counts);
	return pmcd__word_is(view.word, seq);
}

PMCD_CALL int pmcd_read(const struct pmcd *set, uint64_t *counts)
{
	/* If the compiler can see that there is room for only one count, there is only one. */
	unsigned int n = __builtin_object_size(counts, 0) == sizeof(*counts);

	return pmcd__likely(pmcd__try_read(set, n, counts)) ? 0 : pmcd__read_again(set, counts);
}

#define PMCD__PUT_TOTAL(i)	(counts[i] = totals[i])

PMCD_CALL int pmcd_read_n(const struct pmcd *set, unsigned int n, uint64_t *counts)
{
	/* On arm64 neighbouring stores are paired, so they wait until all counters are read. */
	uint64_t totals[PMCD_MAX_WINDOW_EVENTS] = { 0 };
	int waits = PMCD__PAIRS_STORES && __builtin_constant_p(n);

	if (pmcd__unlikely(!n || n > PMCD_MAX_WINDOW_EVENTS ||
			   !pmcd__try_read(set, n, waits ? totals : counts)))
		return pmcd__read_n_again(set, n, counts);
	if (waits)
		PMCD__FOR_EACH(n, PMCD__PUT_TOTAL);
	return 0;
}

#endif
