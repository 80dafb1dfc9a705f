/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_TASK_CONTEXT_H
#define PMCD_TASK_CONTEXT_H

#include "task/set.h"

void pmcd_context_sync(struct pmcd_cpu_context *context);
int pmcd_context_attach(struct pmcd_set *set, int cpu, struct pmcd_refusal *why);
void pmcd_context_detach(struct pmcd_set *set, int cpu);

#endif
