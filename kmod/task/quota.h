/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_TASK_QUOTA_H
#define PMCD_TASK_QUOTA_H

#include "task/set.h"

int pmcd_quota_join(struct pmcd_set *set, struct pmcd_refusal *why);
void pmcd_quota_leave(struct pmcd_set *set);
unsigned int pmcd_quota_general(int cpu);
int pmcd_quota_check(struct pmcd_set *set, int cpu, unsigned int general, struct pmcd_refusal *why);

#endif
