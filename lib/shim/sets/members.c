// SPDX-License-Identifier: MIT
/* The events of an open set. */

#include "lib/shim/device/handle.h"

unsigned int pmcd_nr_events(const struct pmcd *set)
{
	return nr_events_of(set);
}

const char *pmcd_event_name(const struct pmcd *set, unsigned int index)
{
	return index < pmcd_nr_events(set) ? handle_of(set)->events.names[index] : NULL;
}

const char *pmcd_event_label(const struct pmcd *set, unsigned int index)
{
	return index < pmcd_nr_events(set) ? handle_of(set)->events.labels[index] : NULL;
}
