// SPDX-License-Identifier: MIT
/* The reads that are not inline, and the verdict on a sample. All signal-safe. */
#include <errno.h>
#include <string.h>

#include "internal.h"

static const char lost_file[] =
	"the set's file descriptor no longer works: do not close descriptors that pmcdirect opened";
static const char foreign_reader[] =
	"the set belongs to another thread or process: open one in each that measures (they share "
	"counters), or read its totals with pmcd_read_cpu()";

const char *pmcd_explain_gap(enum pmcd_gap gap)
{
	switch (gap) {
	case PMCD_GAP_CPU:
		return "a counted thread ran on a CPU where the set has no counters: choose its "
		       "affinity before counting starts, or count on more CPUs";
	case PMCD_GAP_HOTPLUG:
		return "one of the set's CPUs came online without a counter for it: start counting "
		       "anew to learn why";
	case PMCD_GAP_WRAP:
		return "a CPU stalled for so long that a 32-bit counter may have wrapped unseen: "
		       "measure again, and for totals start counting anew";
	case PMCD_GAP_CHILD:
		return "the kernel had no memory to follow a new child process: free some, and "
		       "start counting anew";
	case PMCD_GAP_COUNTER:
		return "something else took or reset one of the set's counters: stop tools that "
		       "write the CPU's registers, and start counting anew";
	case PMCD_GAP_EXEC:
		return "a process went uncounted after it executed a program with other privileges "
		       "(set-user-ID, unreadable, or after seteuid): count whole CPUs instead";
	default:
		return "the set has missed events: start counting anew";
	}
}

/* Why a read with these PMCD_STATE_* is of no use in a sample, or NULL. */
const char *pmcd_explain_state(uint32_t state)
{
	if (state & STATE_UNREAD)
		return lost_file;
	if (state & PMCD_STATE_FOREIGN)
		return foreign_reader;
	if (state & PMCD_STATE_OUTSIDE)
		return pmcd_explain_gap(PMCD_GAP_CPU);
	if (state & PMCD_STATE_UNCOUNTED)
		return pmcd_explain_gap(PMCD_GAP_HOTPLUG);
	return NULL;
}

/* Why pmcd_read(), which is for what the caller has just done, cannot have these totals. */
static const char *explain_stale(const struct pmcd *set, uint32_t state)
{
	if (private_of(set)->scope != PMCD_SCOPE_CPUS)
		return state & PMCD_STATE_FOREIGN && !(state & PMCD_STATE_ENDED) ? foreign_reader :
										   NULL;
	if (state & PMCD_STATE_STOPPED)
		return "the set stopped counting its CPUs when its process closed it or exited: "
		       "open another, or read its final totals with pmcd_read_cpu()";
	return NULL;
}

static int read_totals(const struct pmcd *set, int cpu, bool for_caller, uint64_t *counts)
{
	struct pmcd_totals totals;
	int err = pmcd_ask_totals(set, cpu, &totals);

	if (err == -ENXIO)
		return pmcd_fail_with(ENXIO, "there is no such CPU: choose from "
				      "/sys/devices/system/cpu/possible");
	if (err)
		return pmcd_fail_with(-err, lost_file);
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

	if (private_of(set)->scope == PMCD_SCOPE_PROCESS)
		pmcd_ask_totals(set, PMCD_THIS_CPU, &totals);
	return private_of(set)->properties |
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
	int cpu = private_of(set)->scope == PMCD_SCOPE_CPUS ? PMCD_THIS_CPU : PMCD_ALL_CPUS;
	struct pmcd_totals totals;
	unsigned int i;

	snapshot->state = pmcd_ask_totals(set, cpu, &totals) ? STATE_UNREAD : totals.state;
	snapshot->marks = totals.marks;
	/* Where that is the exception, the sample has more than its usual overhead. */
	snapshot->retried = !(private_of(set)->properties & PMCD_READS_BY_SYSCALL) &&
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

/* The counter may have been read just before a rebase, so the step has a sign. */
static uint64_t count_at(const struct pmcd_snapshot *snapshot, unsigned int i)
{
	uint64_t mask = snapshot->terms[i].mask;
	uint64_t step = (snapshot->terms[i].value - snapshot->terms[i].prev) & mask;

	return snapshot->terms[i].base + (step > mask / 2 ? step | ~mask : step);
}

static const char *find_fault(const struct pmcd *set, const struct pmcd_snapshot *before,
			      const struct pmcd_snapshot *after)
{
	uint32_t state = before->state | after->state;
	uint64_t id = private_of(set)->id;
	unsigned int i;

	if (state & (STATE_UNREAD | PMCD_STATE_FOREIGN))
		return pmcd_explain_state(state);
	if (before->marks.set != id || after->marks.set != id)
		return "the snapshots are not of this set: pass the same set to pmcd_start(), "
		       "pmcd_stop() and pmcd_delta()";
	if (private_of(set)->scope == PMCD_SCOPE_CPUS &&
	    before->marks.migrations != after->marks.migrations)
		return "the thread changed CPUs, and in CPU scope a sample is of one CPU: pin the "
		       "thread, with sched_setaffinity() or taskset";
	if (pmcd_explain_state(state))
		return pmcd_explain_state(state);
	if (before->marks.gaps != after->marks.gaps)
		return pmcd_explain_gap(after->marks.last_gap);

	for (i = 0; i < pmcd_nr_events(set); i++)
		if (count_at(after, i) < count_at(before, i))
			return "the snapshots are in the wrong order: pass pmcd_start()'s first";
	return NULL;
}

unsigned int pmcd_delta(const struct pmcd *set, const struct pmcd_snapshot *before,
			const struct pmcd_snapshot *after, uint64_t *counts)
{
	const char *fault = find_fault(set, before, after);
	unsigned int flags = 0, i;

	if (before->marks.switches != after->marks.switches || before->retried || after->retried)
		flags |= PMCD_SWITCHED;
	if (before->marks.migrations != after->marks.migrations)
		flags |= PMCD_MIGRATED;
	if (fault) {
		pmcd_fail_with(EIO, fault);
		flags |= PMCD_INVALID;
	}

	for (i = 0; i < pmcd_nr_events(set); i++)
		counts[i] = fault ? 0 : count_at(after, i) - count_at(before, i);
	return flags;
}
