/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_ARM_EVENTS_H
#define PMCD_ARM_EVENTS_H

#include "arch/arm/regs.h"
#include "base/counter.h"

int pmcd_arm_map_event(struct pmcd_counter *counter, const struct arm_core *core, bool has_driver,
		       struct pmcd_refusal *why);

#endif
