// SPDX-License-Identifier: MIT
/* Turns a list of names into the events of a set. */
#include "common/event_list.h"
#include "lib/shim/names/names.h"

static int fail_too_long(void)
{
	return pmcd_fail(E2BIG, "the list of events is longer than %d bytes: shorten it",
			 MAX_EVENT_TEXT);
}

/* Takes the name at *@next, and moves that on to where the text of @list has room. */
static int add_event(struct pmcd_event_list *list, char **next)
{
	struct pmcd_events *events = &list->all;
	const char *text = *next, *label = text;
	struct pmcd_name name;
	int err = pmcd_parse_name(text, &name);

	if (err)
		return err;
	*next += strlen(text) + 1;
	if (name.label.length) {
		if (name.label.length >= (size_t)(list->text + sizeof(list->text) - *next))
			return fail_too_long();
		label = memcpy(*next, name.label.text, name.label.length);
		*next += name.label.length;
		*(*next)++ = 0;
	}

	events->events[events->count] = name.event;
	events->names[events->count] = text;
	list->labels[events->count++] = label;
	return 0;
}

int pmcd_parse_events(const char *text, struct pmcd_event_list *list)
{
	struct pmcd_events *events = &list->all;
	struct pmcd_name_list names = { text };
	char *next = list->text;
	int err = 0;

	if (!text || !text[strspn(text, BLANKS)])
		return pmcd_fail(EINVAL, "no events given: name some, such as "
				 "\"cycles,instructions\"");
	if (strlen(text) > MAX_EVENT_TEXT)
		return fail_too_long();

	for (events->count = 0; !err;) {
		size_t room = list->text + sizeof(list->text) - next;
		enum pmcd_list_step step = pmcd_name_list_next(&names, next, room);

		if (step == PMCD_LIST_END)
			break;
		if (step == PMCD_LIST_TOO_LONG)
			return fail_too_long();
		/* Skipping it would shift the counts that follow. */
		if (!*next)
			return pmcd_fail(EINVAL, "event %u in '%.80s' is empty: remove the extra "
					 "comma", events->count + 1, text);
		if (events->count == PMCD_MAX_EVENTS)
			return pmcd_fail(E2BIG, "a set has at most %d events: split the list",
					 PMCD_MAX_EVENTS);
		err = add_event(list, &next);
	}
	return err;
}

int pmcd_split_events(const char *text,
		      void (*visit)(const char *name, const char *label, void *context),
		      void *context)
{
	struct pmcd_event_list list;
	int err = pmcd_parse_events(text, &list);

	for (unsigned int i = 0; !err && i < list.all.count; i++)
		visit(list.all.names[i], list.labels[i], context);
	return err;
}
