/* SPDX-License-Identifier: MIT */
#ifndef PMCD_PERF_READ_H
#define PMCD_PERF_READ_H

#include "lib/shim/perf/part.h"

void pmcd_note_opener(struct pmcd_part *part);
bool pmcd_part_is_ours(const struct pmcd_part *part);
int pmcd_read_other_kinds(struct pmcd_part *part, int cpu, const struct pmcd_group *left_out,
			  struct pmcd_totals *totals);

/* Like PMCD_IOC_READ, but for the marks of switches and migrations. */
static inline int pmcd_read_part(struct pmcd_part *part, int cpu, struct pmcd_totals *totals)
{
	return pmcd_read_other_kinds(part, cpu, NULL, totals);
}

#endif
