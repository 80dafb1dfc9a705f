// SPDX-License-Identifier: MIT
/* Reads from the environment what regions are to count, and leaves out what cannot be counted. */
#include "common/event_list.h"
#include "lib/regions/regions.h"

struct pmcd_region_settings pmcd_region_settings;

static struct pmcd_plan *const plan = &pmcd_region_settings.plan;

/* The kernel's own events always fit together, so an open would only delay the first region. */
static int try_events(void *context UNUSED, const char *list, bool check_only)
{
	bool has_counter = false;

	for_each_in(column, plan->columns, plan->nr_events)
		has_counter |= pmcd_needs_counter(column);
	return pmcd_plan_ask(&(struct pmcd_plan){ }, list, check_only || !has_counter);
}

/*
 * The events that are left out share one line, which has the reason for the first. A lack of all
 * counters has a line of its own, so that it does not pass for the reason of a user's mistake.
 */
struct losses {
	bool lacks_counters;
	char names[256];
	char reason[512];
};

static void note_loss(struct losses *losses, const char *name)
{
	size_t used = strlen(losses->names);

	snprintf(losses->names + used, sizeof(losses->names) - used, "%s%s", used ? ", " : "",
		 name);
	if (!used)
		snprintf(losses->reason, sizeof(losses->reason), "%s", pmcd_error());
}

static void add_list(const char *list, struct losses *losses)
{
	struct pmcd_name_list names = { list };
	char name[MAX_EVENT_TEXT + 1];

	if (!pmcd_plan_add_events(plan, list, NEED_ASKED_FOR))
		return;
	while (pmcd_name_list_next(&names, name, sizeof(name)) == PMCD_LIST_NAME)
		if (*name && pmcd_plan_add_events(plan, name, NEED_ASKED_FOR))
			note_loss(losses, name);
}

/* Not every CPU counts instructions, and that is worth no line. */
static void add_usual_events(struct losses *losses)
{
	losses->lacks_counters = pmcd_check("cycles", NULL);
	if (!losses->lacks_counters)
		add_list(pmcd_check("instructions", NULL) ? "cycles" : "cycles,instructions",
			 losses);
	add_list("time", losses);
}

static bool add_metrics(const char *metrics, struct losses *losses)
{
	size_t known = plan->nr_bundles;
	unsigned int nr_events = plan->nr_events;

	if (pmcd_plan_add_metrics(plan, metrics)) {
		note_loss(losses, "PMCDIRECT_METRICS");
		plan->nr_bundles = known;
		plan->quantities.count = 0;
		return false;
	}
	if (plan->nr_bundles == known && plan->nr_events > nr_events) {
		pmcd_fail(EOPNOTSUPP,
			  "this CPU lacks their events: see 'pmcdirect list --metrics'");
		note_loss(losses, "PMCDIRECT_METRICS");
	}
	return true;
}

/* Takes each event that cannot be opened even by itself out of its bundles. */
static void drop_uncountable(struct losses *losses)
{
	struct pmcd_choice wanted = pmcd_plan_needed(plan, NEED_ASKED_FOR);

	for_each_event(i, plan) {
		if (!wanted.has[i] || !pmcd_plan_ask(plan, plan->columns[i].name, false))
			continue;
		if (!losses->lacks_counters || !pmcd_needs_counter(&plan->columns[i]))
			note_loss(losses, plan->columns[i].label);
		for_each_bundle(bundle, plan)
			bundle->events.has[i] = false;
	}
}

/*
 * The events of the whole machine have one set and take no turns, so those that do not fit are left
 * out. The wall clock comes with them, since each thread's own set needs some event.
 */
static void fit_machine_events(struct losses *losses)
{
	struct pmcd_region_group *machine = &pmcd_region_settings.machine;
	struct pmcd_choice wanted = pmcd_plan_needed(plan, NEED_ASKED_FOR), fitting = { };
	bool has_time = false;

	for_each_event(i, plan) {
		has_time |= wanted.has[i] &&
			    pmcd_is_software(&plan->columns[i], PMCD_SOFTWARE_TIME);
		if (!wanted.has[i] || !plan->columns[i].is_of_machine)
			continue;
		fitting.has[i] = true;
		if (!pmcd_plan_list(machine->list, plan, &fitting) &&
		    !pmcd_plan_ask(&(struct pmcd_plan){ }, machine->list, false)) {
			machine->columns[machine->nr_counted++] = i;
			continue;
		}
		fitting.has[i] = false;
		note_loss(losses, plan->columns[i].label);
		for_each_bundle(bundle, plan)
			bundle->events.has[i] = false;
	}
	pmcd_plan_list(machine->list, plan, &fitting);
	if (machine->nr_counted && !has_time)
		add_list("time", losses);
}

/* A bundle that is too large for the counters falls apart, and its metric then has no value. */
static int split_into_groups(void)
{
	struct pmcd_choice common = pmcd_plan_needed(plan, NEED_ASKED_FOR), wanted = common;
	struct pmcd_choice bundled;

	for_each_event(i, plan)
		common.has[i] &= !pmcd_needs_counter(&plan->columns[i]);
	if (pmcd_plan_try(plan, common, NULL))
		common = (struct pmcd_choice){ };
	for_each_bundle(bundle, plan)
		if (pmcd_plan_try(plan, common, &bundle->events))
			bundle->events = (struct pmcd_choice){ };
	bundled = pmcd_plan_needed(plan, NEED_ASKED_FOR);
	for_each_event(i, plan) {
		struct pmcd_bundle *lone = pmcd_append(plan->bundles, plan->nr_bundles);

		if (!lone)
			return pmcd_fail_for_plan();
		*lone = (struct pmcd_bundle){ };
		lone->events.has[i] = wanted.has[i] && !bundled.has[i];
	}
	return pmcd_plan_split(plan, common);
}

static int fit_events(struct losses *losses)
{
	struct pmcd_choice all = pmcd_plan_needed(plan, NEED_ASKED_FOR), none = { };
	int err = pmcd_plan_try(plan, all, NULL);

	if (err) {
		drop_uncountable(losses);
		all = pmcd_plan_needed(plan, NEED_ASKED_FOR);
		err = pmcd_plan_try(plan, all, NULL);
	}
	if (!memcmp(&all, &none, sizeof(all))) {
		add_list("time", losses);
		all = pmcd_plan_needed(plan, NEED_ASKED_FOR);
	}
	for_each_event(i, plan)
		plan->columns[i].left_out = all.has[i] ? 0 : -EOPNOTSUPP;
	return err ? split_into_groups() : pmcd_plan_add_pass(plan, all);
}

static bool is_in_all_groups(unsigned int event)
{
	for_each_pass(pass, plan)
		if (!pass->events.has[event])
			return false;
	return true;
}

/* Returns the column of the wall clock, if that is to be read beside the set; or else -1. */
static int fill_group(struct pmcd_region_group *group, const struct pmcd_pass *pass)
{
	unsigned int nr_own = 0;
	char *end = group->list;
	int clock = -1;

	memset(group->columns, -1, sizeof(group->columns));
	for_each_in(index, pass->columns, pass->count)
		nr_own += !plan->columns[*index].is_of_machine;
	for (int are_common = true; are_common >= 0; are_common--) {
		for_each_in(index, pass->columns, pass->count) {
			const struct pmcd_column *column = &plan->columns[*index];

			if (column->is_of_machine || is_in_all_groups(column->event) != are_common)
				continue;
			if (clock < 0 && nr_own > 1 && are_common &&
			    pmcd_is_software(column, PMCD_SOFTWARE_TIME)) {
				clock = *index;
				continue;
			}
			end += sprintf(end, "%s%s", end > group->list ? "," : "", column->name);
			group->columns[group->nr_counted++] = *index;
		}
		if (are_common)
			pmcd_region_settings.nr_common = group->nr_counted;
	}
	return clock;
}

/* A set of counters alone is read inline, so the wall clock gets a term of its own, at the end. */
static int lay_out_terms(void)
{
	struct pmcd_region_settings *settings = &pmcd_region_settings;
	int clocks[MOST_EVENTS];

	settings->groups = calloc(plan->nr_passes, sizeof(*settings->groups));
	if (!settings->groups)
		return pmcd_fail_for_plan();
	settings->nr_terms = 2;
	for (unsigned int i = 0; i < plan->nr_passes; i++) {
		clocks[i] = fill_group(&settings->groups[i], &plan->passes[i]);
		if (settings->groups[i].nr_counted > settings->nr_terms)
			settings->nr_terms = settings->groups[i].nr_counted;
	}
	for (unsigned int i = 0; i < plan->nr_passes && clocks[i] >= 0; i++) {
		settings->clock_term = settings->clock_term ?: settings->nr_terms++;
		settings->groups[i].columns[settings->clock_term] = clocks[i];
		pmcd_clock_start();
	}
	for_each_shown(i, plan)
		settings->has_counters |= pmcd_needs_counter(&plan->columns[i]);
	settings->is_time_only = plan->passes->count == 1 + settings->machine.nr_counted &&
				 pmcd_is_software(&plan->columns[*settings->groups->columns],
						  PMCD_SOFTWARE_TIME);
	return 0;
}

int pmcd_region_read_settings(void)
{
	char *events = pmcd_read_variable("PMCDIRECT_EVENTS");
	char *metrics = pmcd_read_variable("PMCDIRECT_METRICS");
	struct losses losses = { };
	bool has_metrics;
	int err;

	*plan = (struct pmcd_plan){ try_events, .has_unique_labels = true };
	if (events)
		add_list(events, &losses);
	else
		add_usual_events(&losses);
	pmcd_formula_quantities = &plan->quantities;
	has_metrics = metrics && add_metrics(metrics, &losses);
	fit_machine_events(&losses);
	err = fit_events(&losses) ?: pmcd_plan_finish(plan, has_metrics ? metrics : NULL) ?:
	      lay_out_terms();
	pmcd_formula_quantities = NULL;
	free(events);
	free(metrics);
	if (!err && losses.lacks_counters)
		pmcd_tell("regions go on without counters: none can be used here, and "
			  "'pmcdirect doctor' says why");
	if (!err && *losses.names)
		pmcd_tell("regions go on without %s: %s", losses.names, losses.reason);
	return err;
}
