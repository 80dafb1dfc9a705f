/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_ARM_USER_ACCESS_H
#define PMCD_ARM_USER_ACCESS_H

#include "arch/arm/cpu.h"
#include "arch/arm/regs.h"

void pmcd_arm_set_user_access(unsigned int access);
void pmcd_arm_restore_user_access(void);
void pmcd_arm_before_revoke(void);
void pmcd_arm_after_revoke(void);
void pmcd_arm_after_unseen_revoke(void);

/*
 * 32-bit code reads the selected counter before it can check the selection. If
 * perf or a reset has left one there that is not an event counter, it would trap.
 */
static inline void select_something_safe(void)
{
	if (!(pmcd_arm_common_slots & GENERAL_SLOTS & BIT(read_pmu(PMSELR) % NR_SLOTS)))
		write_pmu(0, PMSELR);
}

#endif
