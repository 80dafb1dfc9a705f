// SPDX-License-Identifier: MIT
/*
 * The parts of pmcd_enter() and pmcd_leave() that lie outside the measured window, and so
 * need not be inline. All are safe in a signal handler.
 */
#include <errno.h>

#include "lib/base/error.h"
#include "lib/shim/device/descriptor.h"
#include "lib/shim/device/handle.h"
#include "lib/shim/sets/invalid.h"
#include "lib/shim/sets/released.h"

static bool is_inline(const struct pmcd_page *page)
{
	return pmcd__is_me(page->window_reader) && !pmcd__is_clock(page->terms[0].place);
}

/* Asking the module also makes it bring the page up to date, if that is all that is wrong. */
static int check_reader(const struct pmcd *set)
{
	struct pmcd_totals totals;
	const char *fault;

	if (pmcd_ioctl_read(set, PMCD_THIS_CPU, &totals))
		return pmcd_fail_with(EIO, pmcd_explain_state(STATE_UNREAD));
	fault = pmcd_explain_state(totals.state);
	if (fault)
		return pmcd_fail_with(totals.state & PMCD_STATE_FOREIGN ? EPERM : EIO, fault);
	if (handle_of(set)->scope == PMCD_SCOPE_PROCESS)
		return pmcd_fail_with(EOPNOTSUPP, "pmcd_enter() does not work in process scope: "
				      "use pmcd_start()");
	if (!pmcd__is_me(pmcd__page(set)->window_reader))
		return pmcd_fail_with(EOPNOTSUPP, "pmcd_enter() needs a set that is read inline, "
				      "and this one is read by system call: use pmcd_start()");
	if (!is_inline(pmcd__page(set)))
		return pmcd_fail_with(EOPNOTSUPP, "pmcd_enter() cannot have a clock as the set's "
				      "first event: use pmcd_start()");
	return 0;
}

/* Returns 0 if it is worth looking at the page again. */
int pmcd__prepare_window(const struct pmcd *set)
{
	int err = is_inline(pmcd__page(set)) ? 0 : check_reader(set);

	if (!err && !pmcd__windows_prepared(set)) {
		pmcd_ioctl_on_set(set, PMCD_IOC_SHARE_ACCESS);
		((struct pmcd_handle *)handle_of(set))->windows_prepared = true;
	}
	return err;
}

int pmcd__refuse_window(const struct pmcd *set)
{
	return check_reader(set) ?:
	       pmcd_fail_with(EAGAIN, "the set was not ready for pmcd_enter(): call it again");
}

static const char *why_invalid(const struct pmcd *set, uint32_t seq, uint32_t gaps,
			       uint32_t switches)
{
	const struct pmcd_page *page = pmcd__page(set);

	/* A child sees a blank page. */
	if (!pmcd__is_me(handle_of(set)->opener) || !page->marks.set)
		return pmcd_explain_state(PMCD_STATE_FOREIGN);
	if (page->marks.gaps != gaps)
		return pmcd_explain_gap(page->marks.last_gap);
	/* With one rebase at most, the counter cannot have come full circle. */
	if (pmcd__seq(page) - seq <= PMCD_SEQ_REBASE)
		return NULL;
	if (page->marks.switches != switches)
		return "the thread was switched out: measure again, or use pmcd_start()";
	return "the module had to update the counter meanwhile, as it does every 50 ms for one "
	       "of 32 bits: measure less, or use pmcd_start()";
}

unsigned int pmcd__end_window(const struct pmcd *set, uint32_t seq, uint32_t gaps,
			      uint32_t switches)
{
	const char *fault = why_invalid(set, seq, gaps, switches);

	if (fault)
		pmcd_fail_with(EIO, fault);
	return fault ? PMCD_INVALID : 0;
}

/* Its callers do not note the switches, which are the likeliest cause. */
unsigned int pmcd__judge_window(const struct pmcd *set, uint32_t seq, uint32_t gaps)
{
	return pmcd__end_window(set, seq, gaps, pmcd__page(set)->marks.switches - 1);
}
