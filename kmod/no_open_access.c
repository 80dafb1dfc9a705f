// SPDX-License-Identifier: GPL-2.0
/* In place of open_access.c and open_parameters.c: it is off, and stays so. */
#include "core.h"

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

void pmcd_open_access_moved(void)
{
}

int __init pmcd_open_parameters_init(void)
{
	return 0;
}

void pmcd_open_parameters_exit(void)
{
}
