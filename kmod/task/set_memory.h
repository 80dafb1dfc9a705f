/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_TASK_SET_MEMORY_H
#define PMCD_TASK_SET_MEMORY_H

#include "task/set.h"

struct pmcd_set *pmcd_set_alloc(unsigned int nr_events);
void pmcd_set_free(struct pmcd_set *set);

#endif
