// SPDX-License-Identifier: MIT
/* Turns lists of events and of metrics into columns, and into bundles to be counted together. */
#include <linux/perf_event.h>

#include "common/event_list.h"
#include "common/event_tables.h"
#include "lib/plan/plan.h"

/**
 * struct chooser - the state while events are being added
 * @plan: receives them
 * @bundle: the one that is being filled
 * @is_metrics: whether an event that is there under any name will do
 * @may_lack: whether an event that the CPU lacks is left out, and no error
 * @err: the first failure
 */
struct chooser {
	struct pmcd_plan *plan;
	struct pmcd_bundle bundle;
	bool is_metrics;
	bool may_lack;
	int err;
};

int pmcd_plan_ask(const struct pmcd_plan *plan, const char *list, bool check_only)
{
	struct pmcd *set;
	int err;

	if (plan->try_events)
		return plan->try_events(plan->context, list, check_only);
	if (check_only)
		return pmcd_check(list, NULL);
	err = pmcd_open(&set, list, NULL);
	pmcd_close(set);
	return err;
}

int pmcd_plan_add_column(struct pmcd_plan *plan, const char *name, const char *label)
{
	char with_modes[MAX_EVENT_TEXT + 8];
	struct pmcd_column *column;

	if (plan->labels_user_mode && !strcmp(name, label) &&
	    pmcd_add_modes(name, "u", with_modes, sizeof(with_modes)))
		label = with_modes;
	if (plan->nr_events == MOST_EVENTS)
		return pmcd_fail(E2BIG, "there are more than %d events: ask for fewer",
				 MOST_EVENTS);
	column = pmcd_append(plan->columns, plan->nr_columns);
	if (!column)
		return pmcd_fail_for_plan();
	*column = (struct pmcd_column){ strdup(name), strdup(label), .event = plan->nr_events++ };
	if (pmcd_identify_event(name, 0, &column->parsed))
		column->parsed = (struct pmcd_event){ };
	column->unit = pmcd_unit_for(&column->parsed);
	column->is_of_machine = pmcd_is_of_machine(&column->parsed);
	return column->name && column->label ? (int)column->event : pmcd_fail_for_plan();
}

/* Whether the event advances with time, and not with what the code does. */
bool pmcd_is_timing(const struct pmcd_column *column)
{
	uint64_t config = column->parsed.config;

	return *column->unit || column->is_of_machine || column->parsed.type == PMCD_TYPE_CLOCK ||
	       (column->parsed.type == PMCD_TYPE_HARDWARE &&
		(config == PERF_COUNT_HW_CPU_CYCLES || config == PERF_COUNT_HW_REF_CPU_CYCLES ||
		 config == PERF_COUNT_HW_BUS_CYCLES));
}

/* Finds the event under any of its names, or else adds it. */
int pmcd_plan_need_event(struct pmcd_plan *plan, const char *name)
{
	struct pmcd_event wanted = { };

	pmcd_identify_event(name, 0, &wanted);
	for_each_event(i, plan)
		if (!memcmp(&wanted, &plan->columns[i].parsed, sizeof(wanted)))
			return i;
	return pmcd_plan_add_column(plan, name, name);
}

/* Call this just after a failure with @err, while pmcd_error() says why. */
void pmcd_plan_leave_out(struct pmcd_column *column, int err)
{
	free(column->reason);
	column->left_out = err;
	column->reason = strdup(pmcd_error());
}

/* A list of defaults gives each name one column, though two of them may be one event. */
static int column_for(const struct chooser *chooser, const char *name, const char *label)
{
	struct pmcd_plan *plan = chooser->plan;
	bool is_default = chooser->bundle.need != NEED_ASKED_FOR;
	size_t length = strlen(label);

	if (chooser->is_metrics)
		return pmcd_plan_need_event(plan, name);
	for_each_event(i, plan) {
		const char *its = plan->columns[i].label;

		if ((is_default || plan->has_unique_labels) && !strncmp(its, label, length) &&
		    (!its[length] || (plan->labels_user_mode && !strcmp(its + length, ":u")) ||
		     !strcmp(plan->columns[i].name, name)))
			return i;
	}
	return pmcd_plan_add_column(plan, name, label);
}

static void add_to_bundle(const char *name, const char *label, void *context)
{
	struct chooser *chooser = context;
	struct pmcd_plan *plan = chooser->plan;
	int known = plan->nr_events, i = chooser->err ?: column_for(chooser, name, label);
	int err = chooser->may_lack && i == known ? pmcd_plan_ask(plan, name, true) : 0;

	if (err)
		pmcd_plan_leave_out(&plan->columns[i], err);
	if (i < 0)
		chooser->err = i;
	else
		chooser->bundle.events.has[i] = !chooser->may_lack || !plan->columns[i].left_out;
}

static void add_names(struct chooser *chooser, const char *list)
{
	int err = chooser->err ?: pmcd_split_events(list, add_to_bundle, chooser);

	chooser->err = chooser->err ?: err;
}

static void keep_bundle(struct chooser *chooser)
{
	struct pmcd_bundle *kept = pmcd_append(chooser->plan->bundles, chooser->plan->nr_bundles);

	if (kept)
		*kept = chooser->bundle;
	else
		chooser->err = pmcd_fail_for_plan();
	chooser->bundle.events = (struct pmcd_choice){ };
}

static void ignore_name(const char *name UNUSED, const char *label UNUSED, void *context UNUSED)
{
}

/* The names of one bundle, as they are for one kind of core. */
struct kept_names {
	const struct pmcd_core *core;
	bool are_all_kept;
	char list[MAX_EVENT_TEXT + 2];
};

static void keep_name(const char *name, const char *label UNUSED, void *context)
{
	struct kept_names *kept = context;
	char *end = strchr(kept->list, 0);

	if (end > kept->list)
		*end++ = ',';
	kept->are_all_kept = kept->are_all_kept &&
			     pmcd_keep_to_core(name, kept->core, end,
					       kept->list + MAX_EVENT_TEXT + 1 - end);
	*end = kept->are_all_kept ? *end : 0;
}

/* As for perf, events that not every kind of core has are counted on those that do, by name. */
static void add_bundle(struct chooser *chooser, const char *list)
{
	const struct pmcd_core *only = chooser->plan->only_core;
	size_t known = chooser->plan->nr_bundles;

	if (only || (pmcd_has_kinds_apart() &&
		     pmcd_plan_ask(chooser->plan, list, true) == -EOPNOTSUPP)) {
		for_each_core(core) {
			struct kept_names kept = { core, true };

			if ((only && core != only) || pmcd_split_events(list, keep_name, &kept) ||
			    !kept.are_all_kept || pmcd_plan_ask(chooser->plan, kept.list, true))
				continue;
			add_names(chooser, kept.list);
			keep_bundle(chooser);
		}
	}
	if (chooser->plan->nr_bundles > known)
		return;
	add_names(chooser, list);
	keep_bundle(chooser);
}

/* Each event is a bundle, and so is each group in braces. */
int pmcd_plan_add_events(struct pmcd_plan *plan, const char *list, enum pmcd_need need)
{
	struct chooser chooser = {
		plan, { .need = need }, .may_lack = need != NEED_ASKED_FOR
	};
	/* A mistake is explained best with the whole list, which may be too long for one set. */
	int err = pmcd_split_events(list, ignore_name, NULL);
	struct pmcd_name_list names = { list };
	char bundle[MAX_EVENT_TEXT + 2], *name = bundle;
	bool in_group = false;

	if (err && err != -E2BIG)
		return err;
	while (!chooser.err) {
		enum pmcd_list_step step =
			pmcd_name_list_next(&names, name, bundle + MAX_EVENT_TEXT + 1 - name);

		if (step != PMCD_LIST_NAME)
			return step == PMCD_LIST_END ? 0 : err;
		for (; list < names.rest; list++)
			in_group = *list == '{' || (in_group && *list != '}');
		if (in_group && names.rest && names.rest[strspn(names.rest, BLANKS)]) {
			name = strchr(name, 0);
			*name++ = ',';
		} else {
			add_bundle(&chooser, bundle);
			name = bundle;
		}
	}
	return chooser.err;
}

static void note_lacking(const char *name, const char *label, void *context)
{
	struct chooser *chooser = context;

	if (pmcd_plan_ask(chooser->plan, name, true))
		add_to_bundle(name, label, chooser);
}

static void add_metric(const struct pmcd_metric *metric, const char *list, void *context)
{
	struct chooser *chooser = context;

	if (!*list)
		return;
	chooser->may_lack = metric->source && pmcd_plan_ask(chooser->plan, list, true);
	if (chooser->may_lack) {
		pmcd_split_events(list, note_lacking, chooser);
		return;
	}
	chooser->bundle.is_built_in = metric->source;
	add_names(chooser, list);
	keep_bundle(chooser);
}

/* Each metric is a bundle. One that is built in gets none if the CPU lacks its events. */
int pmcd_plan_add_metrics(struct pmcd_plan *plan, const char *wanted)
{
	struct chooser chooser = { plan, .is_metrics = true };

	return pmcd_metrics_list(wanted, add_metric, &chooser) ?: chooser.err;
}

void pmcd_plan_free(struct pmcd_plan *plan)
{
	for_each_in(column, plan->columns, plan->nr_events) {
		free(column->name);
		free(column->label);
		free(column->reason);
	}
	for_each_pass(pass, plan) {
		free(pass->list);
		pmcd_metrics_free(pass->metrics);
	}
	free(plan->columns);
	free(plan->bundles);
	free(plan->passes);
	free(plan->metrics);
}
