// SPDX-License-Identifier: GPL-2.0
/*
 * Adds to each running target what the counters counted while its tasks ran. Counters never
 * stop for a switch: each is read once, and its delta goes to every target that wants it.
 * All of this runs on the CPU concerned, with interrupts off.
 */

#include "base/backend.h"
#include "base/counter.h"
#include "core/cpu.h"
#include "task/running.h"
#include "task/target.h"

DEFINE_PER_CPU(struct pmcd_running, pmcd_running);

/* Returns whether any of the deltas misses events. */
static bool take_deltas(struct pmcd_running *running)
{
	struct pmcd_counter *counter;
	struct list_head *counters = &this_cpu_ptr(&pmcd_cpus)->counters;
	bool gaps = false;

	list_for_each_entry(counter, counters, node) {
		if (!(counter->bit & running->counters))
			continue;
		pmcd_backend.update(counter);
		counter->delta = counter->total - counter->accumulated;
		counter->accumulated = counter->total;
		gaps |= counter->gaps != counter->accumulated_gaps;
	}
	return gaps;
}

static void set_gaps(struct pmcd_event_count *count, unsigned int gaps)
{
	WRITE_ONCE(count->last_gap, count->counter->last_gap);
	/* Whoever sees the new number sees its reason. */
	smp_store_release(&count->gaps, gaps);
	/* And whoever sees a sum that misses events sees the number: see pmcd_context_read(). */
	smp_wmb();
}

static noinline void note_gaps(struct pmcd_running *running)
{
	struct pmcd_counter *counter;
	struct pmcd_target_cpu *target_cpu;
	struct pmcd_event_count *count;

	hlist_for_each_entry(target_cpu, &running->targets, node) {
		list_for_each_entry(count, &target_cpu->counts, node) {
			if (!target_cpu->denied &&
			    count->counter->gaps != count->counter->accumulated_gaps)
				set_gaps(count, count->gaps + 1);
		}
	}
	list_for_each_entry(counter, &this_cpu_ptr(&pmcd_cpus)->counters, node)
		counter->accumulated_gaps = counter->gaps;
}

/* Brings the running targets up to date. Returns whether a counter has missed events. */
bool pmcd_running_accumulate(struct pmcd_running *running)
{
	struct pmcd_target_cpu *target_cpu;
	struct pmcd_event_count *count;
	bool gaps = take_deltas(running);

	if (unlikely(gaps))
		note_gaps(running);
	hlist_for_each_entry(target_cpu, &running->targets, node) {
		if (unlikely(target_cpu->denied)) {
			WRITE_ONCE(target_cpu->denied_runs, target_cpu->denied_runs + 1);
			continue;
		}
		WRITE_ONCE(target_cpu->runs, target_cpu->runs + 1);
		list_for_each_entry(count, &target_cpu->counts, node)
			atomic64_set(&count->sum,
				     atomic64_read(&count->sum) + count->counter->delta);
	}
	return gaps;
}

/* Like pmcd_running_accumulate(), for the sets in CPU scope. A switch need not call it. */
bool pmcd_accumulate_cpu_scope(void)
{
	struct pmcd_event_count *count;
	bool gaps = false;

	list_for_each_entry(count, &this_cpu_ptr(&pmcd_running)->everything.counts, node) {
		pmcd_counter_update(count->counter);
		if (count->gaps != count->counter->gaps) {
			set_gaps(count, count->counter->gaps);
			gaps = true;
		}
		atomic64_set(&count->sum, count->counter->total);
	}
	return gaps;
}

/* Gives the @added counters a starting value: what they have counted so far was for others. */
void pmcd_running_start_counters(u64 added)
{
	struct pmcd_counter *counter;

	list_for_each_entry(counter, &this_cpu_ptr(&pmcd_cpus)->counters, node) {
		if (!(counter->bit & added))
			continue;
		pmcd_backend.update(counter);
		counter->accumulated = counter->total;
		counter->accumulated_gaps = counter->gaps;
	}
}
