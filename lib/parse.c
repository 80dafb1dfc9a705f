// SPDX-License-Identifier: MIT
/* Event names and CPU lists, as people type them. */
#include <ctype.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "internal.h"

#define BLANKS		" \t\r\n"
#define HEX_DIGITS	"0123456789abcdefABCDEF"

struct word {
	const char *text;
	unsigned int value;
};

static const struct word generic_events[] = {
	{ "cycles",			PERF_COUNT_HW_CPU_CYCLES },
	{ "cpu-cycles",			PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions",		PERF_COUNT_HW_INSTRUCTIONS },
	{ "cache-references",		PERF_COUNT_HW_CACHE_REFERENCES },
	{ "cache-misses",		PERF_COUNT_HW_CACHE_MISSES },
	{ "branches",			PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-instructions",	PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-misses",		PERF_COUNT_HW_BRANCH_MISSES },
	{ "bus-cycles",			PERF_COUNT_HW_BUS_CYCLES },
	{ "stalled-cycles-frontend",	PERF_COUNT_HW_STALLED_CYCLES_FRONTEND },
	{ "idle-cycles-frontend",	PERF_COUNT_HW_STALLED_CYCLES_FRONTEND },
	{ "stalled-cycles-backend",	PERF_COUNT_HW_STALLED_CYCLES_BACKEND },
	{ "idle-cycles-backend",	PERF_COUNT_HW_STALLED_CYCLES_BACKEND },
	{ "ref-cycles",			PERF_COUNT_HW_REF_CPU_CYCLES },
	{ }
};

static const struct word clocks[] = {
	{ "tsc",	PMCD_CLOCK_TSC },
	{ "aperf",	PMCD_CLOCK_APERF },
	{ "mperf",	PMCD_CLOCK_MPERF },
	{ }
};

static const struct word raw_events[] = {
#ifdef X86_ANY_THREAD
	{ "CPU_CLK_UNHALTED.THREAD_ALL",	0x3c | X86_ANY_THREAD },
	{ "CPU_CLK_UNHALTED.THREAD_ANY",	0x3c | X86_ANY_THREAD },
#endif
	{ }
};

static const struct {
	const struct word *words;
	enum pmcd_event_type type;
} whole_names[] = {
	{ generic_events,	PMCD_TYPE_HARDWARE },
	{ clocks,		PMCD_TYPE_CLOCK },
	{ raw_events,		PMCD_TYPE_RAW },
};

static const struct word caches[] = {
	{ "L1-dcache-",	PERF_COUNT_HW_CACHE_L1D },
	{ "L1-icache-",	PERF_COUNT_HW_CACHE_L1I },
	{ "LLC-",	PERF_COUNT_HW_CACHE_LL },
	{ "dTLB-",	PERF_COUNT_HW_CACHE_DTLB },
	{ "iTLB-",	PERF_COUNT_HW_CACHE_ITLB },
	{ "branch-",	PERF_COUNT_HW_CACHE_BPU },
	{ "node-",	PERF_COUNT_HW_CACHE_NODE },
	{ }
};

#define OUTCOME(op, result) \
	(PERF_COUNT_HW_CACHE_OP_##op << 8 | PERF_COUNT_HW_CACHE_RESULT_##result << 16)

static const struct word cache_outcomes[] = {
	{ "loads",		OUTCOME(READ, ACCESS) },
	{ "load-misses",	OUTCOME(READ, MISS) },
	{ "stores",		OUTCOME(WRITE, ACCESS) },
	{ "store-misses",	OUTCOME(WRITE, MISS) },
	{ "prefetches",		OUTCOME(PREFETCH, ACCESS) },
	{ "prefetch-misses",	OUTCOME(PREFETCH, MISS) },
	{ }
};

static const struct word *find_word(const struct word *word, const char *text, size_t length)
{
	for (; word->text; word++)
		if (strlen(word->text) == length && !strncasecmp(word->text, text, length))
			return word;
	return NULL;
}

static bool parse_name(const char *name, size_t length, struct pmcd_event *event)
{
	const struct word *word, *cache;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(whole_names); i++) {
		word = find_word(whole_names[i].words, name, length);
		if (word) {
			event->type = whole_names[i].type;
			event->config = word->value;
			return true;
		}
	}

	for (cache = caches; cache->text; cache++) {
		size_t skip = strlen(cache->text);

		if (strncasecmp(name, cache->text, skip))
			continue;
		word = find_word(cache_outcomes, name + skip, length - skip);
		if (word) {
			event->type = PMCD_TYPE_CACHE;
			event->config = cache->value | word->value;
			return true;
		}
	}

	if (length > 1 && (*name == 'r' || *name == 'R')) {
		char *end;

		errno = 0;
		event->type = PMCD_TYPE_RAW;
		event->config = strtoull(name + 1, &end, 16);
		return strchr(HEX_DIGITS, name[1]) && end == name + length && !errno;
	}
	return false;
}

static bool parse_modifiers(const char *letters, struct pmcd_event *event)
{
	if (!*letters)
		return false;
	for (; *letters; letters++) {
		if (strchr("uU", *letters))
			event->flags |= PMCD_EVENT_USER;
		else if (strchr("kK", *letters))
			event->flags |= PMCD_EVENT_KERNEL;
		else if (strchr("fF", *letters))
			event->flags |= PMCD_EVENT_FORCE;
		else
			return false;
	}
	return true;
}

int pmcd_parse_event(const char *name, struct pmcd_event *event)
{
	size_t length = strcspn(name, ":");

	memset(event, 0, sizeof(*event));
	if (!parse_name(name, length, event))
		return pmcd_fail(EINVAL, "unknown event '%.80s': use one of perf's generic names, "
				 "such as cycles, instructions or branch-misses, or a raw code in "
				 "hex, such as r11, with commas between events",
				 name);
	if (name[length] && !parse_modifiers(name + length + 1, event))
		return pmcd_fail(EINVAL, "unknown modifier in '%.80s': use :u for user mode, :k "
				 "for kernel mode or :uk for both",
				 name);
	if (!(event->flags & PMCD_EVENT_KERNEL))
		event->flags |= PMCD_EVENT_USER;
	if (event->type == PMCD_TYPE_CLOCK && !(event->flags & PMCD_EVENT_USER))
		return pmcd_fail(EINVAL, "'%.80s' is a clock, and runs in both modes: leave the "
				 "modifier out",
				 name);
	return 0;
}

static char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && strchr(BLANKS, end[-1]))
		*--end = 0;
	return text + strspn(text, BLANKS);
}

int pmcd_parse_events(const char *text, struct pmcd_events *events)
{
	char *rest = events->text;

	if (!text || !text[strspn(text, BLANKS)])
		return pmcd_fail(EINVAL, "no events given: name some, such as "
				 "\"cycles,instructions\"");
	if (strlen(text) > MAX_EVENT_TEXT)
		return pmcd_fail(E2BIG, "the list of events is longer than %d bytes: shorten it",
				 MAX_EVENT_TEXT);
	memcpy(events->text, text, strlen(text) + 1);

	for (events->count = 0; rest; events->count++) {
		char *name = trim(strsep(&rest, ","));
		int err;

		if (!*name && !rest)
			break;
		/* Skipping it would shift the counts that follow. */
		if (!*name)
			return pmcd_fail(EINVAL, "event %u in '%.80s' is empty: remove the extra "
					 "comma",
					 events->count + 1, text);
		if (events->count == PMCD_MAX_EVENTS)
			return pmcd_fail(E2BIG, "a set has at most %d events: split the list",
					 PMCD_MAX_EVENTS);
		err = pmcd_parse_event(name, &events->events[events->count]);
		if (err)
			return err;
		events->names[events->count] = name;
	}
	return 0;
}

/* Leaves *@text at the next thing after the number. */
static bool parse_number(const char **text, unsigned long *number)
{
	char *end;

	*text += strspn(*text, BLANKS);
	if (!isdigit((unsigned char)**text))
		return false;
	*number = strtoul(*text, &end, 10);
	*text = end + strspn(end, BLANKS);
	return *number < MAX_CPUS;
}

static bool skip(const char **text, char wanted)
{
	if (**text != wanted)
		return false;
	++*text;
	return true;
}

static bool parse_range(const char **text, uint8_t *mask)
{
	unsigned long cpu, last, stride = 1;

	if (!parse_number(text, &cpu))
		return false;
	last = cpu;
	if (skip(text, '-')) {
		if (!parse_number(text, &last) || last < cpu)
			return false;
		if (skip(text, ':') && (!parse_number(text, &stride) || !stride))
			return false;
	}
	for (; cpu <= last; cpu += stride)
		mask[cpu / 8] |= 1 << cpu % 8;
	return true;
}

int pmcd_parse_cpus(const char *text, uint8_t mask[MAX_CPUS / 8])
{
	const char *rest = text;

	memset(mask, 0, MAX_CPUS / 8);
	while (parse_range(&rest, mask)) {
		if (!*rest)
			return 0;
		if (!skip(&rest, ','))
			break;
	}
	return pmcd_fail(EINVAL, "'%.80s' is not a list of CPUs: write numbers below %d and "
			 "ranges, such as \"0,2-3\"",
			 text, MAX_CPUS);
}
