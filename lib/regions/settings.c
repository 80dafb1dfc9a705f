// SPDX-License-Identifier: MIT
/* Reads from the environment what regions are to count. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/span.h"
#include "lib/base/base.h"
#include "lib/regions/settings.h"

struct pmcd_region_settings pmcd_region_settings;

/* A copy without the blanks round it, or NULL if nothing is left. */
char *pmcd_region_variable(const char *name)
{
	const char *text = pmcd_getenv(name) ?: "";
	struct pmcd_span span = pmcd_span_trim(text, strlen(text));

	return span.length ? strndup(span.text, span.length) : NULL;
}

static bool is_counted(const char *name, const char *label, bool by_meaning)
{
	struct pmcd_region_settings *settings = &pmcd_region_settings;
	struct pmcd_event event = { }, other = { };

	for (unsigned int i = 0; i < settings->nr_events; i++)
		if (!strcmp(settings->labels[i], label) ||
		    (by_meaning && !pmcd_parse_event(name, &event) &&
		     !pmcd_parse_event(settings->names[i], &other) &&
		     !memcmp(&event, &other, sizeof(event))))
			return true;
	return false;
}

struct additions {
	bool for_metrics;
	int err;
};

static void add_event(const char *name, const char *label, void *context)
{
	struct pmcd_region_settings *settings = &pmcd_region_settings;
	unsigned int i = settings->nr_events;
	size_t used = strlen(settings->list);
	struct additions *additions = context;

	if (additions->err || is_counted(name, label, additions->for_metrics))
		return;
	if (i == PMCD_MAX_EVENTS || used + 1 + strlen(name) > MAX_EVENT_TEXT) {
		additions->err = pmcd_fail(E2BIG, "there are too many events for one set: ask for "
					   "fewer events or metrics");
		return;
	}
	sprintf(settings->list + used, "%s%s", used ? "," : "", name);
	settings->names[i] = strdup(name);
	settings->labels[i] = strdup(label);
	if (settings->names[i] && settings->labels[i])
		settings->nr_events++;
	else
		additions->err = pmcd_fail(ENOMEM, "there is no memory");
}

/* As for a whole group, a metric is left out if the CPU lacks its events. */
static void add_events_of(const struct pmcd_metric *metric, const char *events, void *context)
{
	if (!metric->source || !pmcd_check(events, NULL))
		pmcd_split_events(events, add_event, context);
}

/* The user's own come first, and then all that are built in. */
static int find_metrics(const char *own)
{
	struct pmcd_region_settings *settings = &pmcd_region_settings;
	char *wanted;
	int err;

	if (asprintf(&wanted, "%s,all", own ?: "") < 0)
		return pmcd_fail(ENOMEM, "there is no memory");
	err = pmcd_metrics_find(&settings->metrics, (const char * const *)settings->names,
				settings->nr_events, wanted);
	free(wanted);
	return err;
}

static const char *usual_events(void)
{
	return pmcd_check("instructions", NULL) ? "cycles" : "cycles,instructions";
}

int pmcd_region_read_settings(void)
{
	char *events = pmcd_region_variable("PMCDIRECT_EVENTS");
	char *metrics = pmcd_region_variable("PMCDIRECT_METRICS");
	struct additions additions = { };
	int err = 0;

	if (events || !metrics)
		err = pmcd_split_events(events ?: usual_events(), add_event, &additions);
	additions.for_metrics = true;
	if (!err && metrics)
		err = pmcd_metrics_list(metrics, add_events_of, &additions);
	if (!err && !additions.err && !pmcd_region_settings.nr_events)
		err = pmcd_fail(EOPNOTSUPP, "this CPU lacks the events of PMCDIRECT_METRICS");
	err = err ?: additions.err ?: find_metrics(metrics);
	free(events);
	free(metrics);
	return err;
}
