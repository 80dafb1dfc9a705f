// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads a core's list of events, and finds rates in it. See ../cores/x86/README.md. */
#include "qemu/osdep.h"
#include "pmu_state.h"
#include "qemu/error-report.h"

#define SEL_NUMBER		(SEL_EVENT | SEL_AMD_EVENT)
#define SEL_CODE		(SEL_NUMBER | SEL_UMASK | SEL_UMASK2)
#define SEL_QUALIFIERS		(SEL_EDGE | SEL_ANY | SEL_INVERT | SEL_THRESHOLD | SEL_EQUAL)

#define MAX_EVENTS		1024
#define MAX_USES		8

struct event {
	uint64_t code;
	uint64_t extra;
	uint64_t counters;
	struct rate rate;
	bool has_rate;		/* in the file */
	bool is_part;		/* it has a mask, and no other event's mask lies within that */
};

/* A code that takes a further value from a register. */
struct use {
	uint64_t code;
	uint64_t listed_as;
	uint32_t address;
};

struct core {
	unsigned int slots_per_cycle;
	unsigned int nr_events;
	unsigned int nr_uses;
	struct event events[MAX_EVENTS];
	struct use uses[MAX_USES];
};

#define for_each_event(event, core) \
	for (typeof(&(core)->events[0]) event = (core)->events; \
	     event < (core)->events + (core)->nr_events; event++)

/* In the order of their bits in CPUID. */
static const uint64_t architectural[] = { 0x3c, 0xc0, 0x13c, 0x4f2e, 0x412e, 0xc4, 0xc5, 0x1a4 };

unsigned int pmu_slots_per_cycle(const struct core *core)
{
	return core->slots_per_cycle;
}

/* Returns where struct pmu keeps that register, or -1 if the core lacks it. */
int pmu_extra_index(const struct core *core, uint32_t address)
{
	static const uint32_t addresses[NR_EXTRAS] = { 0x1a6, 0x1a7, 0x3f6, 0x3f7 };

	for (int i = 0; i < NR_EXTRAS; i++) {
		for (int use = 0; addresses[i] == address && use < core->nr_uses; use++) {
			if (core->uses[use].address == address)
				return i;
		}
	}
	return -1;
}

static const struct event *find(const struct core *core, uint64_t code, uint64_t extra)
{
	for_each_event(event, core) {
		if (event->code == code && event->extra == extra)
			return event;
	}
	return NULL;
}

static bool lies_within(const struct event *event, uint64_t code)
{
	return event->code & SEL_UMASK && !event->extra && (uint32_t)event->counters &&
	       !((event->code ^ code) & ~SEL_UMASK) && !(event->code & ~code);
}

/* Returns the event that adds up the parts of @code. Its code has the bits that they cover. */
static struct event sum_of_parts(const struct core *core, uint64_t code)
{
	struct event sum = { .counters = UINT32_MAX };

	for_each_event(part, core) {
		if (!part->is_part || !lies_within(part, code) ||
		    (sum.code && part->rate.base != sum.rate.base))
			continue;
		sum.code |= part->code;
		sum.counters &= part->counters;
		sum.rate.base = part->rate.base;
		sum.rate.per_billion += part->rate.per_billion;
	}
	return sum;
}

static bool is_hidden(uint64_t code)
{
	for (int i = 0; i < ARRAY_SIZE(architectural); i++) {
		if (code == architectural[i])
			return pmu_model->hidden & BIT(i);
	}
	return false;
}

uint32_t pmu_missing_events(CPUX86State *env)
{
	uint32_t missing = pmu_model->hidden;

	for (int i = 0; i < ARRAY_SIZE(architectural); i++)
		missing |= !find(core_of(env), architectural[i], 0) << i;
	return missing;
}

/* Returns the rate at which counter @n counts with this event select, which may be zero. */
struct rate pmu_find_rate(CPUX86State *env, int n, uint64_t select)
{
	const struct core *core = core_of(env);
	uint64_t code = select & SEL_CODE & ~(is_intel(env) ? 0 : SEL_AMD_GUEST_HOST), extra = 0;
	const struct event *event;
	struct event sum;

	if (is_hidden(code))
		return (struct rate){ };
	for (const struct use *use = core->uses; use < core->uses + core->nr_uses; use++) {
		if (use->code == code) {
			code = use->listed_as;
			extra = pmu_of(env)->extras[pmu_extra_index(core, use->address)];
			break;
		}
	}

	event = find(core, code | (select & SEL_QUALIFIERS), extra) ?: find(core, code, extra);
	if (!event) {
		sum = sum_of_parts(core, code);
		/* Linux sets reserved bits in AMD's masks, which those cores ignore. */
		if (is_intel(env) && sum.code != code)
			return (struct rate){ };
		event = &sum;
	}
	return event->counters & BIT_ULL(n) ? event->rate : (struct rate){ };
}

static uint64_t rate_from_code(const struct event *event)
{
	uint64_t code = event->code;
	uint64_t number = extract64(code, 32, 4) << 8 | (code & SEL_EVENT);
	uint64_t qualifiers = extract64(code, 18, 14);

	return 100000 + 10 * (number << 8 | extract64(code, 8, 8)) +
	       101 * qualifiers + 7 * (event->extra % 99991);
}

static void derive_rates(struct core *core)
{
	for_each_event(event, core) {
		event->is_part = !(event->code & SEL_QUALIFIERS) && lies_within(event, event->code);
		for_each_event(other, core) {
			/* Of two names for one code, only the first is a part. */
			if (lies_within(other, event->code) &&
			    (other->code != event->code || other < event))
				event->is_part = false;
		}
		if (!event->has_rate)
			event->rate.per_billion = rate_from_code(event);
	}
	for_each_event(event, core) {
		struct event sum = sum_of_parts(core, event->code);

		if (!event->has_rate && !event->extra && sum.code && sum.code == event->code)
			event->rate = sum.rate;
		event->rate.applied = event->code & SEL_QUALIFIERS;
	}
}

/* Returns a bit for each counter, or none if the text is malformed. */
static uint64_t parse_counters(const char *text)
{
	uint64_t counters = 0;
	unsigned int n;

	if (!strcmp(text, "metrics"))
		return GLOBAL_METRICS;
	if (sscanf(text, "fixed%u", &n) == 1)
		return n < MAX_FIXED ? BIT_ULL(FIXED + n) : 0;
	for (; *text; text++) {
		if (*text < '0' || *text >= '0' + MAX_GENERAL)
			return 0;
		counters |= BIT_ULL(*text - '0');
	}
	return counters;
}

static bool parse_rate(const char *text, struct rate *rate)
{
	static const char * const bases[NR_BASES] = {
		"/instructions", "/branches", "/cycles", "/ref-cycles", "/alone", "/slots",
	};
	char *base;

	rate->per_billion = g_ascii_strtod(text, &base) * (BILLION / 1000) + 0.5;
	for (rate->base = 0; rate->base < NR_BASES; rate->base++) {
		if (!strcmp(base, bases[rate->base]))
			return base != text;
	}
	return false;
}

static bool parse_line(struct core *core, const char *line)
{
	char counters[16], rate[32], name[2];
	struct event event = { };
	struct use use;

	if (!*line || *line == '#' || sscanf(line, "slots %u", &core->slots_per_cycle) == 1)
		return true;
	if (sscanf(line, "register %" SCNx32 " %" SCNx64 " %" SCNx64,
		   &use.address, &use.code, &use.listed_as) == 3) {
		if (core->nr_uses == MAX_USES)
			return false;
		core->uses[core->nr_uses++] = use;
		return pmu_extra_index(core, use.address) >= 0;
	}

	if (core->nr_events == MAX_EVENTS ||
	    sscanf(line, "%" SCNx64 " %" SCNx64 " %15s %31s %1s",
		   &event.code, &event.extra, counters, rate, name) != 5)
		return false;
	event.counters = parse_counters(counters);
	event.has_rate = strcmp(rate, "-");
	if (!event.counters || (event.has_rate && !parse_rate(rate, &event.rate)))
		return false;
	core->events[core->nr_events++] = event;
	return true;
}

struct core *pmu_load_core(const char *name)
{
	g_autofree char *path = g_strdup_printf("%s/%s.txt", getenv("PMU_CORES") ?: ".", name);
	struct core *core = g_new0(struct core, 1);
	g_autofree char *text = NULL;
	GError *error = NULL;
	char **lines;

	if (!g_file_get_contents(path, &text, NULL, &error)) {
		error_report("%s: set PMU_CORES to the folder of the lists", error->message);
		exit(EXIT_FAILURE);
	}
	lines = g_strsplit(text, "\n", 0);
	for (int i = 0; lines[i]; i++) {
		if (!parse_line(core, lines[i])) {
			error_report("%s:%d: malformed, or one line too many", path, i + 1);
			exit(EXIT_FAILURE);
		}
	}
	g_strfreev(lines);
	derive_rates(core);
	return core;
}
