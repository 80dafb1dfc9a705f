/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_RESULTS_JOBS_H
#define PMCD_TOOLS_RESULTS_JOBS_H

#include "results/reader.h"

void note_process(const struct run *run);
void check_one_job(void);

#endif
