/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_TASK_READER_H
#define PMCD_TASK_READER_H

#include "task/set.h"

void pmcd_reader_add(struct pmcd_set *set);
void pmcd_reader_remove(struct pmcd_set *set);

#endif
