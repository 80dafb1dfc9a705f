/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_ARM_SLOTS_H
#define PMCD_ARM_SLOTS_H

#include "base/counter.h"

void pmcd_arm_vacate_cycle_slot(void);
void pmcd_arm_release(struct pmcd_counter *counter);
int pmcd_arm_claim(struct pmcd_counter *counter, struct pmcd_refusal *why);
int pmcd_arm_claim_cpu(int cpu, struct pmcd_refusal *why);
void pmcd_arm_release_cpu(int cpu);

#endif
