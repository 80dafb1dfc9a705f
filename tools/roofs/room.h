/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_ROOFS_ROOM_H
#define PMCD_TOOLS_ROOFS_ROOM_H

#include <sched.h>
#include <stdint.h>

#define MEBIBYTE	(UINT64_C(1) << 20)

uint64_t cache_bytes(const cpu_set_t *cpus, unsigned int nr_threads);
uint64_t free_bytes(void);

#endif
