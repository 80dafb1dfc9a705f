/* SPDX-License-Identifier: GPL-2.0 */
/* A request that fails says why, in a struct pmcd_refusal. */
#ifndef PMCD_BASE_REFUSAL_H
#define PMCD_BASE_REFUSAL_H

#include <uapi/pmcdirect.h>

#define PMCD_NO_REFUSAL	((struct pmcd_refusal){ .event = -1, .cpu = -1 })

int pmcd_refuse(struct pmcd_refusal *why, enum pmcd_reason reason);

#endif
