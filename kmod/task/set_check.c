// SPDX-License-Identifier: GPL-2.0
/* Finds out whether a set's CPUs have its events, without taking a counter. */

#include "base/refusal.h"
#include "core/counters.h"
#include "core/lock.h"
#include "core/validate.h"
#include "task/hook.h"
#include "task/set.h"
#include "task/set_check.h"

static int validate(struct pmcd_set *set, struct pmcd_refusal *why)
{
	return pmcd_validate_events(set->events, set->nr_events, set->cpus, why);
}

static int check_scope(const struct pmcd_set *set, struct pmcd_refusal *why)
{
	if (set->scope == PMCD_SCOPE_CPUS)
		return 0;
	if ((set->scope == PMCD_SCOPE_PROCESS || set->attached_to) &&
	    !pmcd_hook_follows_processes())
		return pmcd_refuse(why, PMCD_REASON_NO_TRACEPOINTS);
	if (pmcd_hook.kind == PMCD_HOOK_NONE)
		return pmcd_refuse(why, PMCD_REASON_NO_HOOK);
	return pmcd_hook_follows_threads() ? 0 : pmcd_refuse(why, PMCD_REASON_ASSUMPTION);
}

int pmcd_set_validate(struct pmcd_set *set, struct pmcd_refusal *why)
{
	int err = check_scope(set, why) ?: pmcd_prepare_cpus(why) ?: validate(set, why);

	if (why->reason != PMCD_REASON_EVENT_AMBIGUOUS || cpumask_empty(set->extra_cpus))
		return err;
	/* The other kind of core may be only among the extra CPUs, so try without those. */
	cpumask_andnot(set->cpus, set->cpus, set->extra_cpus);
	cpumask_clear(set->extra_cpus);
	*why = PMCD_NO_REFUSAL;
	return validate(set, why);
}

static int map_all(struct pmcd_set *set, struct pmcd_refusal *why)
{
	unsigned int i;
	int cpu, err;

	for_each_cpu_and(cpu, set->cpus, cpu_online_mask) {
		if (cpumask_test_cpu(cpu, set->extra_cpus))
			continue;
		for (i = 0; i < set->nr_events; i++) {
			err = pmcd_counter_check(cpu, &set->events[i], why);
			if (err) {
				why->cpu = cpu;
				why->event = i;
				return err;
			}
		}
	}
	return 0;
}

/* Carries out a request that has PMCD_CHECK_ONLY. */
int pmcd_set_check(struct pmcd_set *set, struct pmcd_refusal *why)
{
	int err;

	pmcd_lock();
	err = pmcd_set_validate(set, why) ?: map_all(set, why);
	pmcd_unlock();
	return err;
}
