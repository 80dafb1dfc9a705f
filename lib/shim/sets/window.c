// SPDX-License-Identifier: MIT
/* What pmcd_enter_n() does before its first read, and pmcd_leave_n() after its last. */
#include "lib/shim/sets/sets.h"

int pmcd__open_window(const struct pmcd *set, unsigned int n, struct pmcd__ticket *ticket)
{
	struct pmcd_part *part = set->parts[0];
	uint32_t state;

	if (!n || n > PMCD_MAX_WINDOW_EVENTS || n > set->events.count)
		return pmcd_fail_with(EINVAL, "n is zero, or more than the set has events or a "
				      "window holds: give from 1 to 8");
	if (set->properties & PMCD_READS_BY_SYSCALL)
		return pmcd_fail_with(EOPNOTSUPP, "pmcd_enter() needs a set that is read inline, "
				      "and this one is read by system call: use pmcd_start()");
	if (n > set->nr_direct)
		return pmcd_fail_with(EOPNOTSUPP, "pmcd_enter() cannot have a clock among its "
				      "events, or a sum: use pmcd_start()");

	state = part->way->prepare_window(part);
	if (state && pmcd_explain_state(state))
		return pmcd_fail_with(state & PMCD_STATE_FOREIGN ? EPERM : EIO,
				      pmcd_explain_state(state));
	if (!pmcd_take_ticket(part, ticket))
		return pmcd_fail_with(EOPNOTSUPP, "the set's counters cannot be read inline at "
				      "present: use pmcd_start()");
	ticket->is_guarded = part->guard_size;
	ticket->gaps = ticket->view.page->marks.gaps;
	ticket->switches = ticket->view.page->marks.switches;
	return 0;
}

static const char *why_invalid(struct pmcd_part *part, const struct pmcd__ticket *ticket)
{
	const struct pmcd_page *page = ticket->view.page;
	struct pmcd_totals totals;

	/* With one rebase at most, the counter cannot have come full circle. */
	if (pmcd__is_me(page->window_reader) && page->marks.gaps == ticket->gaps &&
	    (pmcd_is_unchanged(part, ticket->view, ticket->seq, ticket->sum) ||
	     pmcd_is_unchanged(part, ticket->view, ticket->seq + PMCD_SEQ_REBASE, ticket->sum)))
		return NULL;

	part->way->read(part, PMCD_ALL_CPUS, FOR_STOP, &totals);
	if (totals.state & PMCD_STATE_FOREIGN)
		return pmcd_foreign_reader;
	if (totals.marks.gaps != ticket->gaps && totals.marks.last_gap)
		return pmcd_explain_gap(totals.marks.last_gap);
	if (totals.marks.switches != ticket->switches)
		return "the thread was switched out: measure again, or use pmcd_start()";
	return "the kernel had to update the counter meanwhile, as the module does every 50 ms for "
	       "one of 32 bits: measure less, or use pmcd_start()";
}

/* @steps are the differences of the counters' values, if the window is valid. */
unsigned int pmcd__close_window(const struct pmcd *set, const struct pmcd__ticket *ticket,
				unsigned int n, const uint64_t *steps, uint64_t *counts)
{
	const char *fault = why_invalid(set->parts[0], ticket);

	for (unsigned int i = 0; i < n; i++)
		counts[i] = fault ? 0 : steps[i] & ticket->view.page->terms[i].mask;
	if (fault)
		pmcd_fail_with(EIO, fault);
	return fault ? PMCD_INVALID : 0;
}
