/* SPDX-License-Identifier: MIT */
/* Which events are to be counted, which of them together, and what metrics follow from them. */
#ifndef PMCD_PLAN_H
#define PMCD_PLAN_H

#include <pmcdirect.h>
#include <pmcdirect_metrics.h>

#include "lib/metrics/quantities.h"
#include "lib/shim/names/names.h"

#define MOST_EVENTS	1024

/**
 * struct pmcd_column - one event, as one pass counts it
 * @name: as for pmcd_open()
 * @label: what reports call it
 * @unit: such as "ns", "nJ" or "bytes"; or "" for a plain count
 * @parsed: what @name means. It has no flags if this machine does not know the name.
 * @event: the index of the first column with this event
 * @pass: the number of the pass that counts it
 * @is_hidden: whether reports leave it out
 * @is_of_machine: whether it counts the whole machine, so that all threads see the same
 * @left_out: 0, or the negative errno with which it was left out
 * @reason: the message that goes with @left_out
 */
struct pmcd_column {
	char *name;
	char *label;
	const char *unit;
	struct pmcd_event parsed;
	unsigned int event;
	unsigned int pass;
	bool is_hidden;
	bool is_of_machine;
	int left_out;
	char *reason;
};

/* Some of the events. */
struct pmcd_choice {
	bool has[MOST_EVENTS];
};

/* In the order in which they get counters. Only what was asked for may not be left out. */
enum pmcd_need { NEED_ASKED_FOR, NEED_DEFAULT, NEED_DETAIL };

/* Events that have to be counted in the same pass. A metric that is built in may be too large. */
struct pmcd_bundle {
	struct pmcd_choice events;
	enum pmcd_need need;
	bool is_built_in;
};

/**
 * struct pmcd_pass - events that fit on the counters together
 * @events: which they are
 * @list: their names, for pmcd_open()
 * @count: how many
 * @columns: for each count of that set, its column
 * @metrics: what can be worked out from those counts
 */
struct pmcd_pass {
	struct pmcd_choice events;
	char *list;
	unsigned int count;
	unsigned int columns[PMCD_MAX_EVENTS];
	struct pmcd_metrics *metrics;
};

/* A metric of @pass, where it has the number @index. Its formula begins with @event. */
struct pmcd_derived {
	const struct pmcd_metric *metric;
	const struct pmcd_pass *pass;
	unsigned int index;
	unsigned int event;
};

/**
 * struct pmcd_plan - starts as zeros, but for the first five fields
 * @try_events: returns 0 if the events fit on the counters together, or with @check_only if the
 *	CPUs have them. NULL asks that for the calling thread.
 * @context: is passed to @try_events
 * @has_unique_labels: whether an event that is typed twice gets only one column
 * @labels_user_mode: whether a name with no mode gets ":u" in its label
 * @only_core: the kind of core to keep all events to, or NULL
 * @columns: the events in the order of the report, and then those that a later pass counts again
 * @nr_events: how many columns are of the first sort
 * @nr_columns: how many there are in all
 * @bundles: what has to be counted together
 * @nr_bundles: the length of @bundles
 * @passes: one, unless the events need more counters than there are
 * @nr_passes: the length of @passes
 * @metrics: those of all passes, each once
 * @nr_metrics: the length of @metrics
 * @quantities: what regions declare beside their events
 */
struct pmcd_plan {
	int (*try_events)(void *context, const char *list, bool check_only);
	void *context;
	bool has_unique_labels;
	bool labels_user_mode;
	const struct pmcd_core *only_core;
	struct pmcd_column *columns;
	unsigned int nr_events;
	unsigned int nr_columns;
	struct pmcd_bundle *bundles;
	size_t nr_bundles;
	struct pmcd_pass *passes;
	unsigned int nr_passes;
	struct pmcd_derived *metrics;
	unsigned int nr_metrics;
	struct pmcd_quantities quantities;
};

#define for_each_in(one, array, count) \
	for (__auto_type one = (array); one && one < (array) + (count); one++)

#define for_each_event(i, plan)		for (unsigned int i = 0; i < (plan)->nr_events; i++)
#define for_each_shown(i, plan) \
	for (unsigned int i = pmcd_next_shown(plan, 0); i < (plan)->nr_events; \
	     i = pmcd_next_shown(plan, i + 1))
#define for_each_bundle(one, plan)	for_each_in(one, (plan)->bundles, (plan)->nr_bundles)
#define for_each_pass(one, plan)	for_each_in(one, (plan)->passes, (plan)->nr_passes)
#define for_each_metric(one, plan)	for_each_in(one, (plan)->metrics, (plan)->nr_metrics)

/* All of these return a negative errno after a failure. The first two return a column. */

/* choose.c */
int pmcd_plan_add_column(struct pmcd_plan *plan, const char *name, const char *label);
int pmcd_plan_need_event(struct pmcd_plan *plan, const char *name);
int pmcd_plan_add_events(struct pmcd_plan *plan, const char *list, enum pmcd_need need);
int pmcd_plan_add_metrics(struct pmcd_plan *plan, const char *wanted);
int pmcd_plan_ask(const struct pmcd_plan *plan, const char *list, bool check_only);
void pmcd_plan_leave_out(struct pmcd_column *column, int err);
bool pmcd_is_timing(const struct pmcd_column *column);
void pmcd_plan_free(struct pmcd_plan *plan);

/* fit.c */
struct pmcd_choice pmcd_plan_needed(const struct pmcd_plan *plan, enum pmcd_need need);
int pmcd_plan_list(char list[MAX_EVENT_TEXT + 1], const struct pmcd_plan *plan,
		   const struct pmcd_choice *choice);
int pmcd_plan_try(const struct pmcd_plan *plan, struct pmcd_choice one,
		  const struct pmcd_choice *other);
int pmcd_plan_join(const struct pmcd_plan *plan, struct pmcd_pass *pass,
		   const struct pmcd_bundle *bundle);
int pmcd_plan_add_pass(struct pmcd_plan *plan, struct pmcd_choice events);
int pmcd_plan_give_up(struct pmcd_plan *plan, struct pmcd_bundle *bundle, int err);
int pmcd_plan_split(struct pmcd_plan *plan, struct pmcd_choice common);
int pmcd_plan_finish(struct pmcd_plan *plan, const char *own_metrics);

static inline int pmcd_fail_for_plan(void)
{
	return pmcd_fail(ENOMEM, "there is no memory for the list of events");
}

/* The first event from @event on that is counted and not hidden. */
static inline unsigned int pmcd_next_shown(const struct pmcd_plan *plan, unsigned int event)
{
	while (event < plan->nr_events &&
	       (plan->columns[event].left_out || plan->columns[event].is_hidden))
		event++;
	return event;
}

static inline bool pmcd_needs_counter(const struct pmcd_column *column)
{
	return !pmcd_is_kernels(&column->parsed);
}

static inline bool pmcd_is_software(const struct pmcd_column *column, uint64_t config)
{
	return column->parsed.type == PMCD_TYPE_SOFTWARE && column->parsed.config == config;
}

#endif
