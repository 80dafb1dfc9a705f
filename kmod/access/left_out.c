// SPDX-License-Identifier: GPL-2.0
/* In place of open_access.c and parameters.c: open access is off, and stays so. */
#include <linux/init.h>

#include "access/open_access.h"
#include "access/parameters.h"
#include "base/refusal.h"

int pmcd_open_access_set(struct pmcd_open_access *request)
{
	return request->flags ? pmcd_refuse(&request->refusal, PMCD_REASON_LEFT_OUT) : 0;
}

void pmcd_open_access_get(struct pmcd_open_access *answer)
{
	answer->cycle_slot = PMCD_NO_SLOT;
	answer->instruction_slot = PMCD_NO_SLOT;
}

void pmcd_open_access_forget(int cpu)
{
}

int __init pmcd_open_parameters_init(void)
{
	return 0;
}

void pmcd_open_parameters_exit(void)
{
}
