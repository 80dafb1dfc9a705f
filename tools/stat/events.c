// SPDX-License-Identifier: MIT
/* Turns -e, -M, -d and the defaults into the columns of a plan, with perf's meaning. */
#include "base/options.h"
#include "base/tracepoints.h"
#include "base/util.h"
#include "stat/events.h"

/* These are perf's default events, in perf's order. */
#define DEFAULT_EVENTS \
	"task-clock,context-switches,cpu-migrations,page-faults,cycles,stalled-cycles-frontend," \
	"stalled-cycles-backend,instructions,branches,branch-misses"
/* The same, in the order in which they are worth a counter. */
#define DEFAULTS_BY_WORTH \
	"cycles,instructions,branches,branch-misses,stalled-cycles-frontend," \
	"stalled-cycles-backend,task-clock,context-switches,cpu-migrations,page-faults"

/* What each -d adds. A miss rate needs its pair in one pass. */
static const char * const details[] = {
	"{L1-dcache-loads,L1-dcache-load-misses},{LLC-loads,LLC-load-misses}",
	"{L1-icache-loads,L1-icache-load-misses},{dTLB-loads,dTLB-load-misses},"
	"{iTLB-loads,iTLB-load-misses}",
	"{L1-dcache-prefetches,L1-dcache-prefetch-misses}",
};

/* Ends the program if the library has failed, and otherwise returns @result. */
int checked(int result)
{
	if (result < 0)
		fail_to_count(result, pmcd_error());
	return result;
}

/* As for perf, a name with no modifier counts both modes if the user may, and else says so. */
static void choose_modes(struct pmcd_plan *plan, const struct request *request)
{
	plan->labels_user_mode = !request->modes && !pmcd_may_count_kernel();
	pmcd_default_modes = request->modes ?: plan->labels_user_mode ?
			     PMCD_EVENT_USER : PMCD_EVENT_USER | PMCD_EVENT_KERNEL;
}

static void choose_core(struct pmcd_plan *plan, const char *kind)
{
	for_each_core(core)
		if (pmcd_cores()->are_apart && strstr(core->pmu, kind))
			plan->only_core = core;
	if (!plan->only_core)
		fail_usage("this machine has no kind of core '%s': leave --cputype out", kind);
}

static void add_option(struct pmcd_plan *plan, struct sets *sets, const struct event_option *option)
{
	unsigned int first = plan->nr_events;
	char *list = expand_tracepoints(option->events);
	bool has_tracepoint = false;

	checked(pmcd_plan_add_events(plan, list, NEED_ASKED_FOR));
	free(list);
	for (unsigned int i = first; option->filter && i < plan->nr_events; i++) {
		if (plan->columns[i].parsed.type != PERF_TYPE_TRACEPOINT)
			continue;
		sets->filters[i] = option->filter;
		has_tracepoint = true;
	}
	if (option->filter && !has_tracepoint)
		fail_usage("--filter has to follow the -e of its tracepoint");
}

/* Only root may have perf count switches, but whoever waits for a command learns of its own. */
static bool take_from_usage(struct pmcd_column *column, const struct request *request)
{
	if (!pmcd_is_software(column, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
	    !counts_whole_command(request) || pmcd_check_with(FROM_USAGE, NULL,
							      &(struct pmcd_extras){ }))
		return false;
	column->name = must(strdup(FROM_USAGE));
	column->left_out = 0;
	return true;
}

/* As for perf, the count goes on without an event that cannot be had, unless a right is lacking. */
static void leave_out_lacking(struct pmcd_plan *plan, const struct request *request)
{
	struct pmcd_choice asked = pmcd_plan_needed(plan, NEED_ASKED_FOR);
	char list[MAX_EVENT_TEXT + 1];

	if (!pmcd_plan_list(list, plan, &asked) && (!*list || !pmcd_plan_ask(plan, list, true)))
		return;
	for_each_event(i, plan) {
		struct pmcd_column *column = &plan->columns[i];
		int result = asked.has[i] ? pmcd_plan_ask(plan, column->name, true) : 0;
		bool needs_kernel = result == -EPERM && column->parsed.type == PMCD_TYPE_SOFTWARE &&
				    !pmcd_has_modes(column->name);

		if (!result)
			continue;
		pmcd_plan_leave_out(column, result);
		if (needs_kernel && take_from_usage(column, request))
			continue;
		if (result != -EOPNOTSUPP && !needs_kernel &&
		    !(pmcd_needs_counter(column) && pmcd_lacks_counters()))
			fail_to_count(result, column->reason);
		for_each_bundle(bundle, plan)
			bundle->events.has[i] = false;
	}
}

static void shorten_reasons(struct pmcd_plan *plan)
{
	int lacks_counters = -1;

	for_each_in(column, plan->columns, plan->nr_events) {
		if (!column->left_out || !pmcd_needs_counter(column) ||
		    column->parsed.type == PMCD_TYPE_CLOCK)
			continue;
		lacks_counters = lacks_counters < 0 ? pmcd_lacks_counters() : lacks_counters;
		if (!lacks_counters)
			return;
		column->left_out = NO_COUNTERS;
		column->reason = "this machine has no performance counters";
	}
}

static void add_metrics(struct pmcd_plan *plan, const char *wanted)
{
	size_t known = plan->nr_bundles;
	int result = pmcd_plan_add_metrics(plan, wanted);

	if (!result && plan->nr_bundles > known)
		return;
	if ((!result || strstr(pmcd_error(), "for this CPU")) && pmcd_lacks_counters() &&
	    plan->nr_events)
		errx(STATUS_FAILED, "'%s' needs performance counters, and this machine has none",
		     wanted);
	checked(result);
	for_each_in(column, plan->columns, plan->nr_events)
		if (column->left_out)
			errx(STATUS_FAILED, "no metric of '%s' can be counted, because %s", wanted,
			     column->left_out == -EOPNOTSUPP ? "this CPU lacks their events" :
							       column->reason);
	fail_usage("-M needs a group or a formula: see 'pmcdirect list --metrics'");
}

static void add_defaults(struct pmcd_plan *plan, const struct request *request)
{
	/* The first list orders the report, and the second the bundles. */
	checked(pmcd_plan_add_events(plan, DEFAULT_EVENTS, NEED_DEFAULT));
	for_each_in(column, plan->columns, plan->nr_events)
		if (column->left_out == -EPERM)
			take_from_usage(column, request);
	plan->nr_bundles = 0;
	checked(pmcd_plan_add_events(plan, DEFAULTS_BY_WORTH, NEED_DEFAULT));
}

/* Returns how many of the first columns were named with -e. */
unsigned int choose_events(struct pmcd_plan *plan, struct sets *sets)
{
	const struct request *request = sets->request;
	unsigned int nr_named;

	choose_modes(plan, request);
	if (request->core_kind)
		choose_core(plan, request->core_kind);
	for_each_in(option, request->lists, request->has_no_events ? 0 : request->nr_lists)
		add_option(plan, sets, option);
	nr_named = plan->nr_events;
	if (request->is_one_group && plan->nr_bundles) {
		plan->bundles->events = pmcd_plan_needed(plan, NEED_ASKED_FOR);
		plan->nr_bundles = 1;
	}
	if (request->metrics)
		add_metrics(plan, request->metrics);
	leave_out_lacking(plan, request);
	if (has_default_events(request))
		add_defaults(plan, request);
	for (size_t level = 0; level < request->detail && level < ARRAY_SIZE(details); level++)
		checked(pmcd_plan_add_events(plan, details[level], NEED_DETAIL));
	shorten_reasons(plan);
	for_each_shown(i, plan)
		if (plan->columns[i].is_of_machine &&
		    (request->grouping == BY_THREAD || request->cgroups))
			fail_usage("'%s' is of the whole machine, and does not go with "
				   "--per-thread or -G", plan->columns[i].name);
	return nr_named;
}
