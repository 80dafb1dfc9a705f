// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Reads the names of events. The library compiles this too, so that both know the same ones. */
#ifdef __KERNEL__
#include <linux/string.h>
#else
#include <stdbool.h>
#include <string.h>
#include <strings.h>
#endif

#include "names.h"

#if defined(X86_ANY_THREAD) && defined(__KERNEL__)
#include <asm/processor.h>
#define is_intel()	(boot_cpu_data.x86_vendor == X86_VENDOR_INTEL)
#elif defined(X86_ANY_THREAD)
#define is_intel()	(__builtin_cpu_init(), __builtin_cpu_is("intel"))
#else
#define is_intel()	false
#endif

#define BLANKS		" \t\r\n"

/* A piece of a longer text. */
struct span {
	const char *text;
	size_t length;
};

/* The terms of perf's PMU/TERM=VALUE,.../. A value fills the bits of its mask from below. */
static const struct term {
	const char *name;
	__u64 mask;
	bool second;
} terms[] = {
	{ "config",		~0ULL },
#ifdef X86_ANY_THREAD
	{ "event",		0xf000000ffULL },
	{ "umask",		0xff00 },
	{ "edge",		1 << 18 },
	{ "any",		X86_ANY_THREAD },
	{ "inv",		1 << 23 },
	{ "cmask",		0xff000000 },
	{ "config1",		~0ULL,		true },
	{ "offcore_rsp",	~0ULL,		true },
	{ "frontend",		0xffffff,	true },
#else
	{ "event",		~0ULL },
#endif
	{ }
};

static struct span trimmed(const char *text, size_t length)
{
	while (length && strchr(BLANKS, text[length - 1]))
		length--;
	while (length && strchr(BLANKS, *text)) {
		text++;
		length--;
	}
	return (struct span){ text, length };
}

static bool is(struct span span, const char *word)
{
	return strlen(word) == span.length && !strncasecmp(word, span.text, span.length);
}

static bool skip(struct span *span, const char *prefix)
{
	size_t length = strlen(prefix);

	if (span->length < length || strncasecmp(span->text, prefix, length))
		return false;
	span->text += length;
	span->length -= length;
	return true;
}

static const struct pmcd_word *find_word(const struct pmcd_word *word, struct span span)
{
	while (word->text && !is(span, word->text))
		word++;
	return word->text ? word : NULL;
}

static bool parse_number(struct span span, bool hex, __u64 *value)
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

static enum pmcd_name_fault parse_name(struct span name, struct pmcd_event *event)
{
	const struct pmcd_word *word = find_word(pmcd_whole_names, name), *cache;

	if (word) {
		event->type = word->type & ~PMCD_WORD_INTEL;
		event->config = word->value;
		return word->type & PMCD_WORD_INTEL && !is_intel() ? PMCD_NAME_NOT_INTEL :
								     PMCD_NAME_GOOD;
	}

	for (cache = pmcd_caches; cache->text; cache++) {
		struct span rest = name;

		word = skip(&rest, cache->text) ? find_word(pmcd_cache_outcomes, rest) : NULL;
		if (word) {
			event->type = word->type;
			event->config = cache->value | word->value;
			return PMCD_NAME_GOOD;
		}
	}

	event->type = PMCD_TYPE_RAW;
	return skip(&name, "r") && parse_number(name, true, &event->config) ? PMCD_NAME_GOOD :
									      PMCD_NAME_UNKNOWN;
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

static bool parse_term(struct span span, struct pmcd_event *event)
{
	const char *end = span.text + span.length, *equals = memchr(span.text, '=', span.length);
	struct span name = trimmed(span.text, (equals ?: end) - span.text);
	const struct term *term = terms;
	__u64 value = 1;

	while (term->name && !is(name, term->name))
		term++;
	if (!term->name)
		return false;
	/* Only a flag may go without a value. */
	if (equals ? !parse_number(trimmed(equals + 1, end - equals - 1), false, &value) :
		     term->mask & (term->mask - 1))
		return false;
	return deposit(term->second ? &event->config1 : &event->config, term->mask, value);
}

/* perf's label for the result. Ours is the name as typed. */
static bool is_label(struct span span)
{
	const char *equals = memchr(span.text, '=', span.length);

	return equals && is(trimmed(span.text, equals - span.text), "name");
}

/* What stands between the slashes: one name, or terms. */
static enum pmcd_name_fault parse_terms(struct span span, struct pmcd_event *event)
{
	enum pmcd_name_fault fault = parse_name(trimmed(span.text, span.length), event);
	const char *text = span.text, *end = text + span.length;

	if (fault != PMCD_NAME_UNKNOWN)
		return fault;

	event->config = 0;
	fault = PMCD_NAME_BAD_TERM;	/* labels alone name no event */
	while (text <= end) {
		const char *comma = memchr(text, ',', end - text) ?: end;
		struct span term = trimmed(text, comma - text);

		text = comma + 1;
		if (is_label(term))
			continue;
		if (!parse_term(term, event))
			return PMCD_NAME_BAD_TERM;
		fault = PMCD_NAME_GOOD;
	}
	return fault;
}

/* Not cpu_core or cpu_atom: to perf they mean some of the CPUs. */
static bool is_core_pmu(struct span name)
{
	return is(name, "cpu") || skip(&name, "armv");
}

/* Returns their PMCD_EVENT_*, or 0 if there are none or others. */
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
		else
			return 0;
	}
	return flags;
}

enum pmcd_name_fault pmcd_name_parse(const char *name, __u32 mode, struct pmcd_event *event)
{
	struct span head = { name, strcspn(name, ":/") };
	const char *rest = name + head.length;
	enum pmcd_name_fault fault;
	bool clock;

	memset(event, 0, sizeof(*event));
	if (*rest == '/') {
		struct span inside = { rest + 1, strcspn(rest + 1, "/") };

		if (!is_core_pmu(head) || !inside.text[inside.length])
			return PMCD_NAME_BAD_TERM;
		fault = parse_terms(inside, event);
		rest = inside.text + inside.length + 1;
	} else {
		fault = parse_name(head, event);
	}
	if (fault)
		return fault;

	event->flags = pmcd_name_modifiers(rest + (*rest == ':'));
	if (*rest && !event->flags)
		return PMCD_NAME_BAD_MODIFIER;
	clock = event->type == PMCD_TYPE_CLOCK;
	if (!(event->flags & (PMCD_EVENT_USER | PMCD_EVENT_KERNEL)))
		event->flags |= clock ? PMCD_EVENT_USER : mode;
	return clock && !(event->flags & PMCD_EVENT_USER) ? PMCD_NAME_CLOCK_MODE : PMCD_NAME_GOOD;
}

/*
 * Cuts the next name off *@list, like strsep(), and trims it. A comma between
 * slashes is part of a name. The braces of perf's groups go: a set is one.
 */
char *pmcd_name_next(char **list)
{
	char *name = *list + strspn(*list, BLANKS "{"), *end;
	bool inside = false;

	for (end = name; *end && (inside || *end != ','); end++)
		inside ^= *end == '/';
	*list = *end ? end + 1 : NULL;

	while (end > name && strchr(BLANKS "}", end[-1]))
		end--;
	*end = 0;
	return name;
}
