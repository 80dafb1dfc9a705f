/* SPDX-License-Identifier: MIT */
#ifndef PMCD_PERF_KINDS_H
#define PMCD_PERF_KINDS_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/util.h"

#define MAX_KINDS	8

/**
 * struct pmcd_kind - one kind of core, which to perf is one PMU
 * @type: the PMU's number, for &perf_event_attr.type
 * @name: its folder in PMU_FOLDERS
 * @cpus: a bit for each CPU of that kind
 */
struct pmcd_kind {
	uint32_t type;
	char name[32];
	uint8_t cpus[MAX_CPUS / 8];
};

unsigned int pmcd_find_kinds(struct pmcd_kind kinds[MAX_KINDS]);
bool pmcd_read_pmu_file(const char *pmu, const char *file, char *text, unsigned int size);
bool pmcd_kind_lists_event(const struct pmcd_kind *kind, uint64_t code);

#endif
