// SPDX-License-Identifier: MIT
/* Lists the events that work on this machine. */
#include <errno.h>
#include <pmcdirect.h>
#include <stdio.h>

#include "common/event_name.h"
#include "common/event_tables.h"
#include "lib/shim/names/own_names.h"
#include "lib/shim/names/pfm.h"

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

static void list_own(const char *text, const char *about, void *context)
{
	struct pmcd_name name;
	char another[96];

	if (pmcd_name_parse(text, PMCD_EVENT_USER, &name))
		return;
	snprintf(another, sizeof(another), "Another name for %s", first_name_of(&name.event));
	list_if_it_works(context, text, about ?: another, &name.event);
}

static void list_if_new(const char *text, const char *about, void *context)
{
	const char *complaint;
	struct pmcd_name name;

	if (pmcd_name_parse(text, PMCD_EVENT_USER, &name) == PMCD_NAME_UNKNOWN &&
	    pmcd_pfm_parse(text, false, &name.event, &complaint))
		list_if_it_works(context, text, about ?: "", &name.event);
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
	pmcd_visit_own_names(list_own, &listing);
	pmcd_pfm_visit(list_if_new, &listing);
	pmcd_close(set);
	return 0;
}
