// SPDX-License-Identifier: MIT
/* Explains an unknown name, and suggests what may have been meant. */
#include <ctype.h>

#include "lib/shim/names/names.h"

#define LONGEST_GUESSED	96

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
	size_t *row = rows[0], *above = rows[1], *two_above = rows[2];
	const char *typed = guess->typed;

	for (j = 0; j <= guess->length; j++)
		row[j] = j;
	for (i = 1; name[i - 1]; i++) {
		size_t *spare = two_above;

		two_above = above;
		above = row;
		row = spare;
		row[0] = i;
		for (j = 1; j <= guess->length; j++) {
			row[j] = least(least(above[j], row[j - 1]) + 1,
				       above[j - 1] + !alike(name[i - 1], typed[j - 1]));
			if (i > 1 && j > 1 && alike(name[i - 1], typed[j - 2]) &&
			    alike(name[i - 2], typed[j - 1]))
				row[j] = least(row[j], two_above[j - 2] + 1);
		}
	}
	return row[guess->length];
}

static void consider(const char *name, const char *about UNUSED, void *context)
{
	struct guess *guess = context;
	size_t distance = distance_to(guess, name);

	if (distance < guess->distance) {
		guess->distance = distance;
		snprintf(guess->nearest, sizeof(guess->nearest), "%s", name);
	}
}

/* Returns whether it is so near that no other advice is needed. */
static bool append_guess(struct pmcd_span word)
{
	struct guess guess = { .typed = word.text, .length = word.length };

	/* Further off than this, it is another word. */
	guess.distance = guess.length / 3 + 2;
	if (guess.length > 1 && guess.length < LONGEST_GUESSED) {
		pmcd_visit_own_names(consider, &guess);
		pmcd_visit_cores_names(consider, &guess);
		pmcd_pfm_visit(consider, &guess);
	}
	if (*guess.nearest)
		pmcd_error_append("did you mean '%s'?", guess.nearest);
	/* A model has many names that differ only after the point. */
	if (*guess.nearest && guess.distance <= 3 && !memchr(word.text, '.', word.length))
		return true;
	pmcd_error_append("%s", *guess.nearest ? " " : "");
	return false;
}

static void append_where_names_are(void)
{
	pmcd_error_append("'pmcdirect list' shows the names, and raw codes such as r11 work too");
	/* Such a table has all of its core's events. */
	if (pmcd_cores()->all->table->codes && pmcd_cores()->all->has_listing)
		return;
	if (pmcd_pfm_load() == PMCD_PFM_MISSING)
		pmcd_error_append(". For the names of this CPU's model, install libpfm4 (on Fedora "
				  "and Arch, libpfm)");
	else if (pmcd_pfm_load() == PMCD_PFM_STATIC)
		pmcd_error_append(". For the names of this CPU's model, install libpfm4 and link "
				  "this program dynamically");
	else if (pmcd_pfm_load() == PMCD_PFM_TOO_OLD)
		pmcd_error_append(". The installed libpfm4 does not know this CPU's model: a newer "
				  "one may");
}

/* @word is the part of @text that names the event. @complaint is libpfm4's, or NULL. */
int pmcd_explain_unknown(const char *text, struct pmcd_span word, const char *complaint)
{
	pmcd_fail(EINVAL, "unknown event '%.80s': ", text);
	if (complaint)
		pmcd_error_append("libpfm4 knows the event, but %s; 'pmcdirect list' shows the "
				  "names that work", complaint);
	else if (pmcd_may_be_tracepoint(text))
		pmcd_error_append("the tracepoints are in %s", pmcd_tracing_folder() ?: "tracefs");
	else if (strpbrk(text, ";" BLANKS))
		pmcd_error_append("if these are several, put a comma between them");
	else if (!strncasecmp(text, "PAPI_", strlen("PAPI_")))
		pmcd_error_append("'pmcdirect list PAPI' shows the presets that work here, and "
				  "'papi_avail -e' names the native events behind the rest");
	else if (!append_guess(word))
		append_where_names_are();
	return -EINVAL;
}
