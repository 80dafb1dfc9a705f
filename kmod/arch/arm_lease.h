/* SPDX-License-Identifier: GPL-2.0 */
/* Between the Arm backend, which knows the registers, and its lease from perf. */
#ifndef PMCD_ARM_LEASE_H
#define PMCD_ARM_LEASE_H

#include "backend.h"

/* What perf's driver may destroy, believing that it is alone. */
struct pmcd_arm_saved {
	unsigned int access;
	unsigned long started;
	unsigned long overflowed;
	u64 counts[32];
};

/* From the backend. They nest, since perf's interrupt may be an NMI. */
void pmcd_arm_save(struct pmcd_arm_saved *saved);
void pmcd_arm_restore(const struct pmcd_arm_saved *saved);

/* These may sleep. */
struct arm_pmu *pmcd_lease_find_pmu(int cpu);
int pmcd_lease_encode(int cpu, const struct pmcd_event *event, u64 *code);
int pmcd_lease_hook(struct arm_pmu *pmu);
void pmcd_lease_unhook(void);
int pmcd_lease_evict(int cpu);
void pmcd_lease_exit(void);

/* These are about this CPU, and need interrupts off. */
void pmcd_lease_hide(unsigned long slots);
unsigned long pmcd_lease_perf_slots(struct arm_pmu *pmu);
unsigned long pmcd_lease_pinned_slots(struct arm_pmu *pmu);

#endif
