/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_TASK_CONTEXT_READ_H
#define PMCD_TASK_CONTEXT_READ_H

#include "task/set.h"

u64 pmcd_context_used_mask(const struct pmcd_cpu_context *context);
void pmcd_context_find_gaps(struct pmcd_cpu_context *context);
void pmcd_context_read(struct pmcd_cpu_context *context, u64 *counts);

#endif
