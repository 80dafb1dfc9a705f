// SPDX-License-Identifier: MIT
/* Fits the events on the counters: in one pass, in several runs, or in turns within one. */
#include "base/util.h"
#include "stat/plan.h"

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

/* That takes perf's driver, and the right to use it, unless only the kernel's events are many. */
static bool begin_turns(const struct pmcd_plan *plan, struct sets *sets)
{
	struct pmcd_choice of_machine = { };
	int result = 0;

	/* These never take turns. */
	for_each_shown(i, plan)
		of_machine.has[i] = plan->columns[i].is_of_machine;
	if (pmcd_plan_try(plan, of_machine, NULL))
		return false;
	sets->takes_turns = true;
	for_each_shown(i, plan) {
		if (!pmcd_needs_counter(&plan->columns[i]))
			continue;
		result = pmcd_plan_ask(plan, plan->columns[i].name, false);
		/* A sum may be too large by itself, which says nothing of the other events. */
		if (!is_for_lack_of_room(result))
			break;
	}
	sets->takes_turns = !result;
	return !result;
}

/* Returns whether one pass is enough. The default events alone are rather fewer, and exact. */
static bool plan_one_pass(struct pmcd_plan *plan, struct sets *sets)
{
	const struct request *request = sets->request;
	struct pmcd_choice asked_for = pmcd_plan_needed(plan, NEED_ASKED_FOR);
	struct pmcd_choice all = pmcd_plan_needed(plan, NEED_DETAIL);
	int result;

	if (!pmcd_plan_try(plan, all, NULL))
		return !checked(pmcd_plan_add_pass(plan, all));

	result = pmcd_plan_try(plan, asked_for, NULL);
	if (result && !is_for_lack_of_room(result))
		fail_to_count(result, pmcd_error());
	if ((result || request->detail) && !may_have_own_run(request, NEED_ASKED_FOR) &&
	    begin_turns(plan, sets))
		return false;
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

static unsigned int plan_several_passes(struct pmcd_plan *plan, bool takes_turns)
{
	struct pmcd_choice common = { };
	unsigned int event = 0;

	plan->nr_passes = 0;
	for_each_bundle(bundle, plan)
		checked(pmcd_plan_give_up(plan, bundle, pmcd_plan_try(plan, bundle->events, NULL)));
	if (!takes_turns) {
		event = choose_common_event(plan);
		common.has[event] = true;
	}
	checked(pmcd_plan_split(plan, common));
	return event;
}

/*
 * With nothing to count, perf still runs the command and gives its time. That does not go for a
 * lack of rights. The hardware's events come last, and their reasons offer the most remedies.
 */
static void count_time_alone(struct pmcd_plan *plan)
{
	int event;

	for (unsigned int i = plan->nr_events; i--;)
		if (plan->columns[i].left_out != -EOPNOTSUPP &&
		    plan->columns[i].left_out != NO_COUNTERS)
			fail_to_count(plan->columns[i].left_out, plan->columns[i].reason);
	event = checked(pmcd_plan_add_column(plan, "time", "time"));
	plan->columns[event].is_hidden = true;
	plan->passes->events.has[event] = true;
}

/* Returns the event that several runs have in common. Ends the program if it cannot count. */
unsigned int fit_events(struct pmcd_plan *plan, struct sets *sets)
{
	unsigned int common = 0;

	if (!plan_one_pass(plan, sets))
		common = plan_several_passes(plan, sets->takes_turns);
	if (!memchr(&plan->passes->events, true, sizeof(plan->passes->events)))
		count_time_alone(plan);
	checked(pmcd_plan_finish(plan, sets->request->metrics));
	return common;
}
