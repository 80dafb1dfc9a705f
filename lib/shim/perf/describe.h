/* SPDX-License-Identifier: MIT */
#ifndef PMCD_PERF_DESCRIBE_H
#define PMCD_PERF_DESCRIBE_H

#include <uapi/pmcdirect.h>

int pmcd_perf_describe(struct pmcd_info *info, int absence);

#endif
