/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_CORE_COUNTERS_H
#define PMCD_CORE_COUNTERS_H

#include "base/counter.h"

int pmcd_counter_check(int cpu, const struct pmcd_event *event, struct pmcd_refusal *why);
int pmcd_counters_get(int cpu, const struct pmcd_event *events, unsigned int nr_events,
		      struct pmcd_counter **counters, struct pmcd_refusal *why);
struct pmcd_counter *pmcd_counter_get_open(int cpu, const struct pmcd_event *event,
					   void (*displaced)(void), struct pmcd_refusal *why);
void pmcd_counter_put(struct pmcd_counter *counter);

#endif
