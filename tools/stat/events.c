// SPDX-License-Identifier: MIT
/* Turns -e, -M, -d and the defaults into events, and into bundles that one run has to count. */
#include <errno.h>
#include <linux/perf_event.h>
#include <pmcdirect_metrics.h>
#include <string.h>

#include "base/options.h"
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

/* What each -d adds. A miss rate needs its pair in one run. */
static const char * const details[] = {
	"{L1-dcache-loads,L1-dcache-load-misses},{LLC-loads,LLC-load-misses}",
	"{L1-icache-loads,L1-icache-load-misses},{dTLB-loads,dTLB-load-misses},"
	"{iTLB-loads,iTLB-load-misses}",
	"{L1-dcache-prefetches,L1-dcache-prefetch-misses}",
};

/**
 * struct chooser - the state while events are being added
 * @events: those so far
 * @sets: where they have to work
 * @bundle: the one that is being filled
 * @repeats: whether an event that is there already gets another line
 * @may_lack: whether an event that the CPU lacks is left out, and no error
 * @nr_metrics: how many metrics can be counted
 */
struct chooser {
	struct events *events;
	const struct sets *sets;
	struct bundle bundle;
	bool repeats;
	bool may_lack;
	unsigned int nr_metrics;
};

static unsigned int add_event(struct events *events, const char *name, const char *label)
{
	struct pmcd_event parsed;

	if (events->count == MOST_EVENTS)
		fail_usage("there are more than %d events: ask for fewer", MOST_EVENTS);
	events->all[events->count] = (struct event){
		must(strdup(name)), must(strdup(label)),
		!pmcd_parse_event(name, &parsed) && parsed.type == PMCD_TYPE_SOFTWARE &&
		parsed.config == PERF_COUNT_SW_TASK_CLOCK
	};
	return events->count++;
}

unsigned int find_or_add_event(struct events *events, const char *name)
{
	struct pmcd_event wanted = { }, other = { };

	pmcd_parse_event(name, &wanted);
	for_each_event(i, events)
		if (!pmcd_parse_event(events->all[i].name, &other) &&
		    !memcmp(&wanted, &other, sizeof(other)))
			return i;
	return add_event(events, name, name);
}

/* Call this just after the library has failed with @result, while pmcd_error() says why. */
void leave_out(struct event *event, int result)
{
	event->left_out = result;
	event->reason = must(strdup(pmcd_error()));
}

static void add_to_bundle(const char *name, const char *label, void *context)
{
	struct chooser *chooser = context;
	struct events *events = chooser->events;
	unsigned int known = events->count;
	unsigned int i = chooser->repeats ? add_event(events, name, label) :
					    find_or_add_event(events, name);
	int result = chooser->may_lack && i == known ? check_events(chooser->sets, name) : 0;

	if (result)
		leave_out(&events->all[i], result);
	chooser->bundle.events.has[i] = !chooser->may_lack || !events->all[i].left_out;
}

static void fill_bundle(struct chooser *chooser, const char *list)
{
	int result;

	chooser->bundle.events = (struct choice){ };
	result = pmcd_split_events(list, add_to_bundle, chooser);
	if (result)
		fail_to_count(result, pmcd_error());
}

static void keep_bundle(struct chooser *chooser)
{
	struct events *events = chooser->events;

	events->bundles = must(realloc(events->bundles,
				       (events->nr_bundles + 1) * sizeof(*events->bundles)));
	events->bundles[events->nr_bundles++] = chooser->bundle;
}

/* The length of one event, or of one group in braces. */
static size_t length_of_item(const char *list)
{
	bool in_group = false, in_terms = false;
	const char *end = list;

	for (; *end && (*end != ',' || in_group || in_terms); end++) {
		in_group = *end == '{' || (in_group && *end != '}');
		in_terms ^= *end == '/';
	}
	return end - list;
}

static void add_list(struct chooser *chooser, const char *list)
{
	do {
		char *item = must(strndup(list, length_of_item(list)));

		fill_bundle(chooser, item);
		keep_bundle(chooser);
		list += strlen(item);
		list += !!*list;
		free(item);
	} while (list[strspn(list, " \t\r\n")]);
}

static void note_lacking(const char *name, const char *label, void *context)
{
	struct chooser *chooser = context;

	if (check_events(chooser->sets, name))
		add_to_bundle(name, label, chooser);
}

static void add_metric(const struct pmcd_metric *metric, const char *list, void *context)
{
	struct chooser *chooser = context;

	chooser->may_lack = metric->source && check_events(chooser->sets, list);
	if (chooser->may_lack) {
		pmcd_split_events(list, note_lacking, chooser);
		return;
	}
	fill_bundle(chooser, list);
	keep_bundle(chooser);
	chooser->nr_metrics++;
}

static void add_metrics(struct chooser *chooser, const char *wanted)
{
	struct events *events = chooser->events;
	int result = pmcd_metrics_list(wanted, add_metric, chooser);

	if (result)
		fail_to_count(result, pmcd_error());
	if (chooser->nr_metrics)
		return;
	for_each_event(i, events)
		if (events->all[i].left_out)
			errx(STATUS_FAILED, "no metric of '%s' can be counted, because %s", wanted,
			     events->all[i].reason);
	fail_usage("-M needs a group or a formula: see 'pmcdirect list --metrics'");
}

static void ignore_name(const char *name, const char *label, void *context)
{
	(void)name, (void)label, (void)context;
}

void choose_events(struct events *events, const struct sets *sets)
{
	const struct request *request = sets->request;
	struct chooser chooser = { events, sets, .repeats = true };
	/*
	 * Check the whole list first, since the library explains a mistake best when it sees it
	 * all.
	 */
	int result = request->events ? pmcd_split_events(request->events, ignore_name, NULL) : 0;

	if (result && result != -E2BIG)
		fail_to_count(result, pmcd_error());
	if (request->events)
		add_list(&chooser, request->events);
	chooser.repeats = false;
	if (request->metrics)
		add_metrics(&chooser, request->metrics);

	chooser.may_lack = true;
	if (has_default_events(request)) {
		chooser.bundle.need = DEFAULT;
		fill_bundle(&chooser, DEFAULT_EVENTS);
		add_list(&chooser, DEFAULTS_BY_WORTH);
	}
	chooser.bundle.need = DETAIL;
	for (unsigned int level = 0; level < request->detail && level < ARRAY_SIZE(details);
	     level++)
		add_list(&chooser, details[level]);
}
