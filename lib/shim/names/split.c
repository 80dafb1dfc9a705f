// SPDX-License-Identifier: MIT
/* Gives a program the names in a list of events, as a set would have them. */
#include <pmcdirect.h>

#include "lib/shim/names/events.h"

int pmcd_split_events(const char *text,
		      void (*visit)(const char *name, const char *label, void *context),
		      void *context)
{
	struct pmcd_events events;
	int err = pmcd_parse_events(text, &events);

	for (unsigned int i = 0; !err && i < events.count; i++)
		visit(events.names[i], events.labels[i], context);
	return err;
}
