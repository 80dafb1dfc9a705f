// SPDX-License-Identifier: MIT
/* The part of a set that perf counts: opens it, starts it, and makes sure that it counts. */
#define _GNU_SOURCE
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "lib/shim/perf/perf.h"

/* Every kind of core has room for so many events beside the watchdog. */
#define SURE_TO_FIT	3

/* Asking the kernel also gets back the counters that the groups have lost. */
static uint32_t prepare_window(struct pmcd_part *part)
{
	struct pmcd__ticket ticket;
	struct pmcd_totals totals;

	if (pmcd_take_ticket(part, &ticket))
		return 0;
	pmcd_perf_read(part, PMCD_ALL_CPUS, FOR_TOTALS, &totals);
	return totals.state;
}

static bool is_cut_short(struct pmcd_part *part)
{
	struct pmcd_perf_part *perf = (struct pmcd_perf_part *)part;

	return perf->own->is_original && pmcd_check_execs(&perf->execs) == PMCD_GAP_EXEC;
}

static void close_part(struct pmcd_part *part)
{
	struct pmcd_perf_part *perf = (struct pmcd_perf_part *)part;

	if (perf->own) {
		bool is_opener = pmcd_is_openers_process(perf);

		pmcd_forget_opener(perf);
		pmcd_close_groups(perf);
		pmcd_group_close(&perf->stops.tripwire, is_opener);
		pmcd_group_close(&perf->stops.canary, is_opener);
		pmcd_group_close(&perf->terms.switches, is_opener);
		munmap(perf->own, sizeof(*perf->own));
	}
	free(perf);
}

static const struct pmcd_way through_perf = {
	.renew		= pmcd_renew_terms,
	.try_totals	= pmcd_perf_try_totals,
	.read		= pmcd_perf_read,
	.prepare_window	= prepare_window,
	.is_cut_short	= is_cut_short,
	.close		= close_part,
};

/* In some virtual machines, and on boards whose firmware forbids counting, perf gives zeros. */
static int check_progress(const struct pmcd_perf_request *request, const struct pmcd_totals *totals)
{
	int err = 0;

	for (unsigned int i = 0; i < request->events.count; i++) {
		const struct pmcd_event *event = &request->events.events[i];

		if (event->type != PMCD_TYPE_HARDWARE || totals->counts[i] ||
		    (event->flags & (PMCD_EVENT_USER | PMCD_EVENT_PMU_MASK)) != PMCD_EVENT_USER)
			continue;
		if (event->config == PERF_COUNT_HW_CPU_CYCLES)
			return pmcd_perf_explain_no_pmu(request->why_not,
							"the counters that perf gives stand still");
		if (event->config == PERF_COUNT_HW_INSTRUCTIONS)
			err = pmcd_perf_explain(ENOENT, MODULE_IS_USABLE, MAY_COUNT_USER,
						request->events.names[i]);
	}
	return err;
}

/*
 * The witness was enabled after the groups, by however long the thread ran in between. As it is
 * read last, each trial gives less than that, and the best gives less by one system call.
 */
static void measure_witness_lag(struct pmcd_perf_part *perf)
{
	const struct pmcd_group *witness = &perf->groups[perf->plan.nr_kinds];
	struct pmcd_group_reading reading;

	for (int trials = 0; trials < 2; trials++) {
		int64_t lag = 0;

		for (const struct pmcd_group *group = perf->groups; group < witness; group++)
			if (group->plan->covered && !pmcd_group_read(group, &reading))
				lag += reading.running;
		lag -= pmcd_group_time(witness);
		perf->witness_lag = lag > perf->witness_lag ? lag : perf->witness_lag;
	}
}

static int start_counting(struct pmcd_perf_part *perf)
{
	const struct pmcd_plan *plan = &perf->plan;
	struct pmcd_totals totals;

	if (!(plan->request.flags & PMCD_FROM_EXEC))
		for (unsigned int i = 0; i < perf->nr_groups; i++)
			pmcd_group_control(&perf->groups[i], PERF_EVENT_IOC_ENABLE);

	/* The command takes a first reading of its own, and the kernel's events always fit. */
	if (plan->request.software && plan->request.extras.is_lenient && !plan->from_usage)
		return 0;
	pmcd_read_groups(perf, PMCD_ALL_CPUS, FOR_START, NULL, &totals);
	if (perf->last_gap == GAP_OFF_COUNTERS)
		return pmcd_fail_for_counters(plan, plan->groups, plan->groups->nr_events - 1);
	memcpy(perf->usage_bases, totals.counts, perf->part.nr_terms * sizeof(*totals.counts));
	if (plan->request.scope != PMCD_SCOPE_THREAD || plan->request.software)
		return 0;
	pmcd_read_groups(perf, PMCD_ALL_CPUS, FOR_START, NULL, &totals);
	return perf->gaps ? 0 : check_progress(&plan->request, &totals);
}

/* perf would multiplex the groups of a process, so pinned ones show first whether they fit. */
static int try_on_this_thread(struct pmcd_perf_part *perf)
{
	struct pmcd_perf_request *request = &perf->plan.request, whole = *request;
	int err;

	request->scope = PMCD_SCOPE_THREAD;
	request->flags = 0;
	request->watches_execs = false;
	request->extras = (struct pmcd_extras){ };
	err = pmcd_open_groups(perf) ?: start_counting(perf);
	pmcd_close_groups(perf);
	*request = whole;
	perf->gaps = 0;
	perf->last_gap = 0;
	return err;
}

static bool move_to(const struct pmcd_plan *plan, const struct pmcd_kind *kind)
{
	uint8_t cpus[MAX_CPUS / 8] __attribute__((aligned(sizeof(long))));

	for (size_t i = 0; i < sizeof(cpus); i++)
		cpus[i] = kind->cpus[i] & plan->request.cpus[i];
	return !sched_setaffinity(0, sizeof(cpus), (cpu_set_t *)(void *)cpus);
}

/* Only on a core of each kind does it show whether that kind's group fits beside the watchdog. */
static int try_on_each_kind(struct pmcd_perf_part *perf)
{
	uint8_t found[MAX_CPUS / 8] __attribute__((aligned(sizeof(long))));
	const struct pmcd_plan *plan = &perf->plan;
	bool has_moved = false;
	int err = 0;

	if (plan->nr_kinds > 1 &&
	    !sched_getaffinity(0, sizeof(found), (cpu_set_t *)(void *)found)) {
		for (unsigned int i = 0; !err && i < plan->nr_kinds; i++) {
			if (plan->groups[i].nr_events <= SURE_TO_FIT ||
			    !move_to(plan, &plan->kinds[i]))
				continue;
			has_moved = true;
			err = try_on_this_thread(perf);
		}
	}
	if (has_moved)
		sched_setaffinity(0, sizeof(found), (cpu_set_t *)(void *)found);
	return err ?: plan->request.scope != PMCD_SCOPE_THREAD ? try_on_this_thread(perf) : 0;
}

static int open_planned(struct pmcd_perf_part *perf)
{
	const struct pmcd_perf_request *request = &perf->plan.request;
	bool needs_trials = !request->software && !request->extras.has_guardian;
	int err = pmcd_note_opener(perf);
	bool may_be_inline;

	if (!err && needs_trials)
		err = pmcd_check_backing(&perf->plan);
	/* The pinned groups of a CPU show by themselves whether they fit. */
	if (!err && needs_trials &&
	    (request->scope != PMCD_SCOPE_CPUS || request->extras.takes_turns))
		err = try_on_each_kind(perf);
	perf->has_pages = request->scope == PMCD_SCOPE_THREAD && !request->software;
	err = err ?: pmcd_open_groups(perf);
	if (err)
		return err;

	/* The groups must not have counted yet, or perf would put a wrong offset into the pages. */
	for (unsigned int i = 0; perf->has_pages && i < perf->plan.nr_kinds; i++)
		perf->has_pages = pmcd_group_map(&perf->groups[i], perf->groups[i].nr_events, 1);
	/* The command never stops its own events. */
	err = perf->plan.groups->nr_events && !request->extras.is_lenient ?
	      pmcd_watch_stops(perf) : 0;
	if (err)
		return pmcd_perf_explain(-err, MODULE_IS_USABLE, MAY_COUNT_USER,
					 request->events.names[0]);
	may_be_inline = request->scope == PMCD_SCOPE_THREAD && pmcd_prepare_inline_reads(perf);
	err = start_counting(perf);
	perf->is_counting = true;
	if (err || request->scope != PMCD_SCOPE_THREAD)
		return err;
	perf->is_one_group = perf->plan.nr_kinds == 1 &&
			     !(perf->plan.from_usage | perf->plan.from_task_clock);
	if (!request->software)
		measure_witness_lag(perf);
	if (may_be_inline)
		pmcd_try_inline_reads(perf);
	return 0;
}

int pmcd_open_perf_part(struct pmcd_part **part, const struct pmcd_request *request,
			enum pmcd_perf_job job)
{
	uint8_t cpus[MAX_CPUS / 8] __attribute__((aligned(sizeof(long)))) = { };
	struct pmcd_perf_part *perf = calloc(1, sizeof(*perf));
	const struct pmcd_config *config = &request->config;
	bool is_first = job != PERF_BESIDE_COUNTERS;
	int err;

	if (!perf)
		return pmcd_fail_for_memory(ENOMEM);
	perf->part = (struct pmcd_part){ &through_perf, pmcd_blank_view, request->events.count };
	perf->plan.request = (struct pmcd_perf_request){
		.events		= request->events,
		.software	= job != PERF_FOR_COUNTERS,
		.scope		= config->pid ? PMCD_SCOPE_PROCESS : config->scope,
		.pid		= config->pid,
		.one_thread	= config->scope == PMCD_SCOPE_THREAD,
		.flags		= config->flags & (PMCD_CHILDREN | PMCD_FROM_EXEC),
		.cpus		= cpus,
		.why_not	= request->why_not,
		.watches_execs	= is_first && !request->extras.has_guardian &&
				  (config->flags & PMCD_CHILDREN || config->pid),
		.extras		= request->extras,
	};
	perf->plan.request.extras.takes_turns &= job == PERF_FOR_COUNTERS;
	*part = &perf->part;

	/* A task has the kernel's events on every CPU. */
	err = job != PERF_FOR_COUNTERS && config->scope != PMCD_SCOPE_CPUS && !config->cpus_size ?
	      0 : pmcd_needed_cpus(config, cpus);
	err = err ?: pmcd_make_plan(&perf->plan);
	perf->part.properties = perf->plan.properties | PMCD_READS_BY_SYSCALL |
				(is_first ? PMCD_THROUGH_PERF : 0);
	return err || config->flags & PMCD_CHECK_ONLY ? err : open_planned(perf);
}

int pmcd_perf_filter(struct pmcd_part *part, unsigned int term, const char *filter)
{
	const struct pmcd_perf_part *perf = (struct pmcd_perf_part *)part;

	for (const struct pmcd_group *group = perf->groups; group < perf->groups + perf->nr_groups;
	     group++)
		if (group->plan && ioctl(group->events[group->plan->members[term]].fd,
					 PERF_EVENT_IOC_SET_FILTER, filter))
			return pmcd_fail(EINVAL, "the kernel does not take the filter '%.80s' for "
					 "'%.80s': the tracepoint's file 'format' has its fields",
					 filter, perf->plan.request.events.names[term]);
	return 0;
}
