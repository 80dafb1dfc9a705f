/* SPDX-License-Identifier: MIT */
/* The library's own part of a set. */
#ifndef PMCD_DEVICE_HANDLE_H
#define PMCD_DEVICE_HANDLE_H

#include <pmcdirect.h>

#include "lib/shim/names/events.h"

/**
 * struct pmcd_handle - lies just before a set's page, whose address is the set's
 * @fd: its descriptor, unless the program has closed that
 * @scope: as opened
 * @properties: as at the open
 * @id: its &pmcd_marks.set, which a forked child cannot see in the page
 * @opener: the token of the thread that opened it
 * @events: as opened
 * @windows_prepared: whether pmcd_leave() is safe in any thread. Inline code reads this.
 */
struct pmcd_handle {
	int fd;
	enum pmcd_scope scope;
	unsigned int properties;
	uint64_t id;
	unsigned long opener;
	struct pmcd_events events;
	uint64_t windows_prepared;
};

static inline const struct pmcd_handle *handle_of(const struct pmcd *set)
{
	return (const struct pmcd_handle *)set - 1;
}

#endif
