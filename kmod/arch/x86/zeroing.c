// SPDX-License-Identifier: GPL-2.0
/*
 * Finds out whether perf zeroes counters that are in use. Linux did from 5.14 until April 2024:
 * after an event had been closed, it took the counter of the last one in its list for stale.
 */
#include <linux/cpu.h>

#include "arch/x86/identify.h"
#include "arch/x86/pinned.h"
#include "arch/x86/user_access.h"
#include "arch/x86/zeroing.h"
#include "base/assumptions.h"
#include "internals/perf.h"

/* This is less than zeroing adds to a count, and more than the kernel executes in the trial. */
#define IMPLAUSIBLE	BIT_ULL(30)

/* A context switch at the wrong moment hides the fault from one trial. */
#define TRIALS		3

static DEFINE_MUTEX(check_mutex);
static bool checked;

/* It is not pinned, so it comes after our own events in the list, and displaces none. */
static struct perf_event *create_event(int cpu)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_HARDWARE,
		.config		= PERF_COUNT_HW_INSTRUCTIONS,
		.exclude_user	= 1,
		.exclude_guest	= 1,
	};

	return pmcd_perf_create(cpu, &attr, NULL, NULL);
}

/* Returns whether the trial could be made. The calling process may use RDPMC. */
static bool make_trial(int cpu)
{
	struct perf_event *earlier = create_event(cpu), *last;
	u64 count, enabled, running;
	bool flushed;

	if (IS_ERR(earlier))
		return false;
	last = create_event(cpu);
	if (!IS_ERR(last)) {
		/* That marks its counter as dirty. */
		perf_event_disable(last);
		perf_event_enable(last);
	}
	perf_event_release_kernel(earlier);
	if (IS_ERR(last))
		return false;

	flushed = pmcd_x86_flush_dirty_counters(cpu);
	count = perf_event_read_value(last, &enabled, &running);
	perf_event_release_kernel(last);
	pmcd_assume(PMCD_ASSUME_NO_ZEROING, count < IMPLAUSIBLE);
	return flushed && running;
}

static void make_trials(void)
{
	bool failed;
	int made = 0;

	cpus_read_lock();
	while (made < TRIALS && make_trial(raw_smp_processor_id()))
		made++;
	cpus_read_unlock();

	failed = pmcd_failed_assumptions() & PMCD_ASSUME_NO_ZEROING;
	pmcd_x86_pinned_note_zeroing(failed || made < TRIALS ? ZEROING_SUSPECTED : ZEROING_ABSENT);
	WRITE_ONCE(checked, failed || made == TRIALS);
}

/* Once the trials have been made, this does nothing. Without RDPMC, perf zeroes nothing. */
void pmcd_x86_check_zeroing(void)
{
	struct pmcd_refusal unwanted;

	if (READ_ONCE(checked) || !current->mm || !pmcd_x86_has_driver())
		return;
	mutex_lock(&check_mutex);
	if (!checked && !pmcd_x86_enable_user_access(&unwanted)) {
		if (!(pmcd_failed_assumptions() & PMCD_ASSUME_RDPMC))
			make_trials();
		pmcd_x86_disable_user_access(current->mm);
	}
	mutex_unlock(&check_mutex);
}
