// SPDX-License-Identifier: MIT
/* Reads a part by system call, and finds out whether it missed events. Safe in a signal handler. */
#define _GNU_SOURCE
#include <sched.h>

#include "lib/base/clock.h"
#include "lib/shim/perf/perf.h"

/* One reading of a part. @enabled adds up the times of its threads' first groups. */
struct pass {
	struct pmcd_perf_part *perf;
	const struct pmcd_group *left_out;
	struct pmcd_totals *totals;
	uint64_t enabled;
	struct pmcd_times times;
};

void pmcd_note_gap(struct pmcd_perf_part *perf, uint32_t gap)
{
	perf->last_gap = gap;
	__atomic_add_fetch(&perf->gaps, 1, __ATOMIC_SEQ_CST);
	pmcd_revoke_terms(perf);
}

/* perf leaves a pinned group that once found no counters off them, until it is enabled again. */
static void note_lost_counters(struct pmcd_perf_part *perf, const struct pmcd_group *group,
			       uint32_t state)
{
	pmcd_note_gap(perf, GAP_OFF_COUNTERS);
	/* If anyone else did that, the opener would never learn of the gap. */
	if (!state && pmcd_is_openers_process(perf))
		pmcd_group_control(group, PERF_EVENT_IOC_ENABLE);
}

/*
 * perf keeps the time for which a group was enabled, and the time for which it counted. The
 * groups for all kinds of core together should have counted for as long as @timer was enabled,
 * which is usually the first of them. As it is read first, this errs only towards less missed time.
 */
static void check_times(struct pmcd_perf_part *perf, struct pmcd_group *first,
			const struct pmcd_group *timer, uint64_t enabled, uint64_t running)
{
	if (first->missed != MISSED_IS_UNKNOWN) {
		if ((int64_t)(enabled - running) <= first->missed)
			return;
		pmcd_note_gap(perf, perf->plan.request.scope == PMCD_SCOPE_THREAD ?
			      PMCD_GAP_CPU : GAP_OFF_COUNTERS);
	}
	if (perf->plan.nr_kinds > 1)
		enabled = pmcd_group_time(timer) ?: enabled;
	first->missed = enabled - running;
}

/* Adds the counts of the @nr_kinds groups of one thread or CPU to the totals. */
static int read_target(struct pass *pass, struct pmcd_group *first, unsigned int nr_kinds)
{
	uint64_t enabled = 0, running = 0, witnessed = 0;
	struct pmcd_perf_part *perf = pass->perf;
	struct pmcd_totals *totals = pass->totals;
	const struct pmcd_group *timer = pmcd_has_timer(&perf->plan) ? first + nr_kinds + 1 : first;
	uint64_t timed = timer == first ? 0 : pmcd_group_time(timer);
	struct pmcd_group_reading reading;

	/*
	 * Only the witness shows a loss once the opener has ended, or has enabled the groups again
	 * in another process. It is read first, as a thread runs on even after pthread_join().
	 */
	if (totals->state && perf->plan.request.scope == PMCD_SCOPE_THREAD)
		witnessed = pmcd_group_time(first + nr_kinds);

	for (struct pmcd_group *group = first; group < first + nr_kinds; group++) {
		const struct pmcd_kind_plan *plan = group->plan;
		int err = group->nr_events ? pmcd_group_read(group, &reading) : -ENOENT;

		/* If the program has closed a member's descriptor, the counts have shifted. */
		if (err == -EBADF || (!err && reading.nr_events != group->nr_events &&
				      group->cpu < 0))
			return -EBADF;
		if (err == -EBUSY) {
			note_lost_counters(perf, group, totals->state);
			/* Its time stood still too, so the next reading has to start anew. */
			first->missed = MISSED_IS_UNKNOWN;
		}
		if (err)
			return 0;
		if (reading.nr_events != group->nr_events) {
			pmcd_note_gap(perf, GAP_CPU_ENDED);
			return 0;
		}

		enabled = group == first ? reading.enabled : enabled;
		running += plan->covered ? reading.running : 0;
		for (unsigned int i = 0; group != pass->left_out && i < perf->part.nr_terms; i++)
			if (plan->members[i] >= 0)
				totals->counts[i] += reading.events[plan->members[i]].count;
	}

	pass->enabled += enabled;
	timed = timer == first ? enabled : timed;
	pass->times.enabled += timed;
	pass->times.running += running;
	if (!perf->plan.request.extras.takes_turns)
		check_times(perf, first, timer, timed, running);
	if (witnessed && (int64_t)(running - witnessed) < perf->witness_lag && !perf->last_gap)
		pmcd_note_gap(perf, GAP_OFF_COUNTERS);
	/* A CPU's time goes on until perf stops its groups. */
	if (first->cpu >= 0 && !first->cgroup && pmcd_group_time(first) == enabled)
		pmcd_note_gap(perf, GAP_CPU_ENDED);
	return 0;
}

/* For the events that perf denies, and that can be had in another way. */
static void add_substitutes(const struct pmcd_perf_part *perf, __u64 *counts)
{
	const struct pmcd_plan *plan = &perf->plan;

	for (unsigned int i = 0; i < perf->part.nr_terms; i++) {
		bool is_tsc = plan->from_task_clock >> i & 1;

		if (plan->from_usage >> i & 1)
			counts[i] = pmcd_usage_of(is_tsc ? PERF_COUNT_SW_TASK_CLOCK :
						  plan->request.events.events[i].config,
						  plan->request.scope) - perf->usage_bases[i];
		if (is_tsc && perf->is_counting)
			counts[i] = pmcd_clock_ticks_in(counts[i]);
	}
}

static int read_once(struct pass *pass, int cpu, enum pmcd_purpose purpose)
{
	struct pmcd_perf_part *perf = pass->perf;
	const struct pmcd_plan *plan = &perf->plan;
	bool of_cpus = plan->request.scope == PMCD_SCOPE_CPUS, found = cpu == PMCD_ALL_CPUS;
	unsigned int stride = of_cpus ? 1 : pmcd_groups_per_thread(plan);
	int err = 0;

	for (unsigned int i = 0; i < perf->part.nr_terms; i++)
		pass->totals->counts[i] = 0;
	pass->enabled = 0;
	pass->times = (struct pmcd_times){ };
	for (unsigned int i = 0; !err && i < perf->nr_groups; i += stride) {
		if (cpu != PMCD_ALL_CPUS && perf->groups[i].cpu != cpu)
			continue;
		found = true;
		err = read_target(pass, &perf->groups[i], of_cpus ? 1 : plan->nr_kinds);
	}
	if (plan->request.extras.takes_turns)
		perf->part.times = pass->times;
	if (plan->from_usage | plan->from_task_clock)
		add_substitutes(perf, pass->totals->counts);
	if (!err)
		pmcd_check_stops(perf, pass->totals->state, purpose, pass->enabled);
	if (!found)
		pass->totals->state |= PMCD_STATE_OUTSIDE;

	/* A forked child cannot see the records. */
	if (plan->request.watches_execs) {
		uint32_t gap = perf->own->is_original ? pmcd_check_execs(&perf->execs) :
							GAP_UNWATCHED;

		if (gap)
			pmcd_note_gap(perf, gap);
	}
	return err;
}

/*
 * @cpu is PMCD_ALL_CPUS or a CPU's number. The counts are without those of the group
 * @left_out. Returns 0, -EBADF, -EOPNOTSUPP for one CPU's share of a thread or process, or
 * -EPERM if getrusage() would answer for someone else.
 */
int pmcd_read_groups(struct pmcd_perf_part *perf, int cpu, enum pmcd_purpose purpose,
		     const struct pmcd_group *left_out, struct pmcd_totals *totals)
{
	struct pass pass = { perf, left_out, totals };
	int saved = errno, err = 0;

	totals->marks = (struct pmcd_marks){ };
	totals->state = pmcd_state_for_caller(perf);
	if (cpu != PMCD_ALL_CPUS && perf->plan.request.scope != PMCD_SCOPE_CPUS)
		err = -EOPNOTSUPP;
	else if (totals->state && perf->plan.from_usage)
		err = -EPERM;

	/* If the second reading finds a gap too, its marks differ from all earlier and later. */
	for (int readings = 0; !err && readings < 2; readings++) {
		totals->marks.gaps = __atomic_load_n(&perf->gaps, __ATOMIC_SEQ_CST);
		err = read_once(&pass, cpu, purpose);
		if (totals->marks.gaps == __atomic_load_n(&perf->gaps, __ATOMIC_SEQ_CST))
			break;
	}
	totals->marks.last_gap = perf->last_gap;
	if (err == -EBADF)
		totals->state |= STATE_UNREAD;
	errno = saved;
	return err;
}

/* A number that changes when the caller is switched out. The two kinds never equal each other. */
uint32_t pmcd_switch_mark(const struct pmcd_perf_part *perf)
{
	if (perf->has_pages && perf->own->is_original && pmcd__is_me(perf->token))
		return pmcd_leader_locks(perf);
	return pmcd_usage_of(PERF_COUNT_SW_CONTEXT_SWITCHES, PMCD_SCOPE_THREAD) * 2 + 1;
}

/* Whether the caller seems to be the opener of a part that one read() gives the counts of. */
static inline bool may_read_quickly(const struct pmcd_perf_part *perf)
{
	return perf->is_one_group && perf->own->is_original && pmcd__is_me(perf->token);
}

/* Whether the opener has kept its CPU, and the group its counters, since the last whole check. */
static inline bool is_quiet(const struct pmcd_perf_part *perf)
{
	return perf->groups->events[0].page->lock == perf->stops.quiet_locks &&
	       !pmcd_tripwire_has_moved(perf);
}

/* Gets the counts, and returns whether that worked. *@is_sure says that they need no check. */
static inline bool read_quickly(const struct pmcd_perf_part *perf, uint64_t *counts, bool *is_sure)
{
	const struct pmcd_group *group = perf->groups;
	struct pmcd_group_reading now, later;
	int saved = errno;
	bool has_read = !pmcd_group_read(group, &now) && now.nr_events == group->nr_events &&
			(int64_t)(now.enabled - now.running) <= group->missed;

	for (unsigned int i = 0; has_read && i < perf->part.nr_terms; i++)
		counts[i] = now.events[group->plan->members[i]].count;
	/* The kernel's events have no page. Their time goes on only while the opener runs. */
	if (has_read && is_sure)
		*is_sure = perf->has_pages ? is_quiet(perf) :
			   !pmcd_group_read_again(group, &later) && later.enabled > now.enabled &&
			   !pmcd_tripwire_has_moved(perf);
	errno = saved;
	return has_read;
}

bool pmcd_perf_try_totals(struct pmcd_part *part, uint64_t *counts)
{
	struct pmcd_perf_part *perf = (struct pmcd_perf_part *)part;
	bool is_sure;

	if (!(part->properties & PMCD_READS_BY_SYSCALL))
		return pmcd_try_totals(part, counts);
	return may_read_quickly(perf) && !perf->gaps && read_quickly(perf, counts, &is_sure) &&
	       is_sure;
}

/* Any further checks come before the start's reading and after the stop's, outside the sample. */
static int read_for_sample(struct pmcd_perf_part *perf, int cpu, enum pmcd_purpose purpose,
			   struct pmcd_totals *totals)
{
	uint64_t *counts = (uint64_t *)totals->counts;
	struct pmcd_totals checked SAME_COST;
	bool is_sure = false;
	int err;

	if (cpu != PMCD_ALL_CPUS || !may_read_quickly(perf) ||
	    (purpose == FOR_START && !perf->has_pages))
		return pmcd_read_groups(perf, cpu, purpose, NULL, totals);
	if (purpose == FOR_START && !is_quiet(perf)) {
		err = pmcd_read_groups(perf, cpu, FOR_STOP, NULL, totals);
		if (err || totals->state)
			return err;
	}

	totals->state = 0;
	totals->marks = (struct pmcd_marks){ .gaps = perf->gaps, .last_gap = perf->last_gap };
	if (!read_quickly(perf, counts, purpose == FOR_START ? NULL : &is_sure))
		return pmcd_read_groups(perf, cpu, purpose, NULL, totals);
	if (purpose == FOR_START || is_sure)
		return 0;
	err = pmcd_read_groups(perf, cpu, purpose, NULL, &checked);
	totals->state = checked.state;
	totals->marks = checked.marks;
	return err;
}

/* Through perf, the mark of migrations is the CPU's number. */
int pmcd_perf_read(struct pmcd_part *part, int cpu, enum pmcd_purpose purpose,
		   struct pmcd_totals *totals)
{
	struct pmcd_perf_part *perf = (struct pmcd_perf_part *)part;
	uint32_t switches = purpose == FOR_START ? pmcd_switch_mark(perf) : 0;
	int here = sched_getcpu(), err;

	cpu = cpu == PMCD_THIS_CPU ? here : cpu;
	if (purpose == FOR_TOTALS)
		return pmcd_read_groups(perf, cpu, purpose, NULL, totals);
	err = read_for_sample(perf, cpu, purpose, totals);
	totals->marks.switches = purpose == FOR_START ? switches : pmcd_switch_mark(perf);
	totals->marks.migrations = here;
	return err;
}
