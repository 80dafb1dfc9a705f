/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_DOCTOR_BUILD_TOOLS_H
#define PMCD_TOOLS_DOCTOR_BUILD_TOOLS_H

#include <stdbool.h>

bool kernel_takes_modules(void);
void check_build_tools(void);
void check_dkms(void);

#endif
