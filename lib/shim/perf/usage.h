/* SPDX-License-Identifier: MIT */
#ifndef PMCD_PERF_USAGE_H
#define PMCD_PERF_USAGE_H

#include <pmcdirect.h>
#include <stdbool.h>

bool pmcd_usage_has(const struct pmcd_event *event);
uint64_t pmcd_usage_of(uint64_t config, enum pmcd_scope scope);

#endif
