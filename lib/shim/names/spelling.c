// SPDX-License-Identifier: MIT
/* Writes a table's formula in the names of one core's events. */
#include <ctype.h>

#include "lib/shim/names/names.h"

struct speller {
	const struct pmcd_core *core;
	bool keeps_to_core;
	char *end;
	size_t room;
};

static bool put(struct speller *speller, const char *text, size_t length)
{
	if (length >= speller->room)
		return false;
	memcpy(speller->end, text, length);
	speller->end += length;
	speller->room -= length;
	*speller->end = 0;
	return true;
}

/* A generic name that the table has no events for is left to Linux. */
static bool put_event(struct speller *speller, struct pmcd_span word)
{
	struct pmcd_span bare = { word.text, strcspn(word.text, ":") };
	char name[128], kept[sizeof(name) + sizeof(speller->core->pmu) + 2];
	enum pmcd_answer answer;
	struct pmcd_name parsed;
	struct pmcd_sum sum;

	bare = bare.length < word.length ? bare : word;
	answer = pmcd_look_up(speller->core, bare, &sum);
	if (answer != NAME_FOUND &&
	    (answer != NAME_ABSENT || speller->core->table->codes ||
	     pmcd_name_parse_word(bare, &parsed) || parsed.event.type == PMCD_TYPE_RAW))
		return false;
	/* The wall clock belongs to no kind of core. */
	if (!speller->keeps_to_core || pmcd_span_is(word, "time"))
		return put(speller, word.text, word.length);
	snprintf(name, sizeof(name), "%.*s", (int)word.length, word.text);
	return pmcd_keep_to_core(name, speller->core, kept, sizeof(kept)) && put(speller, "{", 1) &&
	       put(speller, kept, strlen(kept)) && put(speller, "}", 1);
}

static bool spell(struct speller *speller, const char *formula);

static bool put_role(struct speller *speller, struct pmcd_span role)
{
	const char *terms = pmcd_terms_of(speller->core, role);
	bool is_sum = terms && strchr(terms, ' ');

	return terms && put(speller, "(", is_sum) && spell(speller, terms) &&
	       put(speller, ")", is_sum);
}

static bool spell(struct speller *speller, const char *formula)
{
	bool is_spelt = true;

	while (is_spelt && *formula) {
		struct pmcd_span word = { formula, strcspn(formula, " (),") ?: 1 };

		formula += word.length;
		if (*word.text == '$')
			is_spelt = put_role(speller, word);
		else if (isalpha((unsigned char)*word.text) && *formula != '(')
			is_spelt = put_event(speller, word);
		else
			is_spelt = put(speller, word.text, word.length);
	}
	return is_spelt;
}

/*
 * Fills the roles in, and with @keeps_to_core names the core's PMU in each event. Returns false if
 * the core lacks one of the events.
 */
bool pmcd_spell_out(const struct pmcd_core *core, const char *formula, bool keeps_to_core,
		    char *text, size_t size)
{
	return spell(&(struct speller){ core, keeps_to_core, text, size }, formula);
}
