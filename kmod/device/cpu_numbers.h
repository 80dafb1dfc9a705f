/* SPDX-License-Identifier: GPL-2.0 */
/* Checks the number of a CPU that has come from user space. */
#ifndef PMCD_DEVICE_CPU_NUMBERS_H
#define PMCD_DEVICE_CPU_NUMBERS_H

#include <linux/cpumask.h>

#include "base/refusal.h"

static inline bool is_possible(unsigned int cpu)
{
	return cpu < nr_cpu_ids && cpu_possible(cpu);
}

static inline bool is_online(unsigned int cpu)
{
	return cpu < nr_cpu_ids && cpu_online(cpu);
}

static inline int refuse_offline(struct pmcd_refusal *why, int cpu)
{
	why->cpu = cpu;
	return pmcd_refuse(why, PMCD_REASON_CPU_OFFLINE);
}

#endif
