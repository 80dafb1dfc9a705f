// SPDX-License-Identifier: MIT
/* The inline reads as functions of the same names, for other languages. */
#define pmcd_start	inline_start
#define pmcd_stop	inline_stop
#define pmcd_read	inline_read
#include <pmcdirect.h>
#undef pmcd_start
#undef pmcd_stop
#undef pmcd_read

#include "twins.h"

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
