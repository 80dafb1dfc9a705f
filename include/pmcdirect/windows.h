/* SPDX-License-Identifier: MIT */
/*
 * Part of <pmcdirect.h>: windows, which measure with less overhead than pmcd_start() and
 * pmcd_stop(). A window makes its checks before its first read and after its last.
 */
#ifndef PMCDIRECT_WINDOWS_H
#define PMCDIRECT_WINDOWS_H

#include "view.h"

/* The measurement from pmcd_enter_n() to pmcd_leave_n(). The fields are private. */
struct pmcd_window_n {
	struct pmcd__ticket ticket;
	unsigned long reader;
	unsigned long places[PMCD_MAX_WINDOW_EVENTS];
	PMCD__RAW firsts[PMCD_MAX_WINDOW_EVENTS];
};

/* The same from pmcd_enter() to pmcd_leave(). */
struct pmcd_window {
	struct pmcd_window_n of_one;
};

/**
 * pmcd_enter_n() - begin a measurement of the set's first @n events, with the least overhead
 * @set: a set that this thread opened, and that is read inline
 * @window: a local variable, for pmcd_leave_n()
 * @n: a constant from 1 to PMCD_MAX_WINDOW_EVENTS
 *
 * Both ends read the counters in the same order, so each event counts about the same overhead.
 *
 * Call pmcd_leave_n() only if this call has succeeded, and never in a child that was forked in
 * between: the child would get a signal. Another thread would get PMCD_INVALID. To make sure of
 * that on Arm and RISC-V, the first window of a set that the module counts makes one system call.
 *
 * Return: 0 or a negative errno.
 */
PMCD_CALL __attribute__((__warn_unused_result__))
int pmcd_enter_n(const struct pmcd *set, struct pmcd_window_n *window, unsigned int n);

/**
 * pmcd_leave_n() - end what pmcd_enter_n() began
 * @set: as given to pmcd_enter_n()
 * @window: as filled in by pmcd_enter_n()
 * @n: as given to pmcd_enter_n()
 * @counts: receives @n counts, or zeros if the sample is invalid
 *
 * Return: 0, or PMCD_INVALID. The sample is invalid in another thread, and after any context
 *	switch or migration. With a 32-bit counter, one that took over 50 ms may be invalid too.
 */
PMCD_CALL unsigned int pmcd_leave_n(const struct pmcd *set, const struct pmcd_window_n *window,
				    unsigned int n, uint64_t *counts);

/**
 * pmcd_enter() - pmcd_enter_n() for the first event alone
 * @set: as for pmcd_enter_n()
 * @window: a local variable, for pmcd_leave()
 *
 * Return: 0 or a negative errno.
 */
PMCD_CALL __attribute__((__warn_unused_result__))
int pmcd_enter(const struct pmcd *set, struct pmcd_window *window);

/**
 * pmcd_leave() - end what pmcd_enter() began
 * @set: as given to pmcd_enter()
 * @window: as filled in by pmcd_enter()
 * @count: receives the first event's count, or zero if the sample is invalid
 *
 * Return: as for pmcd_leave_n().
 */
PMCD_CALL unsigned int pmcd_leave(const struct pmcd *set, const struct pmcd_window *window,
				  uint64_t *count);

/**
 * pmcd_overhead_n() - what each event counts in a window that has no code in it
 * @set: as for pmcd_enter_n()
 * @n: likewise
 * @overhead: receives the least count of each of those events, to be subtracted from samples
 *
 * Return: 0 or a negative errno.
 */
PMCD_CALL int pmcd_overhead_n(const struct pmcd *set, unsigned int n, uint64_t *overhead);

/* The rest of this file is the code of those calls. */

int pmcd__open_window(const struct pmcd *set, unsigned int n, struct pmcd__ticket *ticket);
unsigned int pmcd__close_window(const struct pmcd *set, const struct pmcd__ticket *ticket,
				unsigned int n, const uint64_t *steps, uint64_t *counts);

#define PMCD__NOTE_PLACE(i) \
	(window->places[i] = (i) ? ticket.view.page->terms[i].place : ticket.first_place)
#define PMCD__READ_FIRST(i)	(window->firsts[i] = pmcd__read_raw(window->places[i]))

/* The library sees only copies of the ticket, so that the window can stay in registers. */
PMCD_CALL int pmcd_enter_n(const struct pmcd *set, struct pmcd_window_n *window, unsigned int n)
{
	struct pmcd__ticket ticket;
	int err = pmcd__open_window(set, n, &ticket);

	if (pmcd__unlikely(err < 0))
		return err;
	if (n > 2)
		pmcd__free_registers();
	window->ticket = ticket;
	window->reader = PMCD__HAS_GUARDS && ticket.is_guarded ? pmcd__thread() : 0;
	PMCD__FOR_EACH(n, PMCD__NOTE_PLACE);
	pmcd__pin(window->reader);
	pmcd__fence();
	PMCD__FOR_EACH(n, PMCD__READ_FIRST);
	pmcd__fence();
	return 0;
}

/* One check serves for all of a window's reads. If it fails, the window is invalid anyway. */
PMCD_INLINE int pmcd__may_leave(const struct pmcd_window_n *window)
{
	return !PMCD__HAS_GUARDS || !window->reader ||
	       (pmcd__is_me(window->reader) && window->ticket.view.word->has_counters);
}

#define PMCD__READ_LAST(i)	(lasts[i] = pmcd__read_raw(window->places[i]))
#define PMCD__SUBTRACT(i) do {							\
	PMCD__RAW first = window->firsts[i];					\
										\
	pmcd__pin_raw(first);							\
	pmcd__pin_raw(lasts[i]);						\
	steps[i] = pmcd__value_of(lasts[i]) - pmcd__value_of(first);		\
} while (0)

PMCD_CALL unsigned int pmcd_leave_n(const struct pmcd *set, const struct pmcd_window_n *window,
				    unsigned int n, uint64_t *counts)
{
	PMCD__RAW lasts[PMCD_MAX_WINDOW_EVENTS];
	uint64_t steps[PMCD_MAX_WINDOW_EVENTS];
	struct pmcd__ticket ticket;

	/* If @n is no constant, the compiler cannot tell that each one is set before it is used. */
	if (!__builtin_constant_p(n))
		__builtin_memset(lasts, 0, sizeof(lasts));
	pmcd__fence();
	if (pmcd__likely(pmcd__may_leave(window))) {
		PMCD__FOR_EACH(n, PMCD__READ_LAST);
		PMCD__FOR_EACH(n, PMCD__SUBTRACT);
	}
	ticket = window->ticket;
	return pmcd__close_window(set, &ticket, n, steps, counts);
}

PMCD_CALL int pmcd_enter(const struct pmcd *set, struct pmcd_window *window)
{
	return pmcd_enter_n(set, &window->of_one, 1);
}

PMCD_CALL unsigned int pmcd_leave(const struct pmcd *set, const struct pmcd_window *window,
				  uint64_t *count)
{
	return pmcd_leave_n(set, &window->of_one, 1, count);
}

PMCD_CALL int pmcd_overhead_n(const struct pmcd *set, unsigned int n, uint64_t *overhead)
{
	uint64_t counts[PMCD_MAX_WINDOW_EVENTS];
	struct pmcd_window_n window;
	struct pmcd__trials trials = { 0, 0 };

	do {
		int err = pmcd_enter_n(set, &window, n);

		if (err)
			return err;
	} while (pmcd__keep_least(&trials, pmcd_leave_n(set, &window, n, counts), n, counts,
				  overhead));
	return trials.result;
}

#endif
