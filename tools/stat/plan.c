// SPDX-License-Identifier: MIT
/* Finds out which events fit on the counters together, by opening them, and splits the rest. */
#include <errno.h>
#include <string.h>

#include "base/options.h"
#include "base/util.h"
#include "stat/plan.h"

#define for_each_bundle(bundle, events) \
	for (struct bundle *bundle = (events)->bundles; \
	     bundle < (events)->bundles + (events)->nr_bundles; bundle++)

static bool is_for_lack_of_room(int result)
{
	return result == -EBUSY || result == -E2BIG || result == -EDQUOT;
}

static struct choice joined(struct choice one, const struct choice *other)
{
	for (unsigned int i = 0; i < MOST_EVENTS; i++)
		one.has[i] |= other->has[i];
	return one;
}

/* Returns NULL if there are none. */
static char *list_of(const struct events *events, const struct choice *choice)
{
	char *list = NULL;

	for_each_event(i, events)
		if (choice->has[i])
			list = append_events(list, events->all[i].name);
	return list;
}

static int try_choice(struct plan *plan, struct sets *sets, struct choice choice)
{
	char *list = list_of(&plan->events, &choice);
	int result = list ? try_events(sets, list) : 0;

	free(list);
	return result;
}

/* Returns 0 if the bundle has joined the pass. */
static int try_in_pass(struct plan *plan, struct sets *sets, struct pass *pass,
		       const struct bundle *bundle)
{
	struct choice both = joined(pass->events, &bundle->events);
	int result = memcmp(&both, &pass->events, sizeof(both)) ? try_choice(plan, sets, both) : 0;

	if (!result)
		pass->events = both;
	return result;
}

static struct pass *add_pass(struct plan *plan, struct choice events)
{
	plan->passes = must(realloc(plan->passes, (plan->nr_passes + 1) * sizeof(*plan->passes)));
	plan->passes[plan->nr_passes] = (struct pass){ events };
	return &plan->passes[plan->nr_passes++];
}

static bool is_in_a_pass(const struct plan *plan, unsigned int event)
{
	for_each_pass(pass, plan)
		if (pass->events.has[event])
			return true;
	return false;
}

static void leave_bundle_out(struct plan *plan, struct bundle *bundle, int result)
{
	if (bundle->need == ASKED_FOR)
		fail_to_count(result, pmcd_error());
	for_each_event(i, &plan->events)
		if (bundle->events.has[i] && !is_in_a_pass(plan, i))
			leave_out(&plan->events.all[i], result);
	bundle->events = (struct choice){ };
}

/* Plain "stat -r 10" has to run its command ten times, whatever the defaults are. */
static bool may_have_own_run(const struct request *request, enum need need)
{
	return request->split || (request->runs > 1 && need != DEFAULT);
}

static __attribute__((noreturn)) void refuse_reruns(struct plan *plan, struct sets *sets,
						    int result)
{
	const struct request *request = sets->request;
	char *message = must(strdup(pmcd_error()));

	if (!*request->operands || request->interval)
		fail_to_count(result, message);
	for_each_bundle(bundle, &plan->events)
		if (bundle->need == ASKED_FOR && try_choice(plan, sets, bundle->events))
			fail_to_count(result, message);
	fail_to_count(result, text_of("%s; or give --split, which runs the command once for each "
				      "group of events that fits",
				      message));
}

/* Returns whether one pass is enough. */
static bool plan_one_pass(struct plan *plan, struct sets *sets)
{
	struct choice asked_for = { }, all = { };
	int result;

	for_each_bundle(bundle, &plan->events) {
		all = joined(all, &bundle->events);
		if (bundle->need == ASKED_FOR)
			asked_for = all;
	}
	if (!try_choice(plan, sets, all))
		return add_pass(plan, all);

	result = try_choice(plan, sets, asked_for);
	if (result && !is_for_lack_of_room(result))
		fail_to_count(result, pmcd_error());
	if (result && !may_have_own_run(sets->request, ASKED_FOR))
		refuse_reruns(plan, sets, result);
	if (result)
		return false;

	add_pass(plan, asked_for);
	for_each_bundle(bundle, &plan->events) {
		result = try_in_pass(plan, sets, plan->passes, bundle);
		/*
		 * If even the first bundle finds no room, no counter is free, and that is an error.
		 */
		if (result == -EBUSY && bundle == plan->events.bundles)
			fail_to_count(result, pmcd_error());
		if (is_for_lack_of_room(result) && may_have_own_run(sets->request, bundle->need))
			return false;
		if (result)
			leave_bundle_out(plan, bundle, result);
	}
	return true;
}

/* Instructions tell best whether two runs did the same, if every bundle leaves room for them. */
static struct choice choose_common_event(struct plan *plan, struct sets *sets)
{
	static const char * const candidates[] = { "instructions", "cycles", "task-clock" };
	struct events *events = &plan->events;
	int result = 0;

	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++) {
		unsigned int known = events->count;
		struct choice common = { };

		plan->common = find_or_add_event(events, candidates[i]);
		events->all[plan->common].is_hidden = plan->common == known;
		common.has[plan->common] = true;
		result = try_choice(plan, sets, common);
		for_each_bundle(bundle, events)
			result = result ?: try_choice(plan, sets, joined(common, &bundle->events));
		if (!result)
			return common;
		events->count = known;
	}
	fail_to_count(result, pmcd_error());
}

static void plan_several_passes(struct plan *plan, struct sets *sets)
{
	struct choice common;

	plan->nr_passes = 0;
	for_each_bundle(bundle, &plan->events) {
		int result = try_choice(plan, sets, bundle->events);

		if (result)
			leave_bundle_out(plan, bundle, result);
	}
	common = choose_common_event(plan, sets);

	for_each_bundle(bundle, &plan->events) {
		int result = -EBUSY;

		for_each_pass(pass, plan)
			result = result ? try_in_pass(plan, sets, pass, bundle) : 0;
		if (result)
			add_pass(plan, joined(common, &bundle->events));
	}
}

static void finish_pass(struct plan *plan, struct pass *pass, const char *own_metrics)
{
	const char *names[PMCD_MAX_EVENTS];
	char *wanted;

	for_each_event(i, &plan->events) {
		if (!pass->events.has[i])
			continue;
		plan->events.all[i].left_out = 0;
		pass->places[i] = pass->count;
		names[pass->count++] = plan->events.all[i].name;
	}
	pass->list = list_of(&plan->events, &pass->events);
	pass->first = plan->nr_counts;
	plan->nr_counts += pass->count;
	/* Parsing the built-in formulas takes a while, and each has two events or more. */
	wanted = text_of("%s,%s", own_metrics ?: "", pass->count > 1 ? "all" : "");
	if (pmcd_metrics_find(&pass->metrics, names, pass->count, wanted))
		errx(STATUS_FAILED, "%s", pmcd_error());
	free(wanted);
}

/*
 * Prints each kind of reason once. It goes backwards, because the hardware's events come last, and
 * their reasons offer the most remedies.
 */
static __attribute__((noreturn)) void fail_without_events(const struct events *events)
{
	int told = 0;

	for (const struct event *event = events->all + events->count; event-- > events->all;) {
		if (event->left_out == told ||
		    (event->left_out == -EOPNOTSUPP && event > events->all))
			continue;
		warnx("%s", event->reason);
		told = event->left_out;
	}
	exit(told == -EINVAL ? STATUS_USAGE : STATUS_FAILED);
}

/* Ends the program if the events cannot be counted. */
void make_plan(struct plan *plan, struct sets *sets)
{
	choose_events(&plan->events, sets);
	if (!plan_one_pass(plan, sets))
		plan_several_passes(plan, sets);
	for_each_pass(pass, plan)
		finish_pass(plan, pass, sets->request->metrics);
	if (!plan->nr_counts)
		fail_without_events(&plan->events);
}
