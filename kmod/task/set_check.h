/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_TASK_SET_CHECK_H
#define PMCD_TASK_SET_CHECK_H

#include "task/set.h"

int pmcd_set_validate(struct pmcd_set *set, struct pmcd_refusal *why);
int pmcd_set_check(struct pmcd_set *set, struct pmcd_refusal *why);

#endif
