/* SPDX-License-Identifier: MIT */
#ifndef PMCD_BASE_CGROUP_H
#define PMCD_BASE_CGROUP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool pmcd_allowed_cpus(char *list, size_t size);
uint64_t pmcd_available_memory(void);

#endif
