// SPDX-License-Identifier: MIT
/* Finds out which events fit on the counters together, by opening them, and splits the rest. */
#define _GNU_SOURCE
#include "lib/plan/plan.h"

static struct pmcd_choice joined(struct pmcd_choice one, const struct pmcd_choice *other)
{
	for (unsigned int i = 0; other && i < MOST_EVENTS; i++)
		one.has[i] |= other->has[i];
	return one;
}

/* The events of the bundles that are needed at least as much as @need. */
struct pmcd_choice pmcd_plan_needed(const struct pmcd_plan *plan, enum pmcd_need need)
{
	struct pmcd_choice all = { };

	for_each_bundle(bundle, plan)
		if (bundle->need <= need)
			all = joined(all, &bundle->events);
	return all;
}

int pmcd_plan_list(char list[MAX_EVENT_TEXT + 1], const struct pmcd_plan *plan,
		   const struct pmcd_choice *choice)
{
	unsigned int used = 0, count = 0;

	*list = 0;
	for_each_event(i, plan) {
		if (!choice->has[i])
			continue;
		used += snprintf(list + used, MAX_EVENT_TEXT + 1 - used, "%s%s", used ? "," : "",
				 plan->columns[i].name);
		if (used > MAX_EVENT_TEXT || ++count > PMCD_MAX_EVENTS)
			return pmcd_fail(E2BIG, "a set has at most %d events, in %d bytes: ask for "
					 "fewer", PMCD_MAX_EVENTS, MAX_EVENT_TEXT);
	}
	return 0;
}

/* Returns 0 if the events of both choices fit together. @other may be NULL. */
int pmcd_plan_try(const struct pmcd_plan *plan, struct pmcd_choice one,
		  const struct pmcd_choice *other)
{
	struct pmcd_choice both = joined(one, other);
	char list[MAX_EVENT_TEXT + 1];

	return pmcd_plan_list(list, plan, &both) ?: *list ? pmcd_plan_ask(plan, list, false) : 0;
}

/* Returns 0 if the bundle has joined the pass. */
int pmcd_plan_join(const struct pmcd_plan *plan, struct pmcd_pass *pass,
		   const struct pmcd_bundle *bundle)
{
	struct pmcd_choice both = joined(pass->events, &bundle->events);
	int err = memcmp(&both, &pass->events, sizeof(both)) ? pmcd_plan_try(plan, both, NULL) : 0;

	if (!err)
		pass->events = both;
	return err;
}

int pmcd_plan_add_pass(struct pmcd_plan *plan, struct pmcd_choice events)
{
	struct pmcd_pass *pass = pmcd_append(plan->passes, plan->nr_passes);

	if (!pass)
		return pmcd_fail_for_plan();
	*pass = (struct pmcd_pass){ events };
	return 0;
}

/* Leaves out a bundle that has just failed with @err. Returns @err if it was asked for. */
int pmcd_plan_give_up(struct pmcd_plan *plan, struct pmcd_bundle *bundle, int err)
{
	if (!err || (bundle->need == NEED_ASKED_FOR && !bundle->is_built_in))
		return err;
	for_each_event(i, plan)
		if (bundle->events.has[i])
			pmcd_plan_leave_out(&plan->columns[i], err);
	bundle->events = (struct pmcd_choice){ };
	return 0;
}

/* Puts each bundle into the first pass that has room for it. Every pass has @common too. */
int pmcd_plan_split(struct pmcd_plan *plan, struct pmcd_choice common)
{
	int err = 0;

	for_each_bundle(bundle, plan) {
		err = -EBUSY;
		for_each_pass(pass, plan)
			err = err ? pmcd_plan_join(plan, pass, bundle) : 0;
		if (!err)
			continue;
		err = pmcd_plan_try(plan, common, &bundle->events);
		err = err ? pmcd_plan_give_up(plan, bundle, err) :
			    pmcd_plan_add_pass(plan, joined(common, &bundle->events));
		if (err)
			return err;
	}
	return plan->nr_passes || !plan->nr_bundles ? 0 : -EBUSY;
}

/* An event that an earlier pass has counted gets a further, hidden column. */
static int place_event(struct pmcd_plan *plan, struct pmcd_pass *pass, unsigned int event)
{
	struct pmcd_column *column = &plan->columns[event];
	struct pmcd_pass *first = plan->passes;

	while (!first->events.has[event])
		first++;
	if (first != pass) {
		column = pmcd_append(plan->columns, plan->nr_columns);
		if (!column)
			return pmcd_fail_for_plan();
		*column = plan->columns[event];
		column->is_hidden = true;
	}
	column->left_out = 0;
	column->pass = pass - plan->passes;
	pass->columns[pass->count++] = column - plan->columns;
	return 0;
}

static bool is_of_one_kind(const struct pmcd_plan *plan, unsigned int event)
{
	return plan->columns[event].parsed.flags & PMCD_EVENT_PMU_MASK;
}

static int derive(struct pmcd_plan *plan, const struct pmcd_pass *pass, unsigned int index)
{
	const struct pmcd_metric *metric = pmcd_metrics_get(pass->metrics, index);
	unsigned int event = plan->columns[pass->columns[metric->event]].event;
	struct pmcd_derived *derived = NULL;

	/* Of two with one name, that of all cores takes the place of one kind's. */
	for_each_metric(earlier, plan) {
		if (earlier->pass == pass || strcmp(earlier->metric->name, metric->name))
			continue;
		if (is_of_one_kind(plan, event) || !is_of_one_kind(plan, earlier->event))
			return 0;
		derived = earlier;
	}
	derived = derived ?: pmcd_append(plan->metrics, plan->nr_metrics);
	if (!derived)
		return pmcd_fail_for_plan();
	*derived = (struct pmcd_derived){ metric, pass, index, event };
	return 0;
}

static int finish_pass(struct pmcd_plan *plan, struct pmcd_pass *pass, const char *own_metrics)
{
	char list[MAX_EVENT_TEXT + 1], *wanted;
	int err = pmcd_plan_list(list, plan, &pass->events);
	const char *names[PMCD_MAX_EVENTS];
	bool has_counter = false;

	for_each_event(i, plan) {
		if (err || !pass->events.has[i])
			continue;
		names[pass->count] = plan->columns[i].name;
		has_counter |= pmcd_needs_counter(&plan->columns[i]) ||
			       plan->columns[i].is_of_machine;
		err = place_event(plan, pass, i);
	}
	if (err)
		return err;
	pass->list = strdup(list);
	/* Parsing the built-in formulas takes a while, and each has a counter and more. */
	if (!pass->list ||
	    asprintf(&wanted, "%s,%s", own_metrics ?: "",
		     has_counter && pass->count > 1 ? "all" : "") < 0)
		return pmcd_fail_for_plan();
	err = pmcd_metrics_find(&pass->metrics, names, pass->count, wanted);
	free(wanted);
	for (unsigned int i = 0; !err && pmcd_metrics_get(pass->metrics, i); i++)
		err = derive(plan, pass, i);
	return err;
}

/* Call this once the passes are settled. The user's own metrics come before those built in. */
int pmcd_plan_finish(struct pmcd_plan *plan, const char *own_metrics)
{
	int err = 0;

	for_each_pass(pass, plan)
		err = err ?: finish_pass(plan, pass, own_metrics);
	return err;
}
