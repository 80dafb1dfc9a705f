/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_ACCESS_OPEN_ACCESS_H
#define PMCD_ACCESS_OPEN_ACCESS_H

#include <uapi/pmcdirect.h>

void pmcd_open_access_forget(int cpu);
int pmcd_open_access_set(struct pmcd_open_access *request);
u32 pmcd_open_access_flags(void);
void pmcd_open_access_get(struct pmcd_open_access *answer);
void pmcd_open_access_exit(void);

#endif
