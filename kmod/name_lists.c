// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Splits a list of events into names. The library compiles this too. */
#include "names.h"

#define BLANKS		" \t\r\n"

struct pmcd_span pmcd_name_trim(const char *text, size_t length)
{
	while (length && strchr(BLANKS, text[length - 1]))
		length--;
	while (length && strchr(BLANKS, *text)) {
		text++;
		length--;
	}
	return (struct pmcd_span){ text, length };
}

/* What follows the closing brace of the group that @text is in, if it is modifiers. */
static struct pmcd_span find_group_modifiers(const char *text)
{
	const char *after = strchr(text, '}');

	if (after)
		after += strspn(after, BLANKS "}");
	if (!after || *after != ':')
		return (struct pmcd_span){ };
	return pmcd_name_trim(after, strcspn(after, ","));
}

/* A comma between slashes is part of a name. */
static const char *find_end(const char *text)
{
	bool inside = false;

	for (; *text && (inside || *text != ','); text++)
		inside ^= *text == '/';
	return text;
}

static bool append(char *name, size_t size, struct pmcd_span span)
{
	size_t used = strlen(name);

	if (used + span.length >= size)
		return false;
	memcpy(name + used, span.text, span.length);
	name[used + span.length] = 0;
	return true;
}

/* As for perf, a group's modifiers add to those that an event has. */
static bool append_modifiers(char *name, size_t size, struct pmcd_span modifiers)
{
	const char *last = name + strlen(name);

	while (last > name && !strchr(":/", last[-1]))
		last--;
	if (last > name && pmcd_name_modifiers(last) && modifiers.length > 1) {
		modifiers.text++;
		modifiers.length--;
	}
	return append(name, size, modifiers);
}

/*
 * Copies the next name of @list to @name, and returns whether it fits. The braces of
 * perf's groups go, since a set is one group, and their modifiers go to each name.
 */
bool pmcd_name_next(struct pmcd_name_list *list, char *name, size_t size)
{
	const char *start = list->rest + strspn(list->rest, BLANKS "{"), *end = find_end(start);
	struct pmcd_span modifiers;

	if (memchr(list->rest, '{', start - list->rest))
		list->group = find_group_modifiers(start);
	modifiers = list->group;
	list->rest = *end ? end + 1 : NULL;
	if (modifiers.length && modifiers.text < end) {
		/* Unless a stray slash has hidden a comma, they are the end of this name. */
		modifiers = pmcd_name_trim(modifiers.text, end - modifiers.text);
		end = modifiers.text;
		list->group.length = 0;
	}
	while (end > start && strchr(BLANKS "}", end[-1]))
		end--;

	if (!size)
		return false;
	*name = 0;
	return append(name, size, (struct pmcd_span){ start, end - start }) &&
	       (!*name || !modifiers.length || append_modifiers(name, size, modifiers));
}
