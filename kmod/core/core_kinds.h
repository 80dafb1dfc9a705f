/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_CORE_CORE_KINDS_H
#define PMCD_CORE_CORE_KINDS_H

#include <uapi/pmcdirect.h>

struct pmcd_name;

int pmcd_pmu_covers(const struct pmcd_event *event, int cpu, struct pmcd_refusal *why);
int pmcd_pmu_validate(const struct pmcd_event *event, struct pmcd_refusal *why);
int pmcd_pmu_select(struct pmcd_name *name, struct pmcd_refusal *why);

#endif
