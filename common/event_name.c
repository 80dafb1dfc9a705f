// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The one parser of an event's name, for the module and the library alike. */
#include <linux/perf_event.h>

#include "common/event_name.h"
#include "common/event_tables.h"
#include "common/span.h"
#include "common/x86_event_select.h"

#if defined(X86_ANY_THREAD) && defined(__KERNEL__)
#include <asm/processor.h>
#define is_intel()	(boot_cpu_data.x86_vendor == X86_VENDOR_INTEL)
#elif defined(X86_ANY_THREAD)
#define is_intel()	(__builtin_cpu_init(), __builtin_cpu_is("intel"))
#else
#define is_intel()	false
#endif

#if defined(__aarch64__) || defined(__arm__)
#define IS_ARM		true
#else
#define IS_ARM		false
#endif

#ifdef X86_ANY_THREAD
#define IS_X86		true
#else
#define IS_X86		false
#endif

/*
 * The terms of perf's PMU/TERM=VALUE,.../. A value fills the bits of its mask from below.
 * A term without a mask changes no count.
 */
static const struct term {
	const char *name;
	__u64 mask;
	bool second;
} terms[] = {
	{ "config",		~0ULL },
#ifdef X86_ANY_THREAD
	{ "event",		0xf000000ffULL },
	{ "umask",		X86_UMASK2 | 0xff00 },
	{ "edge",		1 << 18 },
	{ "any",		X86_ANY_THREAD },
	{ "inv",		1 << 23 },
	{ "eq",			X86_EQUAL },
	{ "cmask",		0xff000000 },
	{ "config1",		~0ULL,		true },
	{ "offcore_rsp",	~0ULL,		true },
	{ "frontend",		0xffffff,	true },
	{ "ldlat",		0xffff,		true },
#else
	{ "event",		~0ULL },
	/* On Arm these choose a counter's width and its reader, which are our business. */
	{ "config1" }, { "long" }, { "rdpmc" },
#endif
	/* These are about samples, or about perf's own reports. */
	{ "period" }, { "freq" }, { "call-graph" }, { "stack-size" }, { "max-stack" }, { "nr" },
	{ "branch_type" }, { "overwrite" }, { "no-overwrite" }, { "inherit" }, { "percore" },
	{ "metric-id" }, { "config2" }, { "pc" },
	{ }
};

static bool skip(struct pmcd_span *span, const char *prefix)
{
	size_t length = strlen(prefix);

	if (span->length < length || strncasecmp(span->text, prefix, length))
		return false;
	span->text += length;
	span->length -= length;
	return true;
}

static bool parse_number(struct pmcd_span span, bool hex, __u64 *value)
{
	static const char digits[] = "0123456789abcdef0123456789ABCDEF";
	unsigned int base = skip(&span, "0x") || hex ? 16 : 10;
	size_t i;

	*value = 0;
	for (i = 0; i < span.length; i++) {
		const char *digit = strchr(digits, span.text[i]);

		if (!digit || (unsigned int)(digit - digits) % 16 >= base ||
		    *value > (base == 16 ? ~0ULL / 16 : ~0ULL / 10 - 1))
			return false;
		*value = *value * base + (digit - digits) % 16;
	}
	return span.length;
}

/* Takes a whole word of the list off @span, and adds its value to *@config. */
static bool skip_word(struct pmcd_span *span, const char *before, const struct pmcd_word *word,
		      __u64 *config)
{
	for (; word->text; word++) {
		struct pmcd_span rest = *span;

		if (skip(&rest, before) && skip(&rest, word->text) &&
		    (!rest.length || *rest.text == '-')) {
			*span = rest;
			*config |= word->value;
			return true;
		}
	}
	return false;
}

/* As for perf, reads and accesses are the defaults. */
static bool parse_cache(struct pmcd_span span, struct pmcd_event *event)
{
	__u64 config = 0;

	if (!skip_word(&span, "", pmcd_caches, &config))
		return false;
	skip_word(&span, "-", pmcd_cache_operations, &config);
	skip_word(&span, "-", pmcd_cache_results, &config);
	event->type = PMCD_TYPE_CACHE;
	event->config = config;
	return !span.length;
}

/* One name, with no PMU, terms or modifiers. */
enum pmcd_name_fault pmcd_name_parse_word(struct pmcd_span span, struct pmcd_name *name)
{
	const struct pmcd_word *word = pmcd_word_find(pmcd_whole_names, span) ?:
				       pmcd_word_find(pmcd_foreign_names, span);
	struct pmcd_event *event = &name->event;

	name->culprit = span;
	name->word = span;
	event->config1 = 0;
	if (word) {
		event->type = word->type & ~PMCD_WORD_INTEL;
		event->config = word->value;
		return word->type & PMCD_WORD_INTEL && !is_intel() ? PMCD_NAME_NOT_INTEL :
								     PMCD_NAME_GOOD;
	}
	if (parse_cache(span, event))
		return PMCD_NAME_GOOD;

	event->type = PMCD_TYPE_RAW;
	if (!skip(&span, "r") || !parse_number(span, true, &event->config))
		return PMCD_NAME_UNKNOWN;
	name->word.length = 0;
	return PMCD_NAME_GOOD;
}

/* Returns false if @value has more bits than @mask. */
static bool deposit(__u64 *field, __u64 mask, __u64 value)
{
	*field &= ~mask;
	for (; mask; mask &= mask - 1, value >>= 1)
		if (value & 1)
			*field |= mask & -mask;
	return !value;
}

/* Takes the next term off @rest, whose text is NULL after the last. */
struct pmcd_assignment pmcd_next_term(struct pmcd_span *rest)
{
	const char *start = rest->text, *end = start + rest->length;
	const char *comma = memchr(start, ',', rest->length);
	const char *equals = memchr(start, '=', (comma ?: end) - start);
	struct pmcd_assignment term = { pmcd_span_trim(start, (equals ?: comma ?: end) - start) };

	if (equals)
		term.value = pmcd_span_trim(equals + 1, (comma ?: end) - equals - 1);
	*rest = comma ? (struct pmcd_span){ comma + 1, end - comma - 1 } : (struct pmcd_span){ };
	return term;
}

static const struct term *find_term(struct pmcd_span key)
{
	const struct term *term = terms;

	while (term->name && !pmcd_span_is(key, term->name))
		term++;
	return term->name ? term : NULL;
}

static bool is_label(struct pmcd_assignment term)
{
	return term.value.text && pmcd_span_is(term.key, "name");
}

static bool is_event_name(struct pmcd_assignment term)
{
	return term.key.length && !term.value.text && !find_term(term.key);
}

static enum pmcd_name_fault apply_term(struct pmcd_assignment given, struct pmcd_name *name)
{
	const struct term *term = find_term(given.key);
	struct pmcd_event *event = &name->event;
	__u64 value = 1;

	name->culprit = given.key;
	if (!term)
		return PMCD_NAME_UNKNOWN_TERM;
	if (!term->mask)
		return PMCD_NAME_GOOD;
	if (event->type != PMCD_TYPE_RAW)
		return PMCD_NAME_NEEDS_CODE;
	/* Only a flag may go without a value. */
	if (given.value.text ? !parse_number(given.value, false, &value) :
			       term->mask & (term->mask - 1))
		return PMCD_NAME_BAD_VALUE;
	*(term->second ? &name->changed1 : &name->changed) |= term->mask;
	return deposit(term->second ? &event->config1 : &event->config, term->mask, value) ?
	       PMCD_NAME_GOOD : PMCD_NAME_BAD_VALUE;
}

struct pmcd_span pmcd_unquoted(struct pmcd_span span)
{
	if (span.length < 2 || *span.text != '\'' || span.text[span.length - 1] != '\'')
		return span;
	return (struct pmcd_span){ span.text + 1, span.length - 2 };
}

/* What stands between the slashes. @word is the name of the event, if that came before them. */
static enum pmcd_name_fault parse_terms(struct pmcd_span word, struct pmcd_span inside,
					struct pmcd_name *name)
{
	enum pmcd_name_fault fault = PMCD_NAME_GOOD, of_word = PMCD_NAME_GOOD;
	struct pmcd_span rest = inside, label = { };
	unsigned int nr_terms = 0;

	/* The name goes first, wherever it stands, as the other terms change its code. */
	while (rest.text) {
		struct pmcd_assignment term = pmcd_next_term(&rest);

		if (is_label(term))
			label = pmcd_unquoted(term.value);
		else if (!word.text && is_event_name(term))
			word = term.key;
		else if (inside.length)
			nr_terms++;
	}
	if (!word.length && !nr_terms)
		return PMCD_NAME_NO_EVENT;

	name->event.type = PMCD_TYPE_RAW;
	name->label = label;
	if (word.length)
		of_word = pmcd_name_parse_word(word, name);

	for (rest = inside; nr_terms && rest.text && !fault;) {
		struct pmcd_assignment term = pmcd_next_term(&rest);

		if (!is_label(term) && term.key.text != word.text)
			fault = apply_term(term, name);
	}
	/* The library may know the word from a table, and then applies the terms to that event. */
	if (fault)
		name->word.length = 0;
	else if (of_word)
		name->culprit = word;
	return fault ?: of_word == PMCD_NAME_UNKNOWN && nr_terms ? PMCD_NAME_UNKNOWN_TERM : of_word;
}

/* Whether perf may have a PMU of that name for one kind of core of this architecture. */
static bool is_core_kind(struct pmcd_span pmu)
{
	if (IS_X86)
		return pmcd_span_is(pmu, "cpu_core") || pmcd_span_is(pmu, "cpu_atom") ||
		       pmcd_span_is(pmu, "cpu_lowpower");
	return IS_ARM && skip(&pmu, "armv");
}

static bool has_only_labels(struct pmcd_span rest)
{
	while (rest.length)
		if (!is_label(pmcd_next_term(&rest)))
			return false;
	return true;
}

/* PMU/TERMS/, or NAME/TERMS/. */
static enum pmcd_name_fault parse_slashes(struct pmcd_span head, struct pmcd_span inside,
					  struct pmcd_name *name)
{
	bool clocks = IS_X86 && pmcd_span_is(head, "msr");
	enum pmcd_name_fault fault;

	if (is_core_kind(head))
		name->pmu = head;
	if (pmcd_span_is(head, "software")) {
		fault = parse_terms((struct pmcd_span){ }, inside, name);
		name->event.type = PMCD_TYPE_SOFTWARE;
		return fault;
	}
	if (name->pmu.length || clocks || pmcd_span_is(head, "cpu")) {
		fault = parse_terms((struct pmcd_span){ }, inside, name);
		/* No PMU of the cores has the kernel's events, and no table has a clock. */
		if (!clocks && name->event.type != PMCD_TYPE_SOFTWARE)
			return fault;
		name->word.length = 0;
		return fault ?: name->event.type == PMCD_TYPE_CLOCK ? PMCD_NAME_GOOD :
								      PMCD_NAME_UNKNOWN_TERM;
	}

	if (pmcd_name_parse_word(head, name) == PMCD_NAME_UNKNOWN && !has_only_labels(inside)) {
		parse_terms(head, inside, name);
		return PMCD_NAME_UNKNOWN_PMU;
	}
	return parse_terms(head, inside, name);
}

/* Returns their PMCD_EVENT_* and PMCD_NAME_*, or 0 if there are none or others. */
__u32 pmcd_name_modifiers(const char *letters)
{
	__u32 flags = 0;

	for (; *letters; letters++) {
		if (strchr("uU", *letters))
			flags |= PMCD_EVENT_USER;
		else if (strchr("kK", *letters))
			flags |= PMCD_EVENT_KERNEL;
		else if (strchr("fF", *letters))
			flags |= PMCD_EVENT_FORCE;
		else if (strchr("pPSDWeEI", *letters))
			flags |= PMCD_NAME_IDLE;
		else if (strchr("HGh", *letters))
			flags |= *letters == 'H' ? PMCD_NAME_HOST :
				 *letters == 'G' ? PMCD_NAME_GUEST : PMCD_NAME_HYPERVISOR;
		else
			return 0;
	}
	return flags;
}

/* libpfm4 prints a code with the bits that would start a counter, and perf ignores those. */
static void drop_control_bits(struct pmcd_event *event __attribute__((__unused__)))
{
#ifdef X86_CONTROL
	if (event->type == PMCD_TYPE_RAW &&
	    ((event->config | X86_KERNEL_MODE) & X86_CONTROL) == X86_CONTROL)
		event->config &= ~(__u64)X86_CONTROL;
#endif
}

enum pmcd_name_fault pmcd_name_parse_modifiers(__u32 mode, struct pmcd_name *name)
{
	const char *letters = name->modifiers;
	__u32 flags = pmcd_name_modifiers(letters + (*letters == ':'));
	bool has_modes = flags & (PMCD_EVENT_USER | PMCD_EVENT_KERNEL);
	struct pmcd_event *event = &name->event;
	bool clock = event->type == PMCD_TYPE_CLOCK ||
		     (event->type == PMCD_TYPE_SOFTWARE &&
		      (event->config == PERF_COUNT_SW_TASK_CLOCK ||
		       event->config == PMCD_SOFTWARE_TIME));

	event->flags = flags & (PMCD_EVENT_USER | PMCD_EVENT_KERNEL | PMCD_EVENT_FORCE);
	if (*letters && !flags)
		return PMCD_NAME_BAD_MODIFIER;
	if (!has_modes)
		event->flags |= clock ? PMCD_EVENT_USER : mode;
	if ((flags & PMCD_NAME_GUEST && !(flags & PMCD_NAME_HOST)) ||
	    (flags & PMCD_NAME_HYPERVISOR && !has_modes))
		return PMCD_NAME_NOT_OUR_MODE;
	/* A clock is one event, whether or not its name says that it has both modes. */
	if (clock && event->flags & PMCD_EVENT_USER && event->type == PMCD_TYPE_SOFTWARE)
		event->flags &= ~PMCD_EVENT_KERNEL;
	return clock && !(event->flags & PMCD_EVENT_USER) ? PMCD_NAME_CLOCK_MODE : PMCD_NAME_GOOD;
}

/* @mode is the PMCD_EVENT_USER or PMCD_EVENT_KERNEL for a name whose modifiers give none. */
enum pmcd_name_fault pmcd_name_parse(const char *text, __u32 mode, struct pmcd_name *name)
{
	struct pmcd_span head = { text, strlen(text) };
	enum pmcd_name_fault fault;

	memset(name, 0, sizeof(*name));
	/* To libpfm4 and PAPI, perf's own events are those of a PMU. */
	if (!skip(&head, "perf::"))
		skip(&head, "perf_raw::");
	head.length = strcspn(head.text, ":/");
	name->modifiers = head.text + head.length;

	if (*name->modifiers == '/') {
		const char *start = name->modifiers + 1, *end = strchr(start, '/');

		if (!end)
			return PMCD_NAME_NO_SECOND_SLASH;
		name->modifiers = end + 1;
		fault = parse_slashes(head, pmcd_span_trim(start, end - start), name);
	} else {
		fault = pmcd_name_parse_word(head, name);
	}
	drop_control_bits(&name->event);
	return fault ?: pmcd_name_parse_modifiers(mode, name);
}

/*
 * Keeps the event to the cores of @name->pmu, whose @type is perf's, or negative if perf
 * has no such PMU. Returns whether the name is good. Arm's have many names, so
 * any of them will do where it cannot be taken for one kind among several.
 */
bool pmcd_name_select_pmu(struct pmcd_name *name, int type, bool several_kinds)
{
	if (IS_ARM && !several_kinds)
		return true;
	if (type > 0) {
		name->event.flags |= PMCD_EVENT_PMU(type);
		return true;
	}
	return pmcd_span_is(name->pmu, "armv8_pmuv3") || pmcd_span_is(name->pmu, "armv9_pmuv3");
}
