/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_ARM_UPDATE_H
#define PMCD_ARM_UPDATE_H

#include "base/counter.h"

void pmcd_arm_update(struct pmcd_counter *counter);
bool pmcd_arm_is_stopped(const struct pmcd_counter *counter);
bool pmcd_arm_overflowed(const struct pmcd_counter *counter);
bool pmcd_arm_set_open_access(u32 flags);

#endif
