// SPDX-License-Identifier: MIT
/* Chooses metrics by what the user typed, and ties their events to those that were counted. */
#define _GNU_SOURCE
#include <errno.h>
#include <math.h>
#include <pmcdirect_metrics.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/span.h"
#include "lib/metrics/formula.h"
#include "lib/metrics/table.h"
#include "lib/shim/names/names.h"

#define MODES		(PMCD_EVENT_USER | PMCD_EVENT_KERNEL)
#define MODES_AND_CORES	(MODES | PMCD_EVENT_PMU_MASK)

struct found_metric {
	struct pmcd_metric metric;
	struct pmcd_formula formula;
};

/*
 * A saved file can name an event that this machine cannot parse. Its entry in @events then has no
 * flags, and matches no operand.
 */
struct pmcd_metrics {
	const char * const *names;
	struct pmcd_event events[PMCD_MAX_EVENTS];
	unsigned int nr_events;
	unsigned int count;
	struct found_metric *found;
};

typedef int visitor(const struct pmcd_metric *metric, struct pmcd_formula *formula, void *context);

static int no_memory(void)
{
	return pmcd_fail(ENOMEM, "there is no memory for the metrics");
}

static char *trim(char *text)
{
	char *end = strchr(text += strspn(text, BLANKS), 0);

	while (end > text && strchr(BLANKS, end[-1]))
		*--end = 0;
	return text;
}

static int visit_metric(const struct pmcd_metric *metric, visitor *visit, void *context)
{
	struct pmcd_formula formula;

	return pmcd_formula_parse(&formula, metric->formula) ?: visit(metric, &formula, context);
}

static const char *our_name_for(const char *name)
{
	static const char * const perfs[][2] = {
		{ "IPC",		"instructions_per_cycle" },
		{ "CPI",		"cycles_per_instruction" },
		{ "TopdownL1",		"topdown" },
		{ "PipelineL1",		"topdown" },
		{ "Topdown_L1",		"topdown" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(perfs); i++)
		if (!strcasecmp(name, perfs[i][0]))
			return perfs[i][1];
	return name;
}

/* @typed is NULL for every group. "all" leaves out those of memory and energy. */
static int visit_built_in(const char *typed, visitor *visit, void *context)
{
	const char *name = our_name_for(typed ?: "all");
	bool is_all = !strcasecmp(name, "all"), known = false;
	const struct pmcd_metric *metric;
	int err = 0;

	for (unsigned int i = 0; !err && (metric = pmcd_built_in_metric(i, !typed || !is_all));
	     i++) {
		if ((!is_all || !*metric->group) && !pmcd_is_named(metric, name) &&
		    strcasecmp(name, metric->group))
			continue;
		known = true;
		err = visit_metric(metric, visit, context);
	}
	if (known)
		return err;
	if (!strcasecmp(name, ENERGY))
		return pmcd_fail(EOPNOTSUPP, "this machine has no energy counters: its kernel "
				 "offers no PMU 'power'");
	return pmcd_fail(EINVAL, "there is no metric or group '%.80s' for this CPU: see 'pmcdirect "
			 "list --metrics', or write NAME=FORMULA", typed ?: name);
}

static int visit_item(char *item, visitor *visit, void *context)
{
	char *equals = item + strcspn(item, "={");
	struct pmcd_metric own = { .group = "" };

	if (*equals != '=' && !strpbrk(item, "+*/({"))
		return visit_built_in(item, visit, context);
	own.formula = *equals == '=' ? trim(equals + 1) : item;
	if (*equals == '=')
		*equals = 0;
	own.name = *trim(item) ? item : own.formula;
	own.unit = own.name;
	return visit_metric(&own, visit, context);
}

/* An event in braces may have commas of its own, and so may a function. */
static char *end_of_item(char *text)
{
	for (int depth = 0; *text && (*text != ',' || depth > 0); text++) {
		depth += (*text == '(') - (*text == ')');
		if (*text == '{')
			text += strcspn(text + 1, "}");
	}
	return text;
}

static int visit_wanted(const char *wanted, visitor *visit, void *context)
{
	char copy[MAX_EVENT_TEXT + 1];
	int err = 0;

	if (!wanted)
		return visit_built_in(NULL, visit, context);
	if (strnlen(wanted, sizeof(copy)) == sizeof(copy))
		return pmcd_fail(E2BIG, "the list of metrics is over %d bytes: shorten it",
				 MAX_EVENT_TEXT);

	for (char *item = memcpy(copy, wanted, strlen(wanted) + 1), *end; !err && *item;
	     item = end) {
		end = end_of_item(item);
		if (*end)
			*end++ = 0;
		item = trim(item);
		err = *item ? visit_item(item, visit, context) : 0;
	}
	return err;
}

struct listing {
	void (*visit)(const struct pmcd_metric *metric, const char *events, void *context);
	void *context;
};

static int list_one(const struct pmcd_metric *metric, struct pmcd_formula *formula, void *context)
{
	char events[MOST_OPERANDS * sizeof(formula->operands->name)] = "", *end = events;
	const struct listing *listing = context;

	for (unsigned int i = 0; i < formula->nr_operands; i++)
		end += sprintf(end, "%s%s", i ? "," : "", formula->operands[i].name);
	listing->visit(metric, events, listing->context);
	return 0;
}

int pmcd_metrics_list(const char *wanted,
		      void (*visit)(const struct pmcd_metric *metric, const char *events,
				    void *context),
		      void *context)
{
	return visit_wanted(wanted, list_one, &(struct listing){ visit, context });
}

/*
 * Whether @event is what @operand names. An operand with no modifier takes its modes and kind of
 * core from @lead. If such an operand is one of the kernel's events, any mode will do.
 */
static bool matches(const struct pmcd_operand *operand, const struct pmcd_event *event,
		    uint32_t lead)
{
	struct pmcd_event wanted = operand->event;
	uint32_t pmu = lead & PMCD_EVENT_PMU_MASK;
	bool follows = !operand->has_modes;

	if (follows && pmcd_is_kernels(&wanted))
		lead = event->flags;
	else if (follows && pmu && !(wanted.flags & PMCD_EVENT_PMU_MASK) &&
		 pmcd_identify_event(operand->name, pmu, &wanted))
		return false;
	if (follows)
		wanted.flags = (wanted.flags & ~MODES) | (lead & MODES);
	return event->flags && wanted.type == event->type && wanted.config == event->config &&
	       wanted.config1 == event->config1 &&
	       !((wanted.flags ^ event->flags) & MODES_AND_CORES);
}

/*
 * Finds each operand among the counted events, taking the event @first for the first operand.
 * Operands with no modifier follow its modes, so instructions:k is divided by cycles:k. Returns
 * whether all were found.
 */
static bool tie(struct pmcd_formula *formula, const struct pmcd_metrics *metrics,
		unsigned int first)
{
	const struct pmcd_event *lead = &metrics->events[first];
	uint32_t flags = lead->flags;

	if (!formula->nr_operands)
		return !first;
	if (!matches(formula->operands, lead, flags))
		return false;
	if (pmcd_is_kernels(lead) || formula->operands->has_modes)
		flags = pmcd_default_modes;
	else if (formula->operands->event.flags & PMCD_EVENT_PMU_MASK)
		flags &= MODES;
	formula->operands->index = first;
	for (unsigned int i = 1; i < formula->nr_operands; i++) {
		struct pmcd_operand *operand = &formula->operands[i];

		operand->index = 0;
		while (!matches(operand, &metrics->events[operand->index], flags))
			if (++operand->index == metrics->nr_events)
				return false;
	}
	return true;
}

static bool is_same_sum(const struct pmcd_formula *one, const struct pmcd_formula *other)
{
	bool is_same = one->nr_steps == other->nr_steps && one->nr_operands == other->nr_operands;

	for (unsigned int i = 0; is_same && i < one->nr_steps; i++)
		is_same = one->steps[i].kind == other->steps[i].kind &&
			  one->steps[i].operand == other->steps[i].operand &&
			  one->steps[i].number == other->steps[i].number;
	for (unsigned int i = 0; is_same && i < one->nr_operands; i++)
		is_same = one->operands[i].index == other->operands[i].index;
	return is_same;
}

/* A stand-in often turns out to have the events of a metric that says better what they count. */
static bool is_found(const struct pmcd_metrics *metrics, const struct pmcd_metric *metric,
		     const struct pmcd_formula *formula)
{
	for (unsigned int i = 0; i < metrics->count; i++) {
		const struct pmcd_metric *other = &metrics->found[i].metric;

		if (is_same_sum(&metrics->found[i].formula, formula) &&
		    ((metric->source && other->source) || !strcmp(other->unit, metric->unit)))
			return true;
	}
	return false;
}

static bool has_name(const struct pmcd_metrics *metrics, const char *name)
{
	for (unsigned int i = 0; i < metrics->count; i++)
		if (!strcmp(metrics->found[i].metric.name, name))
			return true;
	return false;
}

static int add(struct pmcd_metrics *metrics, struct pmcd_metric metric,
	       const struct pmcd_formula *formula)
{
	struct found_metric *found = realloc(metrics->found, (metrics->count + 1) * sizeof(*found));
	bool again;
	char *name;

	if (!found)
		return no_memory();
	metrics->found = found;
	again = has_name(metrics, metric.name);
	if (asprintf(&name, "%s%s%s", metric.name, again ? "@" : "",
		     again ? metrics->names[metric.event] : "") < 0)
		return no_memory();
	metric.name = name;
	metric.unit = strdup(metric.unit);
	metric.formula = strdup(metric.formula);
	found[metrics->count++] = (struct found_metric){ metric, *formula };
	return metric.unit && metric.formula ? 0 : no_memory();
}

/* Beside the CPU's own name for an event, a ratio of perf's generic events would only confuse. */
static bool suits_name(const struct pmcd_metric *metric, const char *text)
{
	struct pmcd_name name;

	return strcmp(metric->group, GENERIC) || (!pmcd_name_parse(text, PMCD_EVENT_USER, &name) &&
						  name.event.type != PMCD_TYPE_RAW);
}

static int find_one(const struct pmcd_metric *given, struct pmcd_formula *formula, void *context)
{
	struct pmcd_metrics *metrics = context;
	struct pmcd_metric metric = *given;
	int err = 0;

	/* The first to be found gets the plain name, so the events of all cores go first. */
	for (unsigned int i = 0; !err && i < 2 * metrics->nr_events; i++) {
		bool wants_one_kind = i >= metrics->nr_events;

		metric.event = i % metrics->nr_events;
		if (!!(metrics->events[metric.event].flags & PMCD_EVENT_PMU_MASK) != wants_one_kind)
			continue;
		if (tie(formula, metrics, metric.event) && !is_found(metrics, &metric, formula) &&
		    suits_name(given, metrics->names[metric.event]))
			err = add(metrics, metric, formula);
	}
	return err;
}

int pmcd_metrics_find(struct pmcd_metrics **metrics, const char * const *events,
		      unsigned int nr_events, const char *wanted)
{
	struct pmcd_metrics *found;
	int err;

	*metrics = NULL;
	if (nr_events > PMCD_MAX_EVENTS)
		return pmcd_fail(E2BIG, "no more than %d events are counted together: pass those "
				 "of one set",
				 PMCD_MAX_EVENTS);
	found = calloc(1, sizeof(*found));
	if (!found)
		return no_memory();
	found->names = events;
	found->nr_events = nr_events;
	for (unsigned int i = 0; i < nr_events; i++)
		if (pmcd_identify_event(events[i], 0, &found->events[i]))
			found->events[i].flags = 0;

	err = visit_wanted(wanted ?: "all", find_one, found);
	if (err)
		pmcd_metrics_free(found);
	else
		*metrics = found;
	return err;
}

const struct pmcd_metric *pmcd_metrics_get(const struct pmcd_metrics *metrics, unsigned int index)
{
	return metrics && index < metrics->count ? &metrics->found[index].metric : NULL;
}

double pmcd_metrics_value(const struct pmcd_metrics *metrics, unsigned int index,
			  const double *counts)
{
	return pmcd_metrics_get(metrics, index) ?
	       pmcd_formula_value(&metrics->found[index].formula, counts) : NAN;
}

bool pmcd_metric_uses(const struct pmcd_metrics *metrics, unsigned int index, unsigned int event)
{
	const struct pmcd_formula *formula = &metrics->found[index].formula;

	for (unsigned int i = 0; i < formula->nr_operands; i++)
		if (formula->operands[i].index == event)
			return true;
	return false;
}

void pmcd_metrics_free(struct pmcd_metrics *metrics)
{
	const struct pmcd_metric *metric;

	for (unsigned int i = 0; (metric = pmcd_metrics_get(metrics, i)); i++) {
		free((void *)metric->name);
		free((void *)metric->unit);
		free((void *)metric->formula);
	}
	free(metrics ? metrics->found : NULL);
	free(metrics);
}
