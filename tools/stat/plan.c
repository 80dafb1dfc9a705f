// SPDX-License-Identifier: MIT
/* Turns -e, -M, -d and the defaults into a plan, and decides whether the command may run again. */
#include "base/options.h"
#include "base/util.h"
#include "stat/plan.h"

/* These are perf's default events, in perf's order. */
#define DEFAULT_EVENTS \
	"task-clock,context-switches,cpu-migrations,page-faults,cycles,stalled-cycles-frontend," \
	"stalled-cycles-backend,instructions,branches,branch-misses"
/* The same, in the order in which they are worth a counter. */
#define DEFAULTS_BY_WORTH \
	"cycles,instructions,branches,branch-misses,stalled-cycles-frontend," \
	"stalled-cycles-backend,task-clock,context-switches,cpu-migrations,page-faults"

/* What each -d adds. A miss rate needs its pair in one run. */
static const char * const details[] = {
	"{L1-dcache-loads,L1-dcache-load-misses},{LLC-loads,LLC-load-misses}",
	"{L1-icache-loads,L1-icache-load-misses},{dTLB-loads,dTLB-load-misses},"
	"{iTLB-loads,iTLB-load-misses}",
	"{L1-dcache-prefetches,L1-dcache-prefetch-misses}",
};

/* Ends the program if the library has failed, and otherwise returns @result. */
static int checked(int result)
{
	if (result < 0)
		fail_to_count(result, pmcd_error());
	return result;
}

static void add_metrics(struct pmcd_plan *plan, const char *wanted)
{
	size_t known = plan->nr_bundles;

	checked(pmcd_plan_add_metrics(plan, wanted));
	if (plan->nr_bundles > known)
		return;
	for_each_in(column, plan->columns, plan->nr_events)
		if (column->left_out)
			errx(STATUS_FAILED, "no metric of '%s' can be counted, because %s", wanted,
			     column->reason);
	fail_usage("-M needs a group or a formula: see 'pmcdirect list --metrics'");
}

static void choose_events(struct pmcd_plan *plan, const struct request *request)
{
	if (request->events)
		checked(pmcd_plan_add_events(plan, request->events, NEED_ASKED_FOR));
	if (request->metrics)
		add_metrics(plan, request->metrics);
	if (has_default_events(request)) {
		/* The first list orders the report, and the second the bundles. */
		checked(pmcd_plan_add_events(plan, DEFAULT_EVENTS, NEED_DEFAULT));
		plan->nr_bundles = 0;
		checked(pmcd_plan_add_events(plan, DEFAULTS_BY_WORTH, NEED_DEFAULT));
	}
	for (size_t level = 0; level < request->detail && level < ARRAY_SIZE(details); level++)
		checked(pmcd_plan_add_events(plan, details[level], NEED_DETAIL));
}

static bool is_for_lack_of_room(int result)
{
	return result == -EBUSY || result == -E2BIG || result == -EDQUOT;
}

/* Plain "stat -r 10" has to run its command ten times, whatever the defaults are. */
static bool may_have_own_run(const struct request *request, enum pmcd_need need)
{
	return request->split || (request->runs > 1 && need != NEED_DEFAULT);
}

static __attribute__((noreturn)) void refuse_reruns(struct pmcd_plan *plan,
						    const struct request *request, int result)
{
	char *message = must(strdup(pmcd_error()));

	if (!*request->operands || request->interval)
		fail_to_count(result, message);
	for_each_bundle(bundle, plan)
		if (bundle->need == NEED_ASKED_FOR && !bundle->is_built_in &&
		    pmcd_plan_try(plan, bundle->events, NULL))
			fail_to_count(result, message);
	fail_to_count(result, text_of("%s; or give --split, which runs the command once for each "
				      "group of events that fits",
				      message));
}

/* Returns whether one pass is enough. */
static bool plan_one_pass(struct pmcd_plan *plan, const struct request *request)
{
	struct pmcd_choice asked_for = pmcd_plan_needed(plan, NEED_ASKED_FOR);
	struct pmcd_choice all = pmcd_plan_needed(plan, NEED_DETAIL);
	int result;

	if (!pmcd_plan_try(plan, all, NULL))
		return !checked(pmcd_plan_add_pass(plan, all));

	result = pmcd_plan_try(plan, asked_for, NULL);
	if (result && !is_for_lack_of_room(result))
		fail_to_count(result, pmcd_error());
	if (result && !may_have_own_run(request, NEED_ASKED_FOR))
		refuse_reruns(plan, request, result);
	if (result)
		return false;

	checked(pmcd_plan_add_pass(plan, asked_for));
	for_each_bundle(bundle, plan) {
		result = pmcd_plan_join(plan, plan->passes, bundle);
		/* If even the first bundle finds no room, no counter is free. That is an error. */
		if (result == -EBUSY && bundle == plan->bundles)
			fail_to_count(result, pmcd_error());
		if (is_for_lack_of_room(result) && may_have_own_run(request, bundle->need))
			return false;
		checked(pmcd_plan_give_up(plan, bundle, result));
	}
	return true;
}

/* Instructions tell best whether two runs did the same, if every bundle leaves room for them. */
static unsigned int choose_common_event(struct pmcd_plan *plan)
{
	static const char * const candidates[] = { "instructions", "cycles", "task-clock" };
	int result = 0;

	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++) {
		unsigned int known = plan->nr_events;
		unsigned int event = checked(pmcd_plan_need_event(plan, candidates[i]));
		struct pmcd_choice common = { };

		plan->columns[event].is_hidden = event == known;
		common.has[event] = true;
		result = pmcd_plan_try(plan, common, NULL);
		for_each_bundle(bundle, plan)
			result = result ?: pmcd_plan_try(plan, common, &bundle->events);
		if (!result)
			return event;
	}
	fail_to_count(result, pmcd_error());
}

static unsigned int plan_several_passes(struct pmcd_plan *plan)
{
	struct pmcd_choice common = { };
	unsigned int event;

	plan->nr_passes = 0;
	for_each_bundle(bundle, plan)
		checked(pmcd_plan_give_up(plan, bundle, pmcd_plan_try(plan, bundle->events, NULL)));
	event = choose_common_event(plan);
	common.has[event] = true;
	checked(pmcd_plan_split(plan, common));
	return event;
}

/*
 * Prints each kind of reason once. It goes backwards, because the hardware's events come last, and
 * their reasons offer the most remedies.
 */
static __attribute__((noreturn)) void fail_without_events(const struct pmcd_plan *plan)
{
	int told = 0;

	for (unsigned int i = plan->nr_events; i--;) {
		const struct pmcd_column *column = &plan->columns[i];

		if (column->left_out == told || (column->left_out == -EOPNOTSUPP && i))
			continue;
		warnx("%s", column->reason);
		told = column->left_out;
	}
	exit(told == -EINVAL ? STATUS_USAGE : STATUS_FAILED);
}

/* Ends the program if the events cannot be counted. */
void make_plan(struct pmcd_plan *plan, unsigned int *common, struct sets *sets)
{
	*plan = (struct pmcd_plan){ try_events, sets };
	choose_events(plan, sets->request);
	if (!plan_one_pass(plan, sets->request))
		*common = plan_several_passes(plan);
	checked(pmcd_plan_finish(plan, sets->request->metrics));
	if (!plan->passes->count)
		fail_without_events(plan);
}
