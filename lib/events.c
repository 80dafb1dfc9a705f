// SPDX-License-Identifier: MIT
/* One event's name: what it means, or what was meant. And all the names there are. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "internal.h"

#define LONGEST_GUESSED	96

/* Second names come with no description, and those of caches, which are many, not at all. */
static void visit_own_names(pmcd_visitor *visit, void *context)
{
	const struct pmcd_word *word, *cache;
	char name[64], about[128];

	for (word = pmcd_whole_names; word->text; word++)
		visit(word->text, word->about, context);
	for (cache = pmcd_caches; cache->text; cache++) {
		for (word = pmcd_cache_outcomes; word->text; word++) {
			snprintf(name, sizeof(name), "%s%s", cache->text, word->text);
			snprintf(about, sizeof(about), "%s %s", word->about ?: "", cache->about);
			if (word->about)
				visit(name, about, context);
		}
	}
}

struct guess {
	const char *typed;
	size_t length;
	size_t distance;
	char nearest[LONGEST_GUESSED];
};

static bool alike(char one, char other)
{
	return tolower((unsigned char)one) == tolower((unsigned char)other);
}

static size_t least(size_t one, size_t other)
{
	return one < other ? one : other;
}

/* How many letters have to be added, dropped, changed or swapped with their neighbour. */
static size_t distance_to(const struct guess *guess, const char *name)
{
	size_t rows[3][LONGEST_GUESSED], i, j;
	const char *typed = guess->typed;

	for (j = 0; j <= guess->length; j++)
		rows[0][j] = j;
	for (i = 1; name[i - 1]; i++) {
		size_t *row = rows[i % 3], *above = rows[(i + 2) % 3];

		row[0] = i;
		for (j = 1; j <= guess->length; j++) {
			row[j] = least(least(above[j], row[j - 1]) + 1,
				       above[j - 1] + !alike(name[i - 1], typed[j - 1]));
			if (i > 1 && j > 1 && alike(name[i - 1], typed[j - 2]) &&
			    alike(name[i - 2], typed[j - 1]))
				row[j] = least(row[j], rows[(i + 1) % 3][j - 2] + 1);
		}
	}
	return rows[(i - 1) % 3][guess->length];
}

static void consider(const char *name, const char *about __attribute__((unused)), void *context)
{
	struct guess *guess = context;
	size_t distance = distance_to(guess, name);

	if (distance < guess->distance) {
		guess->distance = distance;
		snprintf(guess->nearest, sizeof(guess->nearest), "%s", name);
	}
}

static void append_guess(const char *name)
{
	struct guess guess = { .typed = name, .length = strcspn(name, ":") };

	/* Further off than this, it is another word. */
	guess.distance = guess.length / 3 + 2;
	if (guess.length > 1 && guess.length < LONGEST_GUESSED) {
		visit_own_names(consider, &guess);
		pmcd_pfm_visit(consider, &guess);
	}
	if (*guess.nearest)
		pmcd_error_append("did you mean '%s'? ", guess.nearest);
}

static bool is_software(const char *name)
{
	static const char * const names[] = {
		"task-clock", "cpu-clock", "page-faults", "faults", "minor-faults", "major-faults",
		"context-switches", "cs", "cpu-migrations", "migrations", "duration_time",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcasecmp(name, names[i]))
			return true;
	return false;
}

static int explain_unknown(const char *name, const char *complaint)
{
	pmcd_fail(EINVAL, "unknown event '%.80s': ", name);
	if (complaint)
		pmcd_error_append("libpfm4 knows the event, but %s; ", complaint);
	if (is_software(name)) {
		pmcd_error_append("the kernel counts that one, and no hardware does: use perf");
		return -EINVAL;
	}
	if (strpbrk(name, ";" BLANKS))
		pmcd_error_append("if these are several, put a comma between them; ");
	append_guess(name);
	pmcd_error_append("'pmcdirect list' shows the names, and raw codes such as r11 work too");
	if (pmcd_pfm_load() == PMCD_PFM_MISSING)
		pmcd_error_append(". For the names of this CPU's model, install libpfm4 (on Fedora "
				  "and Arch, libpfm)");
	else if (pmcd_pfm_load() == PMCD_PFM_STATIC)
		pmcd_error_append(". For the names of this CPU's model, install libpfm4 and link "
				  "this program dynamically");
	else if (pmcd_pfm_load() == PMCD_PFM_TOO_OLD)
		pmcd_error_append(". The installed libpfm4 does not know this CPU's model: a newer "
				  "one may");
	return -EINVAL;
}

int pmcd_parse_event(const char *name, struct pmcd_event *event)
{
	enum pmcd_name_fault fault = pmcd_name_parse(name ?: "", PMCD_EVENT_USER, event);
	const char *complaint = NULL;

	/* libpfm4 has unit masks where we have modifiers. */
	if ((fault == PMCD_NAME_UNKNOWN || fault == PMCD_NAME_BAD_MODIFIER) && name &&
	    pmcd_pfm_parse(name, event, &complaint))
		return 0;

	if (name && strchr(name, '}'))
		return pmcd_fail(EINVAL, "'%.80s' has a modifier for a whole group: put it after "
				 "each name instead",
				 name);

	switch (complaint ? PMCD_NAME_UNKNOWN : fault) {
	case PMCD_NAME_GOOD:
		return 0;
	case PMCD_NAME_BAD_MODIFIER:
		return pmcd_fail(EINVAL, "unknown modifier in '%.80s': use :u for user mode, :k "
				 "for kernel mode or :uk for both",
				 name);
	case PMCD_NAME_BAD_TERM:
		return pmcd_fail(EINVAL, "'%.80s' has an unknown PMU or term, too large a value or "
				 "no second slash: write it like cpu/event=0x3c/, on x86 also with "
				 "umask, cmask, inv, edge and any",
				 name);
	case PMCD_NAME_CLOCK_MODE:
		return pmcd_fail(EINVAL, "'%.80s' is a clock, and runs in both modes: leave the "
				 "modifier out",
				 name);
	case PMCD_NAME_NOT_INTEL:
		return pmcd_fail(EOPNOTSUPP, "this CPU does not implement the event '%.80s', which "
				 "is Intel's: 'pmcdirect list' shows what it has",
				 name);
	default:
		return explain_unknown(name ?: "", complaint);
	}
}

static const char *first_name_of(const struct pmcd_event *event)
{
	const struct pmcd_word *word = pmcd_whole_names;

	while (word[1].text && !((word->type & ~PMCD_WORD_INTEL) == event->type &&
				 word->value == event->config))
		word++;
	return word->text;
}

struct listing {
	pmcd_visitor *visit;
	void *context;
};

static void list_if_it_works(const struct listing *listing, const char *name, const char *about,
			     const struct pmcd_event *event)
{
	int err = pmcd_check(name, NULL);
	struct pmcd *set;

	/* Only an open shows whether firmware lets a counter run. */
	if (!err && event->type == PMCD_TYPE_HARDWARE) {
		err = pmcd_open(&set, name, NULL);
		pmcd_close(set);
	}
	if (!err || err == -EBUSY || err == -EPERM)
		listing->visit(name, about, listing->context);
}

static void list_own(const char *name, const char *about, void *context)
{
	struct pmcd_event event;
	char another[96];

	if (pmcd_name_parse(name, PMCD_EVENT_USER, &event))
		return;
	snprintf(another, sizeof(another), "Another name for %s", first_name_of(&event));
	list_if_it_works(context, name, about ?: another, &event);
}

static void list_if_new(const char *name, const char *about, void *context)
{
	const char *complaint;
	struct pmcd_event event;

	if (pmcd_name_parse(name, PMCD_EVENT_USER, &event) == PMCD_NAME_UNKNOWN &&
	    pmcd_pfm_parse(name, &event, &complaint))
		list_if_it_works(context, name, about ?: "", &event);
}

int pmcd_list_events(pmcd_visitor *visit, void *context)
{
	struct listing listing = { visit, context };
	int err = pmcd_check("cycles", NULL);
	struct pmcd *set;

	if (err && err != -EOPNOTSUPP)
		return err;
	/* While any set is open, the module need not set itself up for each question. */
	pmcd_open(&set, "cycles", NULL);
	visit_own_names(list_own, &listing);
	pmcd_pfm_visit(list_if_new, &listing);
	pmcd_close(set);
	return 0;
}
