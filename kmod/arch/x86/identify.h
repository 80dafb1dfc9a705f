/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_X86_IDENTIFY_H
#define PMCD_X86_IDENTIFY_H

#include <uapi/pmcdirect.h>

bool pmcd_x86_has_driver(void);
int pmcd_x86_identify(int cpu, struct pmcd_refusal *why);

#endif
