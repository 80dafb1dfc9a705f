// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps perf off the counters while there are exclusive sets. That cannot be done for some
 * CPUs alone. All of this runs under pmcd_mutex.
 */
#include <asm/nmi.h>

#include "arch/x86/cpuid.h"
#include "arch/x86/direct.h"
#include "arch/x86/exclusive.h"
#include "arch/x86/identify.h"
#include "arch/x86/method.h"
#include "arch/x86/msrs.h"
#include "arch/x86/perf_driver.h"
#include "arch/x86/pinned.h"
#include "arch/x86/user_access.h"
#include "base/assumptions.h"
#include "base/refusal.h"
#include "internals/perf.h"

/* How many exclusive sets keep perf out. */
static unsigned int nr_reservations;
/* The CPUs on which perf has no stale counters left to zero, and those of exclusive sets. */
static struct cpumask flushed_cpus, exclusive_cpus;

/* The reservation is for all CPUs, so it covers what all of them have. */
static struct x86_core locked;

static unsigned int nr_lockable(void)
{
	return hweight64(locked.common & GENERAL_COUNTERS);
}

static void unlock_first(unsigned int count)
{
	while (count--) {
		release_evntsel_nmi(select_msr(&locked, count));
		release_perfctr_nmi(count_msr(&locked, count));
	}
}

/* Fails while perf has any hardware event. From then on, perf's opens fail instead. */
static bool lock_registers(void)
{
	unsigned int number;

	locked = *x86_core(raw_smp_processor_id());
	locked.full_width = false;	/* the kernel knows counters by their old addresses */

	for (number = 0; number < nr_lockable(); number++) {
		if (!reserve_perfctr_nmi(count_msr(&locked, number)))
			goto undo;
		if (!reserve_evntsel_nmi(select_msr(&locked, number))) {
			release_perfctr_nmi(count_msr(&locked, number));
			goto undo;
		}
	}
	return true;

undo:
	unlock_first(number);
	return false;
}

static void unlock_registers(void)
{
	unlock_first(nr_lockable());
}

bool pmcd_x86_is_reserved(void)
{
	return nr_reservations;
}

bool pmcd_x86_is_exclusive(int cpu)
{
	return cpumask_test_cpu(cpu, &exclusive_cpus);
}

int pmcd_x86_claim_cpu(int cpu, struct pmcd_refusal *why)
{
	/* A CPU that was offline at the reservation has not been flushed. */
	if (pmcd_x86_has_driver() && !cpumask_test_cpu(cpu, &flushed_cpus))
		return pmcd_refuse(why, PMCD_REASON_PMU_SHARED);
	cpumask_set_cpu(cpu, &exclusive_cpus);
	return 0;
}

void pmcd_x86_release_cpu(int cpu)
{
	cpumask_clear_cpu(cpu, &exclusive_cpus);
}

static int refuse_reservation(struct pmcd_refusal *why)
{
	struct x86_counter *ours;
	int cpu;

	for_each_online_cpu(cpu) {
		list_for_each_entry(ours, per_cpu_ptr(&pmcd_x86_counters, cpu), node) {
			if (ours->method == &pmcd_x86_pinned) {
				why->cpu = cpu;
				return pmcd_refuse(why, PMCD_REASON_PMU_SHARED);
			}
		}
	}
	return pmcd_refuse(why, PMCD_REASON_PERF_IN_USE);
}

/* Returns -EBUSY if perf cannot open an event, 0 if it can, or another error. */
static int try_perf(void)
{
	struct perf_event *probe = pmcd_perf_probe(raw_smp_processor_id());

	if (!IS_ERR(probe))
		perf_event_release_kernel(probe);
	return PTR_ERR_OR_ZERO(probe);
}

/* There is no way to list perf's events, so this notices only those that are on a counter. */
static int shut_perf_out(struct pmcd_refusal *why)
{
	int cpu, err = 0;

	for_each_online_cpu(cpu)
		err = err ?: PTR_ERR_OR_ZERO(pmcd_x86_find_pmu(cpu));
	pmcd_x86_keep_probe(NULL);
	if (err)
		return err;

	pmcd_x86_perf_shut_out();
	for_each_online_cpu(cpu) {
		if (pmcd_x86_perf_is_counting(cpu))
			return refuse_reservation(why);
	}
	err = try_perf();
	if (!err)
		return pmcd_refuse(why, PMCD_REASON_PERF_UNLOCKABLE);
	return err == -EBUSY ? 0 : err;
}

/* From Intel's version 6 on, perf uses addresses that the kernel's reservation does not cover. */
static int prove_reservation(struct pmcd_refusal *why)
{
	int err = try_perf();

	if (!err)
		return shut_perf_out(why);
	return err == -EBUSY ? 0 : err;
}

void pmcd_x86_unreserve(void)
{
	if (--nr_reservations)
		return;
	cpumask_clear(&flushed_cpus);
	pmcd_x86_perf_let_in();
	unlock_registers();
}

static int flush(const struct cpumask *cpus, struct pmcd_refusal *why)
{
	int cpu;

	if (pmcd_failed_assumptions() & PMCD_ASSUME_RDPMC)
		return pmcd_refuse(why, PMCD_REASON_ASSUMPTION);
	for_each_cpu_and(cpu, cpus, cpu_online_mask) {
		if (!cpumask_test_cpu(cpu, &flushed_cpus) && !pmcd_x86_flush_dirty_counters(cpu)) {
			why->cpu = cpu;
			return pmcd_refuse(why, PMCD_REASON_CPU_BUSY);
		}
		cpumask_set_cpu(cpu, &flushed_cpus);
	}
	return 0;
}

int pmcd_x86_reserve(const struct cpumask *cpus, struct pmcd_refusal *why)
{
	int err;

	pmcd_x86_keep_probe(NULL);
	if (!nr_reservations && !lock_registers())
		return refuse_reservation(why);
	nr_reservations++;
	if (!pmcd_x86_has_driver())
		return 0;

	err = prove_reservation(why) ?: flush(cpus, why);
	if (err)
		pmcd_x86_unreserve();
	return err;
}
