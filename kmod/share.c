// SPDX-License-Identifier: GPL-2.0
/* One set on one CPU: the counters that it has there, and what they have counted for it. */
#include <linux/smp.h>

#include "core.h"

static bool is_cpu_scope(const struct pmcd_share *share)
{
	return share->set->scope == PMCD_SCOPE_CPUS;
}

/* The counters that it has, as in &pmcd_holder.slots. */
u64 pmcd_share_resources(const struct pmcd_share *share)
{
	u64 resources = 0;
	unsigned int i;

	lockdep_assert_held(&pmcd_mutex);

	for (i = 0; share->attached && i < share->set->nr_events; i++)
		resources |= READ_ONCE(share->counts[i].tally->counter->resource);
	return resources;
}

static void sync_on_cpu(void *share)
{
	if (is_cpu_scope(share) && pmcd_tallies_update_everything())
		pmcd_cpu_republish();
	else
		pmcd_tallies_sync();
}

/* Brings its tallies up to date. If the CPU goes offline meanwhile, it does that on its way. */
void pmcd_share_sync(struct pmcd_share *share)
{
	const bool *counting = is_cpu_scope(share) ? &share->attached : &share->counted->running;

	/* Pairs with the releases that follow the last update. */
	if (smp_load_acquire(counting))
		smp_call_function_single(share->cpu, sync_on_cpu, share, true);
}

/* Two CPUs may do this at once. Then a gap counts twice, and is never lost. */
static void note_gap(struct pmcd_set *set, unsigned int *seen, unsigned int now,
		     enum pmcd_gap reason)
{
	/* Pairs with the release below. */
	if (smp_load_acquire(seen) == now)
		return;
	pmcd_set_gap(set, reason);
	/* Whoever finds nothing to do must find the set's gap. */
	smp_store_release(seen, now);
}

static enum pmcd_gap why_detached(const struct pmcd_share *share)
{
	const struct pmcd_set *set = share->set;

	return cpumask_test_cpu(share->cpu, set->cpus) &&
	       !cpumask_test_cpu(share->cpu, set->extra_cpus) ? PMCD_GAP_HOTPLUG : PMCD_GAP_CPU;
}

/* Tells the set what it has missed here. It runs on any CPU, under RCU. */
void pmcd_share_find_gaps(struct pmcd_share *share)
{
	const struct pmcd_target_cpu *counted = share->counted;
	struct pmcd_set *set = share->set;
	/* Pairs with the releases that attach and detach. */
	bool attached = smp_load_acquire(&share->attached);
	unsigned int i;

	for (i = 0; attached && i < set->nr_events; i++) {
		struct pmcd_tally *tally = READ_ONCE(share->counts[i].tally);
		/* Pairs with set_gaps(). */
		unsigned int gaps = smp_load_acquire(&tally->gaps);

		note_gap(set, &share->counts[i].seen_gaps, gaps, READ_ONCE(tally->last_gap));
	}

	/* Pairs with the release that starts the set. */
	if (!smp_load_acquire(&set->counting))
		return;
	if (!attached)
		note_gap(set, &share->seen_runs, READ_ONCE(counted->runs), why_detached(share));
	note_gap(set, &share->seen_barred_runs, READ_ONCE(counted->barred_runs), PMCD_GAP_EXEC);
}

static u64 read_count(struct pmcd_share *share, const struct pmcd_event_count *count)
{
	unsigned int seq;
	u64 value;

	do {
		seq = read_seqcount_begin(&share->seq);
		value = count->offset;
		/* Pairs with the release that attaches. */
		if (smp_load_acquire(&share->attached))
			value += atomic64_read(&READ_ONCE(count->tally)->sum);
	} while (read_seqcount_retry(&share->seq, seq));
	return value;
}

/* Adds its counts, as of the tallies' last update, to @counts. It runs on any CPU. */
void pmcd_share_read(struct pmcd_share *share, u64 *counts)
{
	unsigned int i;

	rcu_read_lock();
	for (i = 0; i < share->set->nr_events; i++)
		counts[i] += read_count(share, &share->counts[i]);
	smp_rmb();	/* pairs with set_gaps() */
	pmcd_share_find_gaps(share);
	rcu_read_unlock();
}

static void attach_on_cpu(void *data)
{
	struct pmcd_share *share = data;
	unsigned int i;

	sync_on_cpu(share);
	pmcd_share_find_gaps(share);

	write_seqcount_begin(&share->seq);
	for (i = 0; i < share->set->nr_events; i++) {
		struct pmcd_event_count *count = &share->counts[i];

		count->offset -= atomic64_read(&count->tally->sum);
		count->seen_gaps = count->tally->gaps;
	}
	/* From here on, other CPUs look at the tallies. */
	smp_store_release(&share->attached, true);
	write_seqcount_end(&share->seq);

	if (is_cpu_scope(share))
		__this_cpu_inc(pmcd_cpus.nr_watchers);
	pmcd_cpu_update();
}

static void detach_on_cpu(void *data)
{
	struct pmcd_share *share = data;
	unsigned int i;

	sync_on_cpu(share);
	pmcd_share_find_gaps(share);
	share->seen_runs = share->counted->runs;

	write_seqcount_begin(&share->seq);
	for (i = 0; i < share->set->nr_events; i++)
		share->counts[i].offset += atomic64_read(&share->counts[i].tally->sum);
	/* From here on, other CPUs take a run for a gap. */
	smp_store_release(&share->attached, false);
	write_seqcount_end(&share->seq);

	if (is_cpu_scope(share))
		__this_cpu_dec(pmcd_cpus.nr_watchers);
	/* No switch on this CPU can make it live again. */
	if (!share->set->counting)
		pmcd_page_revoke(share->set);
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

static void release_cpu(struct pmcd_set *set, int cpu)
{
	if (!(set->flags & PMCD_EXCLUSIVE))
		return;
	if (pmcd_backend.release_all)
		pmcd_backend.release_all(cpu);
	per_cpu(pmcd_cpus, cpu).exclusive = false;
}

static void put_tallies(struct pmcd_share *share, unsigned int count)
{
	while (count--) {
		struct pmcd_counter *counter = share->counts[count].tally->counter;

		pmcd_tally_put(share->counted, share->counts[count].tally);
		pmcd_counter_put(counter);
	}
}

/* The tallies take over the references to @counters, which a failure drops. */
static int get_tallies(struct pmcd_share *share, struct pmcd_counter **counters)
{
	unsigned int i;

	for (i = 0; i < share->set->nr_events; i++) {
		struct pmcd_tally *tally = pmcd_tally_get(share->counted, counters[i]);

		if (!tally) {
			put_tallies(share, i);
			while (i < share->set->nr_events)
				pmcd_counter_put(counters[i++]);
			return -ENOMEM;
		}
		WRITE_ONCE(share->counts[i].tally, tally);
	}
	return 0;
}

static void note_counter(struct pmcd_set *set, struct pmcd_counter *counter,
			 const struct pmcd_event *event)
{
	if (set->reader && set->flags & PMCD_READER_32_BITS)
		pmcd_counter_narrow(counter);
	set->access |= counter->access;
	if (!pmcd_set_can_read(set, counter))
		set->properties |= PMCD_READS_BY_SYSCALL;
	set->properties |= pmcd_counter_properties(counter, event);
}

/* Gets all of the set's counters on @cpu, or none. */
int pmcd_share_attach(struct pmcd_set *set, int cpu, struct pmcd_refusal *why)
{
	struct pmcd_share *share = per_cpu_ptr(set->shares, cpu);
	struct pmcd_counter *counters[PMCD_MAX_EVENTS];
	unsigned int i;
	int err;

	lockdep_assert_held(&pmcd_mutex);

	err = claim_cpu(set, cpu, why);
	if (err)
		return err;
	err = pmcd_counters_get(cpu, set->events, set->nr_events, counters, why) ?:
	      get_tallies(share, counters);
	if (err) {
		release_cpu(set, cpu);
		return err;
	}

	for (i = 0; i < set->nr_events; i++)
		note_counter(set, counters[i], &set->events[i]);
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
	put_tallies(share, set->nr_events);
	release_cpu(set, cpu);
}
