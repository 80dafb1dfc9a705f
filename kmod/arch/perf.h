/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_PERF_H
#define PMCD_PERF_H

#include <linux/perf_event.h>

struct perf_event *pmcd_perf_create(int cpu, struct perf_event_attr *attr,
				    perf_overflow_handler_t handler, void *context);

#endif
