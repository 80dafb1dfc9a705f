// SPDX-License-Identifier: MIT
/* Turns a list of names into the events of a set. */
#include "common/event_list.h"
#include "lib/shim/names/names.h"

static int fail_too_long(void)
{
	return pmcd_fail(E2BIG, "the list of events is longer than %d bytes: shorten it",
			 MAX_EVENT_TEXT);
}

static int add_sum(struct pmcd_event_list *list, const char *text, const struct pmcd_sum *sum)
{
	struct pmcd_events *all = &list->all;

	if (all->count + sum->count > PMCD_MAX_EVENTS)
		return pmcd_fail(E2BIG, "a set has at most %d events, with those that '%.80s' and "
				 "other sums are made of: split the list", PMCD_MAX_EVENTS, text);
	list->has_sums |= !pmcd_is_one_event(sum);
	for (unsigned int i = 0; i < sum->count; i++, all->count++) {
		struct pmcd_event *event = &all->events[all->count];

		*event = sum->addends[i].event;
		if (sum->is_vouched && event->type == PMCD_TYPE_RAW &&
		    !(event->flags & PMCD_EVENT_FORCE)) {
			event->flags |= PMCD_EVENT_FORCE;
			list->vouched |= 1U << all->count;
		}
		all->names[all->count] = text;
		list->weights[all->count] = sum->addends[i].weight;
	}
	return 0;
}

/* Takes the name at *@next, and moves that on to where the text of @list has room. */
static int add_name(struct pmcd_event_list *list, char **next, bool only_names)
{
	const char *text = *next, *label = text;
	struct pmcd_name name;
	struct pmcd_sum sum;
	int err = pmcd_parse_name(text, 0, &name, &sum);

	if (only_names)
		err = err == -EOPNOTSUPP ? 0 : err;
	else
		err = err ?: add_sum(list, text, &sum);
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

	list->names[list->count] = text;
	list->labels[list->count++] = label;
	list->first[list->count] = list->all.count;
	return 0;
}

/* With @only_names the list gets no events, and so the CPU need not have them. */
static int parse_list(const char *text, struct pmcd_event_list *list, bool only_names)
{
	struct pmcd_name_list names = { text };
	char *next = list->text;
	int err = 0;

	if (!text || !text[strspn(text, BLANKS)])
		return pmcd_fail(EINVAL, "no events given: name some, such as "
				 "\"cycles,instructions\"");
	if (strlen(text) > MAX_EVENT_TEXT)
		return fail_too_long();

	list->all.count = 0;
	list->first[0] = 0;
	list->vouched = 0;
	list->has_sums = false;
	for (list->count = 0; !err;) {
		size_t room = list->text + sizeof(list->text) - next;
		enum pmcd_list_step step = pmcd_name_list_next(&names, next, room);

		if (step == PMCD_LIST_END)
			break;
		if (step == PMCD_LIST_TOO_LONG)
			return fail_too_long();
		/* Skipping it would shift the counts that follow. */
		if (!*next)
			return pmcd_fail(EINVAL, "event %u in '%.80s' is empty: remove the extra "
					 "comma", list->count + 1, text);
		if (list->count == PMCD_MAX_EVENTS)
			return pmcd_fail(E2BIG, "a set has at most %d events: split the list",
					 PMCD_MAX_EVENTS);
		err = add_name(list, &next, only_names);
	}
	return err;
}

int pmcd_parse_events(const char *text, struct pmcd_event_list *list)
{
	return parse_list(text, list, false);
}

int pmcd_split_events(const char *text,
		      void (*visit)(const char *name, const char *label, void *context),
		      void *context)
{
	struct pmcd_event_list list;
	int err = parse_list(text, &list, true);

	for (unsigned int i = 0; !err && i < list.count; i++)
		visit(list.names[i], list.labels[i], context);
	return err;
}
