/* SPDX-License-Identifier: GPL-2.0 */
/* Between the Arm backend, which knows the registers, and its lease from perf. */
#ifndef PMCD_ARM_LEASE_H
#define PMCD_ARM_LEASE_H

#include "backend.h"

/* What perf's driver may destroy, believing that it is alone. */
struct pmcd_arm_saved {
	unsigned int access;
	unsigned long slots;
	unsigned long started;
	u64 counts[32];
};

/* From the backend. They nest, since perf's interrupt may be an NMI. */
void pmcd_arm_save(struct pmcd_arm_saved *saved);
void pmcd_arm_restore(const struct pmcd_arm_saved *saved);

/* From the backend too: moves a set's counter off the cycle counter, if it can. */
void pmcd_arm_vacate_cycle_slot(void);

struct arm_pmu;

#ifdef CONFIG_ARM_PMU
/* These may sleep. */
struct arm_pmu *pmcd_lease_find_pmu(int cpu);
const struct pmu *pmcd_lease_pmu(const struct arm_pmu *pmu);
unsigned long pmcd_lease_usable_slots(const struct arm_pmu *pmu);
int pmcd_lease_encode(int cpu, const struct pmcd_event *event, u64 *code);
int pmcd_lease_hook(struct arm_pmu *pmu);
void pmcd_lease_unhook(void);
int pmcd_lease_evict(int cpu);
void pmcd_lease_exit(void);

/* These are about this CPU, and need interrupts off. @pmu is NULL without a driver. */
void pmcd_lease_hide(struct arm_pmu *pmu, unsigned long slots, bool all);
unsigned long pmcd_lease_perf_slots(struct arm_pmu *pmu);
unsigned long pmcd_lease_pinned_slots(struct arm_pmu *pmu);
bool pmcd_lease_perf_needs_cycle_slot(struct arm_pmu *pmu);
#else
static inline struct arm_pmu *pmcd_lease_find_pmu(int cpu) { return ERR_PTR(-ENOENT); }
static inline const struct pmu *pmcd_lease_pmu(const struct arm_pmu *pmu) { return NULL; }
static inline unsigned long pmcd_lease_usable_slots(const struct arm_pmu *pmu) { return 0; }
static inline int pmcd_lease_encode(int cpu, const struct pmcd_event *event, u64 *code)
{
	return -ENOENT;
}

static inline int pmcd_lease_hook(struct arm_pmu *pmu) { return 0; }
static inline void pmcd_lease_unhook(void) { }
static inline int pmcd_lease_evict(int cpu) { return 0; }
static inline void pmcd_lease_exit(void) { }
static inline void pmcd_lease_hide(struct arm_pmu *pmu, unsigned long slots, bool all) { }
static inline unsigned long pmcd_lease_perf_slots(struct arm_pmu *pmu) { return 0; }
static inline unsigned long pmcd_lease_pinned_slots(struct arm_pmu *pmu) { return 0; }
static inline bool pmcd_lease_perf_needs_cycle_slot(struct arm_pmu *pmu) { return false; }
#endif

#endif
