// SPDX-License-Identifier: GPL-2.0
/*
 * Gives each target what the counters counted while its tasks ran. Counters never
 * stop for a switch: each is read once, and its step goes to all who want it.
 */
#include <linux/slab.h>
#include <linux/smp.h>

#include "core.h"

/* Returns whether any of the steps misses events. */
static bool take_steps(struct pmcd_cpu *cpu)
{
	struct pmcd_counter *counter;
	bool gaps = false;

	list_for_each_entry(counter, &cpu->counters, node) {
		if (!(counter->bit & cpu->accounted))
			continue;
		pmcd_backend.fold(counter);
		counter->step = counter->total - counter->accounted;
		counter->accounted = counter->total;
		counter->step_has_gap = counter->gaps != counter->accounted_gaps;
		counter->accounted_gaps = counter->gaps;
		gaps |= counter->step_has_gap;
	}
	return gaps;
}

static void set_gaps(struct pmcd_tally *tally, unsigned int gaps)
{
	WRITE_ONCE(tally->last_gap, tally->counter->last_gap);
	/* Whoever sees the new number sees its reason. */
	smp_store_release(&tally->gaps, gaps);
	/* And whoever sees a sum that misses events sees the number: see pmcd_share_read(). */
	smp_wmb();
}

static void note_gaps(struct pmcd_cpu *cpu)
{
	struct pmcd_target_cpu *part;
	struct pmcd_tally *tally;

	hlist_for_each_entry(part, &cpu->running, node) {
		list_for_each_entry(tally, &part->tallies, node) {
			if (!part->barred && tally->counter->step_has_gap)
				set_gaps(tally, tally->gaps + 1);
		}
	}
}

/* Brings the running targets up to date. Returns whether a counter has missed events. */
bool pmcd_tallies_update(void)
{
	struct pmcd_cpu *cpu = this_cpu_ptr(&pmcd_cpus);
	struct pmcd_target_cpu *part;
	struct pmcd_tally *tally;
	bool gaps = take_steps(cpu);

	if (unlikely(gaps))
		note_gaps(cpu);
	hlist_for_each_entry(part, &cpu->running, node) {
		if (unlikely(part->barred)) {
			WRITE_ONCE(part->barred_runs, part->barred_runs + 1);
			continue;
		}
		WRITE_ONCE(part->runs, part->runs + 1);
		list_for_each_entry(tally, &part->tallies, node)
			atomic64_set(&tally->sum,
				     atomic64_read(&tally->sum) + tally->counter->step);
	}
	if (cpu->reader)
		pmcd_reader_advance(cpu->reader, gaps);
	return gaps;
}

/* The same for CPU scope, which no switch has to care about. */
bool pmcd_tallies_update_everything(void)
{
	struct pmcd_tally *tally;
	bool gaps = false;

	list_for_each_entry(tally, &this_cpu_ptr(&pmcd_cpus)->everything.tallies, node) {
		pmcd_counter_fold(tally->counter);
		if (tally->gaps != tally->counter->gaps) {
			set_gaps(tally, tally->counter->gaps);
			gaps = true;
		}
		atomic64_set(&tally->sum, tally->counter->total);
	}
	return gaps;
}

/* For those who look at the counters between two switches: a loss must reach inline readers. */
void pmcd_tallies_sync(void)
{
	if (pmcd_tallies_update())
		pmcd_cpu_republish();
}

/* For when the running targets or their tallies have changed, just after an update. */
void pmcd_tallies_choose_counters(void)
{
	struct pmcd_cpu *cpu = this_cpu_ptr(&pmcd_cpus);
	struct pmcd_target_cpu *part;
	struct pmcd_counter *counter;
	u64 wanted = 0, added;

	hlist_for_each_entry(part, &cpu->running, node)
		wanted |= part->counters;
	added = wanted & ~cpu->accounted;
	cpu->accounted = wanted;
	if (!added)
		return;

	list_for_each_entry(counter, &cpu->counters, node) {
		if (!(counter->bit & added))
			continue;
		pmcd_backend.fold(counter);
		counter->accounted = counter->total;
		counter->accounted_gaps = counter->gaps;
	}
}

struct change {
	struct pmcd_target_cpu *part;
	struct pmcd_tally *tally;
};

static void list_or_unlist_on_cpu(void *data)
{
	struct change *change = data;
	struct pmcd_tally *tally = change->tally;

	pmcd_tallies_sync();
	if (tally->users)
		list_add_tail(&tally->node, &change->part->tallies);
	else
		list_del(&tally->node);
	change->part->counters ^= tally->counter->bit;
	pmcd_tallies_choose_counters();
}

/* Returns NULL if there is no memory. */
struct pmcd_tally *pmcd_tally_get(struct pmcd_target_cpu *part, struct pmcd_counter *counter)
{
	struct pmcd_tally *tally;

	lockdep_assert_held(&pmcd_mutex);

	list_for_each_entry(tally, &part->tallies, node) {
		if (tally->counter == counter) {
			tally->users++;
			return tally;
		}
	}

	/* A line to itself, since a switch writes it. */
	tally = kzalloc_node(L1_CACHE_ALIGN(sizeof(*tally)), GFP_KERNEL_ACCOUNT,
			     cpu_to_node(counter->cpu));
	if (!tally)
		return NULL;
	tally->counter = counter;
	tally->users = 1;
	smp_call_function_single(counter->cpu, list_or_unlist_on_cpu,
				 &(struct change){ part, tally }, true);
	return tally;
}

void pmcd_tally_put(struct pmcd_target_cpu *part, struct pmcd_tally *tally)
{
	lockdep_assert_held(&pmcd_mutex);

	if (--tally->users)
		return;
	smp_call_function_single(tally->counter->cpu, list_or_unlist_on_cpu,
				 &(struct change){ part, tally }, true);
	kfree_rcu(tally, rcu);
}
