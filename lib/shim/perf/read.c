// SPDX-License-Identifier: MIT
/* Reads a part by system call, and finds out whether it missed events. Safe in a signal handler. */
#define _GNU_SOURCE
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/gaps.h"
#include "lib/shim/perf/read.h"
#include "lib/shim/perf/usage.h"

void pmcd_note_opener(struct pmcd_part *part)
{
	size_t size;

	part->token = pmcd__thread();
	part->thread = syscall(SYS_gettid);
	part->process = getpid();
	syscall(SYS_get_robust_list, 0, &part->robust_list, &size);
}

/* Whether the calling process is the one that opened it. */
bool pmcd_part_is_ours(const struct pmcd_part *part)
{
	return part->mapping->is_original && getpid() == part->process;
}

/* Just after pthread_join(), a thread may still exist for every other question. */
static bool opener_has_ended(const struct pmcd_part *part)
{
	void *list;
	size_t size;

	if (syscall(SYS_get_robust_list, part->thread, &list, &size))
		return errno == ESRCH;
	return part->robust_list && !list;
}

static uint32_t state_for_caller(const struct pmcd_part *part)
{
	const struct pmcd_perf_request *request = &part->plan.request;

	if (request->scope == PMCD_SCOPE_CPUS || request->pid)
		return 0;
	if (request->scope == PMCD_SCOPE_PROCESS)
		return pmcd_part_is_ours(part) && !(request->flags & PMCD_FROM_EXEC) ?
		       0 : PMCD_STATE_FOREIGN;
	if (part->mapping->is_original && syscall(SYS_gettid) == part->thread)
		return 0;
	return PMCD_STATE_FOREIGN | (opener_has_ended(part) ? PMCD_STATE_ENDED : 0);
}

static void note_gap(struct pmcd_part *part, uint32_t gap)
{
	part->mapping->totals_reader = 0;
	part->last_gap = gap;
	__atomic_add_fetch(&part->gaps, 1, __ATOMIC_SEQ_CST);
}

/* perf leaves a pinned group that once found no counters off them, until it is enabled again. */
static void note_lost_counters(struct pmcd_part *part, const struct pmcd_group *group,
			       uint32_t state)
{
	note_gap(part, GAP_OFF_COUNTERS);
	/* If anyone else did that, the opener would never learn of the gap. */
	if (!state && pmcd_part_is_ours(part))
		pmcd_group_control(group, PERF_EVENT_IOC_ENABLE);
}

/*
 * perf keeps the time for which a group was enabled, and the time for which it counted. The
 * groups for all kinds of core together should have counted for as long as the first was
 * enabled. As the first is read first, the result errs only towards less missed time.
 */
static void check_times(struct pmcd_part *part, struct pmcd_group *first, uint64_t enabled,
			uint64_t running, bool anew)
{
	struct pmcd_group_reading later;

	if (!anew && (int64_t)(enabled - running) <= first->missed)
		return;
	if (!anew)
		note_gap(part, part->plan.request.scope == PMCD_SCOPE_THREAD ? PMCD_GAP_CPU :
									       GAP_OFF_COUNTERS);
	if (part->plan.nr_kinds > 1 && !pmcd_group_read(first, &later))
		enabled = later.enabled;
	first->missed = enabled - running;
}

/* Returns zero for a group that is not open or cannot be read. */
static uint64_t time_enabled(const struct pmcd_group *group)
{
	struct pmcd_group_reading reading;

	return group->nr_events && !pmcd_group_read(group, &reading) ? reading.enabled : 0;
}

/* Adds the counts of the @nr_kinds groups of one thread or CPU to @totals. */
static int read_target(struct pmcd_part *part, struct pmcd_group *first, unsigned int nr_kinds,
		       const struct pmcd_group *left_out, struct pmcd_totals *totals)
{
	uint64_t enabled = 0, running = 0, witnessed = 0;
	struct pmcd_group_reading reading;
	bool anew = !part->is_counting;

	/*
	 * Only the witness shows a loss once the opener has ended, or has enabled the groups again
	 * in another process. It is read first, as a thread runs on even after pthread_join().
	 */
	if (totals->state && part->plan.request.scope == PMCD_SCOPE_THREAD)
		witnessed = time_enabled(first + nr_kinds);

	for (struct pmcd_group *group = first; group < first + nr_kinds; group++) {
		const struct pmcd_kind_plan *plan = group->plan;
		int err = group->nr_events ? pmcd_group_read(group, &reading) : -ENOENT;

		/* If the program has closed a member's descriptor, the counts have shifted. */
		if (err == -EBADF || (!err && reading.nr_events != group->nr_events &&
				      group->cpu < 0))
			return -EBADF;
		if (err == -EBUSY) {
			note_lost_counters(part, group, totals->state);
			/* Its time stood still too, so the next reading has to start anew. */
			first->missed = INT64_MIN;
		}
		if (err)
			return 0;
		if (reading.nr_events != group->nr_events) {
			note_gap(part, GAP_STOPPED);
			return 0;
		}

		enabled = group == first ? reading.enabled : enabled;
		running += plan->covered ? reading.running : 0;
		for (unsigned int i = 0; i < part->plan.request.events->count; i++)
			if (plan->members[i] >= 0 && group != left_out)
				totals->counts[i] += reading.counts[plan->members[i]];
	}

	check_times(part, first, enabled, running, anew || first->missed == INT64_MIN);
	if (witnessed > running && !part->last_gap)
		note_gap(part, GAP_OFF_COUNTERS);
	/* A CPU's time goes on until perf stops its groups. */
	if (first->cpu >= 0 && time_enabled(first) == enabled)
		note_gap(part, GAP_STOPPED);
	return 0;
}

static int read_once(struct pmcd_part *part, int cpu, const struct pmcd_group *left_out,
		     struct pmcd_totals *totals)
{
	const struct pmcd_plan *plan = &part->plan;
	bool of_cpus = plan->request.scope == PMCD_SCOPE_CPUS, found = cpu == PMCD_ALL_CPUS;
	unsigned int stride = of_cpus ? 1 : plan->nr_kinds + 1;
	int err = 0;

	for (unsigned int i = 0; i < plan->request.events->count; i++)
		totals->counts[i] = !(plan->from_usage >> i & 1) ? 0 :
			pmcd_usage_of(plan->request.events->events[i].config, plan->request.scope) -
			part->usage_bases[i];

	for (unsigned int i = 0; !err && i < part->nr_groups; i += stride) {
		if (cpu != PMCD_ALL_CPUS && part->groups[i].cpu != cpu)
			continue;
		found = true;
		err = read_target(part, &part->groups[i], of_cpus ? 1 : plan->nr_kinds, left_out,
				  totals);
	}
	if (!found)
		totals->state |= PMCD_STATE_OUTSIDE;

	/* A forked child cannot see the records. */
	if (plan->request.watches_execs) {
		uint32_t gap = part->mapping->is_original ? pmcd_check_execs(&part->execs) :
							    GAP_UNWATCHED;

		if (gap)
			note_gap(part, gap);
	}
	return err;
}

/*
 * @cpu is PMCD_ALL_CPUS or a CPU's number. The counts are without those of the group
 * @left_out. Returns 0, -EBADF, -EOPNOTSUPP for one CPU's share of a thread or process, or
 * -EPERM if getrusage() would answer for someone else.
 */
int pmcd_read_other_kinds(struct pmcd_part *part, int cpu, const struct pmcd_group *left_out,
			  struct pmcd_totals *totals)
{
	int saved = errno, err = 0;

	*totals = (struct pmcd_totals){ };
	totals->state = state_for_caller(part);
	if (cpu != PMCD_ALL_CPUS && part->plan.request.scope != PMCD_SCOPE_CPUS)
		err = -EOPNOTSUPP;
	else if (totals->state && part->plan.from_usage)
		err = -EPERM;

	/* If the second reading finds a gap too, its marks differ from all earlier and later. */
	for (int readings = 0; !err && readings < 2; readings++) {
		totals->marks.gaps = __atomic_load_n(&part->gaps, __ATOMIC_SEQ_CST);
		err = read_once(part, cpu, left_out, totals);
		if (totals->marks.gaps == __atomic_load_n(&part->gaps, __ATOMIC_SEQ_CST))
			break;
	}
	totals->marks.last_gap = part->last_gap;
	if (err == -EBADF)
		totals->state |= STATE_UNREAD;
	errno = saved;
	return err;
}
