/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_TASK_EVENT_COUNT_H
#define PMCD_TASK_EVENT_COUNT_H

#include "base/counter.h"
#include "task/target.h"

struct pmcd_event_count *pmcd_event_count_get(struct pmcd_target_cpu *target_cpu,
					      struct pmcd_counter *counter);
void pmcd_event_count_put(struct pmcd_target_cpu *target_cpu, struct pmcd_event_count *count);

#endif
