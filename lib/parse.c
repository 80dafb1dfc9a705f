// SPDX-License-Identifier: MIT
/* Lists of events and of CPUs, as people type them. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

static int fail_too_long(void)
{
	return pmcd_fail(E2BIG, "the list of events is longer than %d bytes: shorten it",
			 MAX_EVENT_TEXT);
}

/* Takes the name at *@next, and moves that on to where the text of @events has room. */
static int add_event(struct pmcd_events *events, char **next)
{
	const char *text = *next, *label = text;
	struct pmcd_name name;
	int err = pmcd_parse_name(text, &name);

	if (err)
		return err;
	*next += strlen(text) + 1;
	if (name.label.length) {
		if (name.label.length >= (size_t)(events->text + sizeof(events->text) - *next))
			return fail_too_long();
		label = memcpy(*next, name.label.text, name.label.length);
		*next += name.label.length;
		*(*next)++ = 0;
	}

	events->events[events->count] = name.event;
	events->names[events->count] = text;
	events->labels[events->count++] = label;
	return 0;
}

int pmcd_parse_events(const char *text, struct pmcd_events *events)
{
	struct pmcd_name_list list = { text };
	char *next = events->text;
	int err = 0;

	if (!text || !text[strspn(text, BLANKS)])
		return pmcd_fail(EINVAL, "no events given: name some, such as "
				 "\"cycles,instructions\"");
	if (strlen(text) > MAX_EVENT_TEXT)
		return fail_too_long();

	for (events->count = 0; list.rest && !err;) {
		if (!pmcd_name_next(&list, next, events->text + sizeof(events->text) - next))
			return fail_too_long();
		if (!*next && !list.rest && events->count)
			break;
		/* Skipping it would shift the counts that follow. */
		if (!*next)
			return pmcd_fail(EINVAL, "event %u in '%.80s' is empty: remove the extra "
					 "comma",
					 events->count + 1, text);
		if (events->count == PMCD_MAX_EVENTS)
			return pmcd_fail(E2BIG, "a set has at most %d events: split the list",
					 PMCD_MAX_EVENTS);
		err = add_event(events, &next);
	}
	return err;
}

/* Leaves *@text at the next thing after the number. */
static bool parse_number(const char **text, unsigned long *number)
{
	char *end;

	*text += strspn(*text, BLANKS);
	if (!isdigit((unsigned char)**text))
		return false;
	*number = strtoul(*text, &end, 10);
	*text = end + strspn(end, BLANKS);
	return *number < MAX_CPUS;
}

static bool skip(const char **text, char wanted)
{
	if (**text != wanted)
		return false;
	++*text;
	return true;
}

static bool parse_range(const char **text, uint8_t *mask)
{
	unsigned long cpu, last, stride = 1;

	if (!parse_number(text, &cpu))
		return false;
	last = cpu;
	if (skip(text, '-')) {
		if (!parse_number(text, &last) || last < cpu)
			return false;
		if (skip(text, ':') && (!parse_number(text, &stride) || !stride))
			return false;
	}
	for (; cpu <= last; cpu += stride)
		mask[cpu / 8] |= 1 << cpu % 8;
	return true;
}

int pmcd_parse_cpus(const char *text, uint8_t mask[MAX_CPUS / 8])
{
	const char *rest = text;

	memset(mask, 0, MAX_CPUS / 8);
	while (parse_range(&rest, mask)) {
		if (!*rest)
			return 0;
		if (!skip(&rest, ','))
			break;
	}
	return pmcd_fail(EINVAL, "'%.80s' is not a list of CPUs: write numbers below %d and "
			 "ranges, such as \"0,2-3\", or \"all\"",
			 text, MAX_CPUS);
}
