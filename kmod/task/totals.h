/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_TASK_TOTALS_H
#define PMCD_TASK_TOTALS_H

#include "task/set.h"

void pmcd_totals_find_last_gaps(struct pmcd_set *set);
void pmcd_totals_read(struct pmcd_set *set, struct pmcd_totals *totals);

#endif
