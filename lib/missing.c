// SPDX-License-Identifier: MIT
/* When CPUs lack an event: which of them do, and what they have instead. */
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>

#include "internal.h"

#define MAX_CPUS_NAMED	24

/* The nearest come first. Cycles are the last resort for all. */
static const struct {
	const char *missing;
	const char *nearest[3];
} alternatives[] = {
	{ "ref-cycles",		{ "mperf", "tsc", "bus-cycles" } },
	{ "bus-cycles",		{ "ref-cycles", "mperf", "tsc" } },
	{ "mperf",		{ "ref-cycles", "tsc" } },
	{ "tsc",		{ "bus-cycles" } },
	{ "branches",		{ "branch-loads", "instructions" } },
	{ "branch-misses",	{ "branch-load-misses", "branches" } },
	{ "branch-loads",	{ "branches" } },
	{ "branch-load-misses",	{ "branch-misses" } },
	{ "cache-references",	{ "LLC-loads", "L1-dcache-loads" } },
	{ "cache-misses",	{ "LLC-load-misses", "L1-dcache-load-misses" } },
};

/* Asks about one event, on the CPUs that @config names. */
static enum pmcd_reason check(int fd, struct pmcd_config config, const struct pmcd_event *event)
{
	config.flags = PMCD_CHECK_ONLY;
	config.nr_events = 1;
	config.events = (uintptr_t)event;
	if (!ioctl(fd, PMCD_IOC_CONFIGURE, &config))
		return PMCD_REASON_NONE;
	return config.refusal.reason ?: PMCD_REASON_EVENT_INVALID;
}

static bool has_named(int fd, const struct pmcd_config *config, const char *name)
{
	struct pmcd_event event;

	return name && !pmcd_parse_event(name, &event) && !check(fd, *config, &event);
}

static const char *find_nearest(int fd, const struct pmcd_config *config,
				const struct pmcd_event *missing)
{
	const char *general = missing->config >> 16 ? "cache-misses" : "cache-references";
	struct pmcd_event event;
	size_t i, j;

	for (i = 0; i < ARRAY_SIZE(alternatives); i++) {
		if (pmcd_parse_event(alternatives[i].missing, &event) ||
		    event.type != missing->type || event.config != missing->config)
			continue;
		for (j = 0; j < ARRAY_SIZE(alternatives[i].nearest); j++)
			if (has_named(fd, config, alternatives[i].nearest[j]))
				return alternatives[i].nearest[j];
	}
	if (missing->type == PMCD_TYPE_CACHE && has_named(fd, config, general))
		return general;
	return has_named(fd, config, "cycles") ? "cycles" : NULL;
}

static void append_nearest(int fd, const struct pmcd_config *config, struct pmcd_event missing)
{
	const char *nearest;

#ifdef X86_ANY_THREAD
	if (missing.type == PMCD_TYPE_RAW && missing.config & X86_ANY_THREAD) {
		missing.config &= ~(uint64_t)X86_ANY_THREAD;
		pmcd_error_append(", as it has no AnyThread");
		/* Intel's code for cycles is another event on AMD. */
		if (missing.config != 0x3c && !check(fd, *config, &missing)) {
			pmcd_error_append(": the nearest is r%llx, for one thread",
					  (unsigned long long)missing.config);
			return;
		}
	}
#endif
	nearest = find_nearest(fd, config, &missing);
	if (nearest)
		pmcd_error_append(": the nearest that it has is '%s'", nearest);
	else
		pmcd_error_append(": choose another");
}

int pmcd_explain_missing(int code, const struct pmcd_private *set,
			 const struct pmcd_config *config)
{
	const struct pmcd_event *event = &set->events.events[config->refusal.event];
	const char *name = set->events.names[config->refusal.event];
	struct pmcd_info info = { .size = sizeof(info), .cpu = PMCD_THIS_CPU };
	unsigned int cpu, having = 0, lacking = 0;
	struct pmcd_config one = *config;
	uint8_t mask[MAX_CPUS / 8] = { };

	one.cpus = (uintptr_t)mask;
	one.cpus_size = sizeof(mask);
	ioctl(set->fd, PMCD_IOC_INFO, &info);

	pmcd_fail(code, "these CPUs do not implement the event '%.80s':", name);
	for (cpu = 0; cpu < info.nr_cpus && cpu < MAX_CPUS; cpu++) {
		enum pmcd_reason reason;

		mask[cpu / 8] = 1 << cpu % 8;
		reason = check(set->fd, one, event);
		mask[cpu / 8] = 0;
		having += !reason;
		if (reason == PMCD_REASON_EVENT_MISSING && lacking++ < MAX_CPUS_NAMED)
			pmcd_error_append("%s%u", lacking > 1 ? "," : " ", cpu);
	}

	if (having && lacking) {
		pmcd_error_append("%s; name only the others, in the options or with taskset",
				  lacking > MAX_CPUS_NAMED ? " and more" : "");
	} else {
		pmcd_fail(code, "this CPU does not implement the event '%.80s'", name);
		append_nearest(set->fd, config, *event);
	}
	return -code;
}
