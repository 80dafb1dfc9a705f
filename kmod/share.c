// SPDX-License-Identifier: GPL-2.0
/*
 * The accounting of one set on one CPU. Counters never stop for a switch: a
 * share notes their totals when its task arrives, and takes the difference.
 */
#include <linux/smp.h>

#include "core.h"

static bool is_cpu_scope(const struct pmcd_share *share)
{
	return share->set->scope == PMCD_SCOPE_CPUS;
}

/* If not, its sums are final for now, and any CPU may read them. */
bool pmcd_share_is_counting(const struct pmcd_share *share)
{
	const bool *counting = is_cpu_scope(share) ? &share->attached : &share->running;

	/* Pairs with the releases that follow a share's last settlement. */
	return smp_load_acquire(counting);
}

/* The counters that it has, as in &pmcd_holder.slots. */
u64 pmcd_share_resources(const struct pmcd_share *share)
{
	u64 resources = 0;
	unsigned int i;

	lockdep_assert_held(&pmcd_mutex);

	for (i = 0; share->attached && i < share->set->nr_events; i++)
		resources |= READ_ONCE(share->tallies[i].counter->resource);
	return resources;
}

static void begin_counting(struct pmcd_share *share)
{
	unsigned int i;

	for (i = 0; i < share->set->nr_events; i++) {
		struct pmcd_tally *tally = &share->tallies[i];

		pmcd_backend.fold(tally->counter);
		tally->seen_total = tally->counter->total;
		tally->seen_gaps = tally->counter->gaps;
	}
}

/* Adds what the counters have counted for @share since it last looked. */
void pmcd_share_settle(struct pmcd_share *share)
{
	struct pmcd_set *set = share->set;
	unsigned int i;

	if (!pmcd_share_is_counting(share))
		return;
	if (!share->attached) {
		pmcd_set_gap(set, cpumask_test_cpu(smp_processor_id(), set->cpus) ?
				  PMCD_GAP_HOTPLUG : PMCD_GAP_CPU);
		return;
	}

	for (i = 0; i < set->nr_events; i++) {
		struct pmcd_tally *tally = &share->tallies[i];
		struct pmcd_counter *counter = tally->counter;
		u64 events;

		pmcd_backend.fold(counter);
		events = counter->total - tally->seen_total;
		tally->seen_total = counter->total;
		atomic64_set(&tally->sum, atomic64_read(&tally->sum) + events);
		if (set->scope == PMCD_SCOPE_THREAD)
			set->totals[i] += events;

		if (tally->seen_gaps != counter->gaps) {
			tally->seen_gaps = counter->gaps;
			pmcd_set_gap(set, counter->last_gap);
		}
	}
}

/* A task that the set follows starts to run here. */
void pmcd_share_enter(struct pmcd_share *share)
{
	if (share->running)
		return;
	WRITE_ONCE(share->running, true);
	list_add(&share->node, &this_cpu_ptr(&pmcd_cpus)->running);

	if (is_cpu_scope(share))
		pmcd_share_settle(share);
	else if (share->attached)
		begin_counting(share);
	pmcd_page_publish(share, true);
}

void pmcd_share_leave(struct pmcd_share *share)
{
	if (!share->running)
		return;
	if (!is_cpu_scope(share))
		pmcd_share_settle(share);
	list_del(&share->node);
	/* From here on, another CPU may read the sums or free the set. */
	smp_store_release(&share->running, false);
}

/* Neither of these finds the share running: its set is new or old, or the CPU is. */
static void attach_on_cpu(void *data)
{
	struct pmcd_share *share = data;

	WRITE_ONCE(share->attached, true);
	if (is_cpu_scope(share)) {
		begin_counting(share);
		__this_cpu_inc(pmcd_cpus.nr_watchers);
		pmcd_cpu_update();
	}
}

static void detach_on_cpu(void *data)
{
	struct pmcd_share *share = data;

	if (is_cpu_scope(share)) {
		pmcd_share_settle(share);
		__this_cpu_dec(pmcd_cpus.nr_watchers);
	}
	/* From here on, another CPU may read the sums. */
	smp_store_release(&share->attached, false);
}

static int claim_cpu(struct pmcd_set *set, int cpu, struct pmcd_refusal *why)
{
	struct pmcd_cpu *state = per_cpu_ptr(&pmcd_cpus, cpu);
	int err = pmcd_cpu_refuse_if_taken(cpu, why);

	if (err || !(set->flags & PMCD_EXCLUSIVE))
		return err;
	if (!list_empty(&state->counters))
		return pmcd_refuse(why, PMCD_REASON_PMU_SHARED);

	err = pmcd_backend.claim_all ? pmcd_backend.claim_all(cpu, why) : 0;
	state->exclusive = !err;
	return err;
}

static void release_cpu(struct pmcd_share *share, int cpu, unsigned int nr_counters)
{
	while (nr_counters--)
		pmcd_counter_put(share->tallies[nr_counters].counter);
	if (share->set->flags & PMCD_EXCLUSIVE) {
		if (pmcd_backend.release_all)
			pmcd_backend.release_all(cpu);
		per_cpu(pmcd_cpus, cpu).exclusive = false;
	}
}

/* Gets all of the set's counters on @cpu, or none. */
int pmcd_share_attach(struct pmcd_set *set, int cpu, struct pmcd_refusal *why)
{
	struct pmcd_share *share = per_cpu_ptr(set->shares, cpu);
	unsigned int i;
	int err;

	lockdep_assert_held(&pmcd_mutex);

	err = claim_cpu(set, cpu, why);
	if (err)
		return err;

	for (i = 0; i < set->nr_events; i++) {
		struct pmcd_counter *counter = pmcd_counter_get(cpu, &set->events[i], why);

		if (IS_ERR(counter)) {
			why->event = i;
			release_cpu(share, cpu, i);
			return PTR_ERR(counter);
		}
		share->tallies[i].counter = counter;
		if (set->reader && set->flags & PMCD_READER_32_BITS)
			pmcd_counter_narrow(counter);
		WRITE_ONCE(set->access, set->access | counter->access);
		if (!READ_ONCE(counter->user_readable))
			set->properties |= PMCD_READS_BY_SYSCALL;
		set->properties |= pmcd_counter_properties(counter, &set->events[i]);
	}
	smp_call_function_single(cpu, attach_on_cpu, share, true);
	return 0;
}

void pmcd_share_detach(struct pmcd_set *set, int cpu)
{
	struct pmcd_share *share = per_cpu_ptr(set->shares, cpu);

	lockdep_assert_held(&pmcd_mutex);

	if (!share->attached)
		return;
	smp_call_function_single(cpu, detach_on_cpu, share, true);
	release_cpu(share, cpu, set->nr_events);
}
