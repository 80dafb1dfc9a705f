/* SPDX-License-Identifier: MIT */
#ifndef PMCD_PERF_OPEN_H
#define PMCD_PERF_OPEN_H

#include "lib/shim/perf/part.h"

int pmcd_open_part(struct pmcd_part **part, const struct pmcd_perf_request *request,
		   bool check_only);
void pmcd_close_part(struct pmcd_part *part);

#endif
