// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The names of events. The library compiles this too, so that both know the same ones. */
#include <linux/perf_event.h>
#ifdef __KERNEL__
#include <linux/string.h>
#else
#include <stdbool.h>
#include <string.h>
#include <strings.h>
#endif

#include "names.h"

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
	{ }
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

static bool parse_hex(const char *text, size_t length, __u64 *value)
{
	static const char digits[] = "0123456789abcdef0123456789ABCDEF";

	if (length > 2 && !strncasecmp(text, "0x", 2)) {
		text += 2;
		length -= 2;
	}
	if (!length || strspn(text, digits) < length)
		return false;
	for (*value = 0; length--; text++) {
		if (*value >> 60)
			return false;
		*value = *value << 4 | ((strchr(digits, *text) - digits) & 0xf);
	}
	return true;
}

static bool parse_name(const char *name, size_t length, struct pmcd_event *event)
{
	const struct word *word, *cache;
	size_t i;

	for (i = 0; whole_names[i].words; i++) {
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

	event->type = PMCD_TYPE_RAW;
	return (*name == 'r' || *name == 'R') && parse_hex(name + 1, length - 1, &event->config);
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

enum pmcd_name_fault pmcd_name_parse(const char *name, __u32 mode, struct pmcd_event *event)
{
	size_t length = strcspn(name, ":");
	bool clock;

	memset(event, 0, sizeof(*event));
	if (!parse_name(name, length, event))
		return PMCD_NAME_UNKNOWN;
	if (name[length] && !parse_modifiers(name + length + 1, event))
		return PMCD_NAME_BAD_MODIFIER;

	clock = event->type == PMCD_TYPE_CLOCK;
	if (!(event->flags & (PMCD_EVENT_USER | PMCD_EVENT_KERNEL)))
		event->flags |= clock ? PMCD_EVENT_USER : mode;
	return clock && !(event->flags & PMCD_EVENT_USER) ? PMCD_NAME_CLOCK_MODE : PMCD_NAME_GOOD;
}
