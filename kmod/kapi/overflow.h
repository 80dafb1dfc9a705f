/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_KAPI_OVERFLOW_H
#define PMCD_KAPI_OVERFLOW_H

#include <linux/perf_event.h>

DECLARE_PER_CPU(unsigned int, pmcd_samplers_on_cpu);

void pmcd_on_overflow(struct perf_event *event, struct perf_sample_data *data,
		      struct pt_regs *regs);

#endif
