/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A list of events, such as "cycles,{instructions,branches}:u". */
#ifndef PMCD_COMMON_EVENT_LIST_H
#define PMCD_COMMON_EVENT_LIST_H

#include "common/span.h"

/**
 * struct pmcd_name_list - names with commas between, as far as they have been read
 * @rest: what is left, or NULL
 * @group: inside braces, the colon and the modifiers that follow those
 * @started: whether a name has been read
 */
struct pmcd_name_list {
	const char *rest;
	struct pmcd_span group;
	bool started;
};

enum pmcd_list_step { PMCD_LIST_NAME, PMCD_LIST_END, PMCD_LIST_TOO_LONG };

enum pmcd_list_step pmcd_name_list_next(struct pmcd_name_list *list, char *name, size_t size);

#endif
