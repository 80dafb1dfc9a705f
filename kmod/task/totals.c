// SPDX-License-Identifier: GPL-2.0
/* A set's totals and gaps, gathered from its CPU contexts. */

#include "task/context.h"
#include "task/context_read.h"
#include "task/hook.h"
#include "task/reader.h"
#include "task/set.h"
#include "task/target.h"
#include "task/totals.h"

static void add_context(struct pmcd_set *set, int cpu, u64 *counts)
{
	struct pmcd_cpu_context *context = per_cpu_ptr(set->contexts, cpu);

	if (READ_ONCE(set->counting))
		pmcd_context_sync(context);
	pmcd_context_read(context, counts);
}

static void add_all_contexts(struct pmcd_set *set, u64 *counts)
{
	int cpu;

	for_each_possible_cpu(cpu)
		add_context(set, cpu, counts);
}

/* A child that is not followed may run at any time, so no later sample is good. */
static void note_lost_children(struct pmcd_set *set)
{
	if (READ_ONCE(set->counting) &&
	    atomic_read(&set->target->lost_children) != set->lost_children)
		pmcd_set_gap(set, PMCD_GAP_CHILD);
}

/* This comes just before the set stops counting. Afterwards, a run of its tasks is no gap. */
void pmcd_totals_find_last_gaps(struct pmcd_set *set)
{
	u64 unwanted[PMCD_MAX_EVENTS] = { };

	add_all_contexts(set, unwanted);
	note_lost_children(set);
}

static bool has_ended(const struct pmcd_set *set)
{
	/* pthread_join() can return before the exit tracepoint has fired. */
	return !READ_ONCE(set->counting) || list_empty(&set->target->bindings) ||
	       (set->scope != PMCD_SCOPE_PROCESS &&
		READ_ONCE((set->attached_to ?: set->opener)->flags) & PF_EXITING);
}

static bool follows_caller(const struct pmcd_set *set)
{
	const struct pmcd_target_cpu *target_cpu = this_cpu_ptr(set->target->cpus);

	if (!READ_ONCE(set->counting))
		return false;
	if (!pmcd_hook_follows_threads())
		return current == set->opener && current->mm == set->mm;
	return target_cpu->running && !target_cpu->denied;
}

void pmcd_totals_read(struct pmcd_set *set, struct pmcd_totals *totals)
{
	int cpu;

	totals->state = has_ended(set) ? PMCD_STATE_ENDED : 0;
	if (!READ_ONCE(set->counting))
		totals->state |= PMCD_STATE_STOPPED;
	memset(totals->counts, 0, sizeof(totals->counts));
	if (totals->cpu == PMCD_ALL_CPUS)
		add_all_contexts(set, totals->counts);

	/* The marks must belong to the CPU that PMCD_THIS_CPU stood for. */
	preempt_disable();
	if (totals->cpu != PMCD_ALL_CPUS) {
		cpu = totals->cpu == PMCD_THIS_CPU ? smp_processor_id() : totals->cpu;
		add_context(set, cpu, totals->counts);
		if (!cpumask_test_cpu(cpu, set->cpus))
			totals->state |= PMCD_STATE_OUTSIDE;
		if (!READ_ONCE(per_cpu_ptr(set->contexts, cpu)->attached))
			totals->state |= PMCD_STATE_UNCOUNTED;
	}
	note_lost_children(set);
	if (atomic_read(&set->target->privileged_execs) != set->privileged_execs)
		totals->state |= PMCD_STATE_CUT_SHORT;
	if (!set->attached_to && !follows_caller(set))
		totals->state |= PMCD_STATE_FOREIGN;
	pmcd_set_marks(set, current, &totals->marks);
	preempt_enable();

	pmcd_reader_add(set);
}
