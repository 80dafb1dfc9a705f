// SPDX-License-Identifier: MIT
/* The reads that are not inline. All are safe in a signal handler. */
#include <errno.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/shim/device/descriptor.h"
#include "lib/shim/device/handle.h"
#include "lib/shim/sets/invalid.h"
#include "lib/shim/sets/released.h"

/* Why pmcd_read(), which is for what the caller has just done, cannot have these totals. */
static const char *explain_stale(const struct pmcd *set, uint32_t state)
{
	bool foreign = state & PMCD_STATE_FOREIGN && !(state & PMCD_STATE_ENDED);

	if (handle_of(set)->scope != PMCD_SCOPE_CPUS)
		return foreign ? pmcd_foreign_reader : NULL;
	if (state & PMCD_STATE_STOPPED)
		return "the set stopped counting its CPUs when its process closed it or exited: "
		       "open another, or read its final totals with pmcd_read_cpu()";
	return NULL;
}

static int read_totals(const struct pmcd *set, int cpu, bool for_caller, uint64_t *counts)
{
	struct pmcd_totals totals;
	int err = pmcd_ioctl_read(set, cpu, &totals);

	if (err == -ENXIO)
		return pmcd_fail_with(ENXIO, "there is no such CPU: choose from "
				      "/sys/devices/system/cpu/possible");
	if (err)
		return pmcd_fail_with(-err, pmcd_lost_file);
	if (for_caller && explain_stale(set, totals.state))
		return pmcd_fail_with(EPERM, explain_stale(set, totals.state));
	if (totals.state & PMCD_STATE_OUTSIDE)
		return pmcd_fail_with(ENXIO, "that CPU is not one of the set's: name it in "
				      "options.cpus");
	if (totals.marks.last_gap)
		return pmcd_fail_with(EIO, pmcd_explain_gap(totals.marks.last_gap));

	memcpy(counts, totals.counts, pmcd_nr_events(set) * sizeof(*counts));
	return 0;
}

unsigned int pmcd_properties(const struct pmcd *set)
{
	struct pmcd_totals totals = { };

	if (handle_of(set)->scope == PMCD_SCOPE_PROCESS)
		pmcd_ioctl_read(set, PMCD_THIS_CPU, &totals);
	return handle_of(set)->properties |
	       (totals.state & PMCD_STATE_CUT_SHORT ? PMCD_CUT_SHORT : 0);
}

int pmcd_read_cpu(const struct pmcd *set, int cpu, uint64_t *counts)
{
	return read_totals(set, cpu, false, counts);
}

int pmcd__read_by_ioctl(const struct pmcd *set, uint64_t *counts)
{
	return read_totals(set, PMCD_ALL_CPUS, true, counts);
}

int pmcd__read_again(const struct pmcd *set, uint64_t *counts)
{
	for (int attempts = 1; attempts < PMCD__ATTEMPTS; attempts++)
		if (pmcd__try_read(pmcd__page(set), counts))
			return 0;
	return pmcd__read_by_ioctl(set, counts);
}

void pmcd__snapshot_by_ioctl(const struct pmcd *set, struct pmcd_snapshot *snapshot)
{
	int cpu = handle_of(set)->scope == PMCD_SCOPE_CPUS ? PMCD_THIS_CPU : PMCD_ALL_CPUS;
	struct pmcd_totals totals;
	unsigned int i;

	snapshot->state = pmcd_ioctl_read(set, cpu, &totals) ? STATE_UNREAD : totals.state;
	snapshot->marks = totals.marks;
	/* Where that is the exception, the sample has more than its usual overhead. */
	snapshot->retried = !(handle_of(set)->properties & PMCD_READS_BY_SYSCALL) &&
			    !pmcd_explain_state(snapshot->state);
	for (i = 0; i < pmcd_nr_events(set); i++) {
		memset(&snapshot->terms[i], 0, sizeof(snapshot->terms[i]));
		snapshot->terms[i].base = totals.counts[i];
	}
}

void pmcd__stop_again(const struct pmcd *set, struct pmcd_snapshot *snapshot)
{
	const struct pmcd_page *page = pmcd__page(set);

	for (int attempts = 1; attempts < PMCD__ATTEMPTS; attempts++) {
		if (pmcd__try_stop(page, snapshot)) {
			snapshot->retried = 1;
			return;
		}
	}
	pmcd__snapshot_by_ioctl(set, snapshot);
}
