/* SPDX-License-Identifier: MIT */
/*
 * Part of <pmcdirect.h>: what the inline reads share with the library. All of it is private.
 *
 * A read goes through a view, which is a page of terms and a word. The kernel changes the word
 * whenever the terms cease to hold, so a read is right if the word equals the page's sequence
 * number afterwards. The module writes its page itself, and the word is in that page. For perf and
 * for the clock the library writes the page, and notes there which word it made the terms from.
 */
#ifndef PMCDIRECT_VIEW_H
#define PMCDIRECT_VIEW_H

#include "arch.h"

#define PMCD_MAX_WINDOW_EVENTS	8

/* The most events that a read takes without a loop. */
#define PMCD__UNROLLED	4

/* In the module's page these are seq and nr_events, and in perf's they are lock and index. */
struct __attribute__((__may_alias__)) pmcd__word {
	uint32_t seq;
	uint32_t has_counters;
};

struct pmcd__view {
	const struct pmcd_page *page;
	const struct pmcd__word *word;
};

/*
 * A page whose terms after the first have words of their own. Words only grow, so any change shows
 * in their sum. @sums[n] is what those of the first n terms added up to, and @sums[0] is for all.
 */
struct pmcd__watched_page {
	struct pmcd_page page;
	const struct pmcd__word *words[PMCD_MAX_EVENTS];
	uint32_t sums[PMCD_MAX_EVENTS + 1];
};

/* Linux lets 32-bit Arm programs read none of perf's counters, so they need no code for that. */
#define PMCD__READS_PERF	(sizeof(PMCD__VALUE) == 8)
#define PMCD__WATCHED		(PMCD__READS_PERF ? 1U : 0)
#define PMCD__HAS_TERM(i)	(1U << (i))

/*
 * The beginning of a set. A view that does not apply has a blank page. @totals[n] applies if the
 * first n terms are the set's first n events, and of counters. @totals[0] is for all events, if
 * there are at most PMCD__UNROLLED.
 */
struct pmcd__head {
	uint32_t further;	/* PMCD__HAS_TERM() of each further term, and PMCD__WATCHED */
	uint32_t nr_unrolled;	/* how many terms a snapshot reads inline, or zero for a loop */
	struct pmcd__view any;
	struct pmcd__view no_clock_first;
	struct pmcd__view totals[PMCD_MAX_WINDOW_EVENTS + 1];
};

/* How things stood just before a measurement's first read. The last three are for windows. */
struct pmcd__ticket {
	struct pmcd__view view;
	unsigned long first_place;	/* the first term's place, behind any guard */
	uint32_t seq;			/* the view's word */
	uint32_t sum;			/* that of the further words, if the page is watched */
	uint32_t attempts;		/* how often pmcd_start() has failed */
	uint32_t is_guarded;
	uint32_t gaps;
	uint32_t switches;
};

/* For pmcd_overhead() and pmcd_overhead_n(). It returns whether it wants another trial. */
struct pmcd__trials {
	unsigned int count;
	int result;
};

int pmcd__keep_least(struct pmcd__trials *trials, unsigned int flags, unsigned int n,
		     const uint64_t *counts, uint64_t *least);

PMCD_INLINE const struct pmcd__head *pmcd__head_of(const struct pmcd *set)
{
	return (const struct pmcd__head *)(const void *)set;
}

PMCD_INLINE const struct pmcd__watched_page *pmcd__watched(const struct pmcd_page *page)
{
	return (const struct pmcd__watched_page *)(const void *)page;
}

/*
 * The compiler would keep the address of a thread-local variable while a
 * coroutine moves to another thread, so the thread pointer is fetched each time.
 */
#define pmcd__is_me(reader)	(pmcd__thread() == (unsigned long)(reader))

/*
 * A page changes only while its reader is interrupted. So it is enough that the compiler moves
 * no access to memory, and no read of a counter, across this.
 */
#define pmcd__barrier()		__asm__ __volatile__("" : : : "memory")

/* Where every word is in its page, knowing that saves a register. */
#define pmcd__word_of(view, page) \
	(PMCD__READS_PERF ? (view)->word : (const struct pmcd__word *)&(page)->seq)

/* A signal handler may change a set's views, and then takes the reader out of the old page. */
PMCD_INLINE struct pmcd__view pmcd__load_view(const struct pmcd__view *from)
{
	struct pmcd__view view;

	pmcd__barrier();
	view.page = from->page;
	view.word = pmcd__word_of(from, view.page);
	pmcd__barrier();
	return view;
}

PMCD_INLINE int pmcd__word_is(const struct pmcd__word *word, uint32_t seq)
{
	pmcd__barrier();
	return word->seq == seq;
}

/* A system call orders a read too, so the fence may be left out where there is one. */
PMCD_INLINE void pmcd__fence_for(const struct pmcd *set)
{
	if (!PMCD__MAY_LACK_FENCE || (unsigned long)pmcd__head_of(set)->any.page->window_reader)
		pmcd__fence();
}

/* With a constant @n, no loop and no test is left of this. */
#define PMCD__FOR_EACH(n, STEP) do {						\
	STEP(0); PMCD__IF_OVER(n, 1, STEP); PMCD__IF_OVER(n, 2, STEP);		\
	PMCD__IF_OVER(n, 3, STEP); PMCD__IF_OVER(n, 4, STEP);			\
	PMCD__IF_OVER(n, 5, STEP); PMCD__IF_OVER(n, 6, STEP);			\
	PMCD__IF_OVER(n, 7, STEP);						\
} while (0)

#define PMCD__IF_OVER(n, i, STEP) do {						\
	if ((n) > (i))								\
		STEP(i);							\
} while (0)

#endif
