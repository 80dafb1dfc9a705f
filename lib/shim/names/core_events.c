// SPDX-License-Identifier: MIT
/* What a name means on one model of core, by its table and by what the kernel lists. */
#include <ctype.h>
#include <linux/perf_event.h>

#include "common/event_tables.h"
#include "common/x86_event_select.h"
#include "lib/shim/names/names.h"

/* No table nests its sums deeper, so this only ends a circle that a mistake has made. */
#define DEEPEST		8
/* Arm's data has an event or two that a real core does not list. A filter hides more. */
#define MOST_UNLISTED	2

#if defined(__aarch64__) || defined(__arm__)
#define IS_ARM		true
#else
#define IS_ARM		false
#endif

/* Such an event needs no table, and so opening it costs no look at the machine. */
bool pmcd_is_same_everywhere(const struct pmcd_event *event)
{
	if (event->type != PMCD_TYPE_HARDWARE)
		return event->type == PMCD_TYPE_SOFTWARE || event->type == PMCD_TYPE_CLOCK;
	return event->config == PERF_COUNT_HW_CPU_CYCLES ||
	       event->config == PERF_COUNT_HW_INSTRUCTIONS ||
	       (!IS_ARM && (event->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS ||
			    event->config == PERF_COUNT_HW_BRANCH_MISSES));
}

static bool read_listed(const struct pmcd_core *core, struct pmcd_span name, const char *ending,
			char *text, size_t size)
{
	char file[96];

	if (!*core->pmu || snprintf(file, sizeof(file), "events/%.*s%s", (int)name.length,
				    name.text, ending) >= (int)sizeof(file))
		return false;
	for (char *letter = file; *letter; letter++)
		*letter = tolower((unsigned char)*letter);
	return pmcd_read_pmu_file(core->pmu, file, text, size);
}

static struct pmcd_span whole(const char *text)
{
	return (struct pmcd_span){ text, strlen(text) };
}

static bool is_listed(const struct pmcd_core *core, struct pmcd_span name)
{
	char text[32];

	return read_listed(core, name, "", text, sizeof(text));
}

/* An Arm core says whether it has these. Linux lists all but the increment and the chain. */
static bool is_common(uint64_t code)
{
	return code && (code & ~0x4000ULL) < 0x40;
}

static bool is_optional(const char *name)
{
	return !strncmp(name, "L2", 2) || !strncmp(name, "L3", 2) || !strncmp(name, "LL", 2) ||
	       !strncmp(name, "REMOTE", 6) || !strncmp(name, "STALL_SLOT", 10);
}

/*
 * KVM's filter keeps events at zero. It hides those of the common ones, and of the others nothing
 * tells. So a core that seems to lack several events of its model is not trusted with any other.
 */
bool pmcd_is_filtered(const struct pmcd_core *core)
{
	static enum { NOT_KNOWN, IS_WHOLE, IS_FILTERED } states[MAX_KINDS];
	__auto_type state = &states[core - pmcd_cores()->all];
	unsigned int unlisted = 0;

	if (__atomic_load_n(state, __ATOMIC_RELAXED) || !core->has_listing)
		return __atomic_load_n(state, __ATOMIC_RELAXED) == IS_FILTERED;
	for (const struct pmcd_word *word = pmcd_whole_names; word->text; word++)
		unlisted += word->type == PMCD_TYPE_RAW && word->value && word->value < 0x40 &&
			    pmcd_is_in_ranges(core->table->codes, word->value) &&
			    !is_optional(word->text) && !is_listed(core, whole(word->text));
	__atomic_store_n(state, unlisted > MOST_UNLISTED ? IS_FILTERED : IS_WHOLE,
			 __ATOMIC_RELAXED);
	return unlisted > MOST_UNLISTED;
}

/* Whether no core of that PMU is known to lack the event. */
bool pmcd_tables_allow(uint32_t pmu_type, uint64_t code)
{
	for_each_core(core)
		if (core->pmu_type == pmu_type && core->table->codes &&
		    !pmcd_is_in_ranges(core->table->codes, code))
			return false;
	return true;
}

/* Whether it is a code of Arm's that no core can confirm, but that all their tables have. */
bool pmcd_tables_vouch_for(const struct pmcd_event *event)
{
	uint32_t pmu = event->flags & PMCD_EVENT_PMU_MASK;

	if (!IS_ARM || event->type != PMCD_TYPE_RAW || !event->config || is_common(event->config))
		return false;
	for_each_core(core)
		if ((!pmu || pmu == PMCD_EVENT_PMU(core->pmu_type)) &&
		    (!pmcd_is_in_ranges(core->table->codes, event->config) ||
		     pmcd_is_filtered(core)))
			return false;
	return true;
}

static enum pmcd_answer check_code(const struct pmcd_core *core, struct pmcd_span name,
				   uint64_t code)
{
	const struct pmcd_range *codes = core->table->codes;

	if (!IS_ARM)
		return NAME_FOUND;
	if (codes && !pmcd_is_in_ranges(codes, code))
		return NAME_ABSENT;
	if (is_common(code) && core->has_listing)
		return is_listed(core, name) ? NAME_FOUND : NAME_ABSENT;
	return !codes ? NAME_ABSENT : code && pmcd_is_filtered(core) ? NAME_FILTERED : NAME_FOUND;
}

/* The events that a sum has twice are joined, and those that cancel out take no counter. */
static enum pmcd_answer add_event(struct pmcd_sum *sum, struct pmcd_event event, int weight)
{
	unsigned int i = 0;

	event.flags = 0;
	while (i < sum->count && memcmp(&sum->addends[i].event, &event, sizeof(event)))
		i++;
	if (i == MOST_ADDENDS)
		return NAME_ABSENT;
	if (i == sum->count)
		sum->addends[sum->count++] = (struct pmcd_addend){ event };
	sum->addends[i].weight += weight;
	if (!sum->addends[i].weight)
		sum->addends[i] = sum->addends[--sum->count];
	return NAME_FOUND;
}

static enum pmcd_answer add_code(const struct pmcd_core *core, struct pmcd_span name,
				 struct pmcd_event event, int weight, struct pmcd_sum *sum)
{
	enum pmcd_answer answer = check_code(core, name, event.config);

	return answer != NAME_ABSENT && add_event(sum, event, weight) == NAME_FOUND ? answer :
										      NAME_ABSENT;
}

/* A look at one core's table. @sum receives the events, and @terms the entry that was taken. */
struct search {
	const struct pmcd_core *core;
	struct pmcd_sum *sum;
	unsigned int depth;
	const char *terms;
};

static enum pmcd_answer add_name(struct search *search, struct pmcd_span name, int weight);

static enum pmcd_answer add_terms(const struct search *outer, const char *terms, int weight)
{
	struct pmcd_sum sum = *outer->sum;
	struct search inner = { outer->core, &sum, outer->depth + 1 };
	int factor = weight;

	while (*(terms += strspn(terms, " *"))) {
		struct pmcd_span word = { terms, strcspn(terms, " ") };

		terms += word.length;
		if (*word.text == '+' || *word.text == '-')
			factor = *word.text == '+' ? weight : -weight;
		else if (isdigit((unsigned char)*word.text))
			factor *= atoi(word.text);
		else if (inner.depth > DEEPEST || add_name(&inner, word, factor) != NAME_FOUND)
			return NAME_ABSENT;
	}
	*outer->sum = sum;
	return NAME_FOUND;
}

static enum pmcd_answer add_from_table(struct search *search, struct pmcd_span name, int weight)
{
	enum pmcd_answer answer = NAME_UNKNOWN;

	for_each_table(table, search->core->table) {
		for_each_entry(sum, table->sums) {
			if (answer > NAME_ABSENT || !pmcd_span_is(name, sum->name))
				continue;
			answer = sum->terms ? add_terms(search, sum->terms, weight) : NAME_LACKING;
			search->sum->corrects_linux |= sum->corrects_linux;
			search->terms = sum->terms;
		}
		if (answer)
			return answer;
		for_each_entry(event, table->events)
			if (pmcd_span_is(name, event->name))
				return add_code(search->core, name, (struct pmcd_event){
					PMCD_TYPE_RAW, 0, event->code, event->code1
				}, weight, search->sum);
	}
	return NAME_UNKNOWN;
}

/* The kernel gives an event's terms, and for some a factor. */
static enum pmcd_answer add_from_kernel(const struct search *search, struct pmcd_span name,
					int weight)
{
	char terms[96], text[sizeof(terms) + 8];
	struct pmcd_name parsed;

	if (!read_listed(search->core, name, "", terms, sizeof(terms)))
		return NAME_UNKNOWN;
	snprintf(text, sizeof(text), "cpu/%s/", terms);
	if (pmcd_name_parse(text, PMCD_EVENT_USER, &parsed))
		return NAME_LACKING;
	if (read_listed(search->core, name, ".scale", terms, sizeof(terms)))
		weight *= atoi(terms);
	return weight ? add_event(search->sum, parsed.event, weight) : NAME_LACKING;
}

static enum pmcd_answer add_name(struct search *search, struct pmcd_span name, int weight)
{
	struct pmcd_name parsed;
	bool is_built_in = !pmcd_name_parse_word(name, &parsed);
	enum pmcd_answer answer;
	char usual[64];

	if (is_built_in && pmcd_is_same_everywhere(&parsed.event))
		return add_event(search->sum, parsed.event, weight);
	answer = add_from_table(search, name, weight);
	if (answer || !is_built_in)
		return answer ?: add_from_kernel(search, name, weight);
	if (parsed.event.type == PMCD_TYPE_RAW)
		return add_code(search->core, name, parsed.event, weight, search->sum);
	pmcd_usual_name(&parsed.event, usual, sizeof(usual));
	return add_from_table(search, whole(usual), weight) ?:
	       add_event(search->sum, parsed.event, weight);
}

/* The events of @sum have no flags. A generic name that the table leaves to Linux stays generic. */
enum pmcd_answer pmcd_look_up(const struct pmcd_core *core, struct pmcd_span name,
			      struct pmcd_sum *sum)
{
	enum pmcd_answer answer;

	*sum = (struct pmcd_sum){ };
	answer = add_name(&(struct search){ core, sum }, name, 1);
	return answer == NAME_FOUND && !sum->count ? NAME_LACKING : answer;
}

/* The text of the sum that this core has under @name, or NULL. */
const char *pmcd_terms_of(const struct pmcd_core *core, struct pmcd_span name)
{
	struct search search = { core, &(struct pmcd_sum){ } };

	return add_from_table(&search, name, 1) == NAME_FOUND ? search.terms : NULL;
}
