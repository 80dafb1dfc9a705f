/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_DOCTOR_TRIAL_H
#define PMCD_TOOLS_DOCTOR_TRIAL_H

void count_everywhere(void);

#endif
