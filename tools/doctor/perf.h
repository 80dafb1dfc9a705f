/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_DOCTOR_PERF_H
#define PMCD_TOOLS_DOCTOR_PERF_H

#include <pmcdirect.h>
#include <stdbool.h>

#define BACKEND	"PMCDIRECT_BACKEND"

bool backend_is(const char *way);
bool check_perf(const struct pmcd_info *info);

#endif
