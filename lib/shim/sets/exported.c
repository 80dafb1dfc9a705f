// SPDX-License-Identifier: MIT
/* The inline reads as functions of the same names, for other languages. */
#define pmcd_start	inline_start
#define pmcd_stop	inline_stop
#define pmcd_read	inline_read
#define pmcd_enter	inline_enter
#define pmcd_leave	inline_leave
#include <pmcdirect.h>
#undef pmcd_start
#undef pmcd_stop
#undef pmcd_read
#undef pmcd_enter
#undef pmcd_leave

#include "lib/shim/sets/exported.h"

void pmcd_start(const struct pmcd *set, struct pmcd_snapshot *snapshot)
{
	inline_start(set, snapshot);
}

void pmcd_stop(const struct pmcd *set, struct pmcd_snapshot *snapshot)
{
	inline_stop(set, snapshot);
}

int pmcd_read(const struct pmcd *set, uint64_t *counts)
{
	return inline_read(set, counts);
}

int pmcd_enter(const struct pmcd *set, struct pmcd_window *window)
{
	return inline_enter(set, window);
}

unsigned int pmcd_leave(const struct pmcd *set, const struct pmcd_window *window, uint64_t *count)
{
	return inline_leave(set, window, count);
}
