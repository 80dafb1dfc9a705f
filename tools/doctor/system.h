/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_DOCTOR_SYSTEM_H
#define PMCD_TOOLS_DOCTOR_SYSTEM_H

#include <stdbool.h>

bool check_cpu(void);
void check_rivals(void);
void explain_no_pmu(const char *words);
void explain_no_module(void);

#endif
