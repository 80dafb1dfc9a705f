/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_ARM_POWER_H
#define PMCD_ARM_POWER_H

int pmcd_arm_power_init(void);
void pmcd_arm_power_exit(void);

#endif
