// SPDX-License-Identifier: GPL-2.0
/* Each CPU's list of the backend's counters. */

#include "arch/x86/method.h"

DEFINE_PER_CPU(struct list_head, pmcd_x86_counters);

void pmcd_x86_counters_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		INIT_LIST_HEAD(per_cpu_ptr(&pmcd_x86_counters, cpu));
}
