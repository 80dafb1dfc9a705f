/* SPDX-License-Identifier: MIT */
#ifndef PMCD_REGIONS_REPORT_H
#define PMCD_REGIONS_REPORT_H

#include "lib/regions/thread.h"

void pmcd_region_write_report(const struct pmcd_region_thread *threads,
			      struct pmcd_report *further_threads, unsigned int properties);

#endif
