/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_TASK_SET_LIFE_H
#define PMCD_TASK_SET_LIFE_H

#include "task/set.h"

int pmcd_set_start(struct pmcd_set *set, struct pmcd_refusal *why);
void pmcd_set_stop(struct pmcd_set *set);
int pmcd_set_end(struct pmcd_set *own, u64 id);
int pmcd_set_share_access(struct pmcd_set *own, u64 id);

#endif
