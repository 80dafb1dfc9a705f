/* SPDX-License-Identifier: MIT */
/* What another language declares, in place of including <pmcdirect.h>. */
#ifndef PMCD_TWINS_H
#define PMCD_TWINS_H

#include <stdint.h>

struct pmcd;
struct pmcd_snapshot;

void pmcd_start(const struct pmcd *set, struct pmcd_snapshot *snapshot);
void pmcd_stop(const struct pmcd *set, struct pmcd_snapshot *snapshot);
int pmcd_read(const struct pmcd *set, uint64_t *counts);

#endif
