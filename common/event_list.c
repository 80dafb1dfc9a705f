// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Splits a list of events into names. */

#include "common/event_list.h"
#include "common/event_name.h"
#include "common/span.h"

/* What follows the closing brace of the group that @text is in, if it is modifiers. */
static struct pmcd_span find_group_modifiers(const char *text)
{
	const char *after = strchr(text, '}');

	if (after)
		after += strspn(after, BLANKS "}");
	if (!after || *after != ':')
		return (struct pmcd_span){ };
	return pmcd_span_trim(after, strcspn(after, ","));
}

/* A comma between slashes is part of a name. The slash before a breakpoint's length is alone. */
static const char *find_end(const char *text)
{
	bool inside = false, is_breakpoint = !strncasecmp(text, "mem:", 4);

	for (; *text && (inside || *text != ','); text++)
		inside ^= *text == '/' && !(is_breakpoint && text[1] >= '0' && text[1] <= '9');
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

/* Returns whether the name fits. */
static bool copy_next(struct pmcd_name_list *list, char *name, size_t size)
{
	const char *start = list->rest + strspn(list->rest, BLANKS "{"), *end = find_end(start);
	struct pmcd_span modifiers;

	if (memchr(list->rest, '{', start - list->rest))
		list->group = find_group_modifiers(start);
	modifiers = list->group;
	list->rest = *end ? end + 1 : NULL;
	if (modifiers.length && modifiers.text < end) {
		/* Unless a stray slash has hidden a comma, they are the end of this name. */
		modifiers = pmcd_span_trim(modifiers.text, end - modifiers.text);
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

/*
 * Copies the next name of @list to @name. The braces of perf's groups are dropped, since a
 * set is one group, and a group's modifiers are added to each of its names. The list may
 * end with a comma. Any other empty name is handed out, for the caller to refuse.
 */
enum pmcd_list_step pmcd_name_list_next(struct pmcd_name_list *list, char *name, size_t size)
{
	if (!list->rest)
		return PMCD_LIST_END;
	if (!copy_next(list, name, size))
		return PMCD_LIST_TOO_LONG;
	if (!*name && !list->rest && list->started)
		return PMCD_LIST_END;
	list->started = true;
	return PMCD_LIST_NAME;
}
