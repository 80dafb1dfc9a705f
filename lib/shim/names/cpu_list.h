/* SPDX-License-Identifier: MIT */
#ifndef PMCD_NAMES_CPU_LIST_H
#define PMCD_NAMES_CPU_LIST_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/util.h"

#define NO_SUCH_CPU \
	"CPU %d is offline or does not exist: choose from /sys/devices/system/cpu/online"

int pmcd_parse_cpus(const char *text, uint8_t mask[MAX_CPUS / 8]);
int pmcd_online_cpus(uint8_t mask[MAX_CPUS / 8]);
int pmcd_next_cpu(const uint8_t *mask, int cpu);

#define for_each_cpu(cpu, mask) \
	for (int cpu = pmcd_next_cpu(mask, 0); cpu < MAX_CPUS; cpu = pmcd_next_cpu(mask, cpu + 1))

static inline bool pmcd_has_cpu(const uint8_t *mask, unsigned int cpu)
{
	return cpu < MAX_CPUS && mask[cpu / 8] >> cpu % 8 & 1;
}

#endif
