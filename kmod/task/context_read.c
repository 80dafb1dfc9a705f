// SPDX-License-Identifier: GPL-2.0
/* Reads what a set has counted on one CPU, and finds the gaps in it. Any CPU may do this. */

#include "core/lock.h"
#include "task/context_read.h"
#include "task/set.h"
#include "task/target.h"

/* Returns a bit for each counter that the context has, as in &pmcd_holder.slots. */
u64 pmcd_context_used_mask(const struct pmcd_cpu_context *context)
{
	u64 used_mask = 0;
	unsigned int i;

	lockdep_assert_held(&pmcd_mutex);

	for (i = 0; context->attached && i < context->set->nr_events; i++)
		used_mask |= READ_ONCE(context->events[i].count->counter->used_mask);
	return used_mask;
}

/* Two CPUs may do this at once. Then a gap counts twice, and is never lost. */
static void note_gap(struct pmcd_set *set, unsigned int *seen, unsigned int now,
		     enum pmcd_gap reason)
{
	/* Pairs with the release below. */
	if (smp_load_acquire(seen) == now)
		return;
	pmcd_set_gap(set, reason);
	/* Whoever sees the new value of *@seen returns early, and so must see the gap too. */
	smp_store_release(seen, now);
}

static enum pmcd_gap why_detached(const struct pmcd_cpu_context *context)
{
	const struct pmcd_set *set = context->set;

	return cpumask_test_cpu(context->cpu, set->cpus) &&
	       !cpumask_test_cpu(context->cpu, set->extra_cpus) ? PMCD_GAP_HOTPLUG : PMCD_GAP_CPU;
}

/* Tells the set what it has missed here. The caller is an RCU reader, or atomic. */
void pmcd_context_find_gaps(struct pmcd_cpu_context *context)
{
	const struct pmcd_target_cpu *counted = context->counted;
	struct pmcd_set *set = context->set;
	/* Pairs with the releases that attach and detach. */
	bool attached = smp_load_acquire(&context->attached);
	unsigned int i;

	RCU_LOCKDEP_WARN(!rcu_read_lock_any_held(), "an event count may be freed meanwhile");

	for (i = 0; attached && i < set->nr_events; i++) {
		struct pmcd_event_count *count = READ_ONCE(context->events[i].count);
		/* Pairs with set_gaps(). */
		unsigned int gaps = smp_load_acquire(&count->gaps);

		note_gap(set, &context->events[i].seen_gaps, gaps, READ_ONCE(count->last_gap));
	}

	/* Pairs with the release that starts the set. */
	if (!smp_load_acquire(&set->counting))
		return;
	if (!attached)
		note_gap(set, &context->seen_runs, READ_ONCE(counted->runs), why_detached(context));
	note_gap(set, &context->seen_denied_runs, READ_ONCE(counted->denied_runs), PMCD_GAP_EXEC);
}

static u64 read_count(struct pmcd_cpu_context *context, const struct pmcd_context_event *ours)
{
	unsigned int seq;
	u64 value;

	do {
		seq = read_seqcount_begin(&context->seq);
		value = ours->offset;
		/* Pairs with the release that attaches. */
		if (smp_load_acquire(&context->attached))
			value += atomic64_read(&READ_ONCE(ours->count)->sum);
	} while (read_seqcount_retry(&context->seq, seq));
	return value;
}

/* Adds the context's counts, as they were last accumulated, to @counts. */
void pmcd_context_read(struct pmcd_cpu_context *context, u64 *counts)
{
	unsigned int i;

	rcu_read_lock();
	for (i = 0; i < context->set->nr_events; i++)
		counts[i] += read_count(context, &context->events[i]);
	smp_rmb();	/* pairs with set_gaps() */
	pmcd_context_find_gaps(context);
	rcu_read_unlock();
}
