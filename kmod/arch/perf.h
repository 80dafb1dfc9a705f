/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_PERF_H
#define PMCD_PERF_H

#include <linux/perf_event.h>

#include "backend.h"

struct perf_event_attr pmcd_perf_attr(const struct pmcd_event *event);
struct perf_event *pmcd_perf_create(int cpu, struct perf_event_attr *attr,
				    perf_overflow_handler_t handler, void *context);
struct perf_event *pmcd_perf_probe(int cpu);
struct pmu *pmcd_perf_find_pmu(int cpu);
struct perf_event *pmcd_perf_create_for(const struct pmcd_counter *counter,
					struct perf_event_attr *attr);
struct perf_event *pmcd_perf_start_for(const struct pmcd_counter *counter,
				       struct perf_event_attr *attr, u64 unwanted);
struct pmcd_counter *pmcd_perf_counter(const struct perf_event *event);
int pmcd_perf_refuse(int err, struct pmcd_refusal *why);

#endif
