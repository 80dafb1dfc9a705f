// SPDX-License-Identifier: GPL-2.0
/* Attaches a set to one CPU, where it takes counters, and detaches it again. */
#include <linux/smp.h>

#include "base/backend.h"
#include "base/counter.h"
#include "base/refusal.h"
#include "core/counters.h"
#include "core/cpu.h"
#include "core/lock.h"
#include "core/wraps.h"
#include "task/context.h"
#include "task/context_read.h"
#include "task/event_count.h"
#include "task/running.h"
#include "task/set.h"
#include "task/switch.h"
#include "task/target.h"
#include "task/user_page.h"

static bool is_cpu_scope(const struct pmcd_cpu_context *context)
{
	return context->set->scope == PMCD_SCOPE_CPUS;
}

static void sync_on_cpu(void *context)
{
	if (is_cpu_scope(context) && pmcd_accumulate_cpu_scope())
		pmcd_cpu_notify();
	else
		pmcd_accumulate_and_notify();
}

/* Brings the context's event counts up to date. Those of an offline CPU are up to date already. */
void pmcd_context_sync(struct pmcd_cpu_context *context)
{
	const bool *counting = is_cpu_scope(context) ? &context->attached :
						       &context->counted->running;

	/* Pairs with the releases that follow the last update. */
	if (smp_load_acquire(counting))
		smp_call_function_single(context->cpu, sync_on_cpu, context, true);
}

static void attach_on_cpu(void *data)
{
	struct pmcd_cpu_context *context = data;
	unsigned int i;

	sync_on_cpu(context);
	pmcd_context_find_gaps(context);

	write_seqcount_begin(&context->seq);
	for (i = 0; i < context->set->nr_events; i++) {
		struct pmcd_context_event *ours = &context->events[i];

		ours->offset -= atomic64_read(&ours->count->sum);
		ours->seen_gaps = ours->count->gaps;
	}
	/* From here on, other CPUs look at the event counts. */
	smp_store_release(&context->attached, true);
	write_seqcount_end(&context->seq);

	if (is_cpu_scope(context))
		__this_cpu_inc(pmcd_cpus.nr_watchers);
	pmcd_cpu_apply();
}

static void detach_on_cpu(void *data)
{
	struct pmcd_cpu_context *context = data;
	unsigned int i;

	sync_on_cpu(context);
	pmcd_context_find_gaps(context);
	context->seen_runs = context->counted->runs;

	write_seqcount_begin(&context->seq);
	for (i = 0; i < context->set->nr_events; i++)
		context->events[i].offset += atomic64_read(&context->events[i].count->sum);
	/* From here on, other CPUs report a gap if one of the set's tasks runs on this CPU. */
	smp_store_release(&context->attached, false);
	write_seqcount_end(&context->seq);

	if (is_cpu_scope(context))
		__this_cpu_dec(pmcd_cpus.nr_watchers);
	/* The set has ended, so no later switch on this CPU can make its page live again. */
	if (!context->set->counting)
		pmcd_revoke_user_page(context->set);
}

static int claim_cpu(struct pmcd_set *set, int cpu, struct pmcd_refusal *why)
{
	struct pmcd_cpu *state = per_cpu_ptr(&pmcd_cpus, cpu);
	int err = pmcd_cpu_refuse_if_taken(cpu, why);

	if (err || !(set->flags & PMCD_EXCLUSIVE))
		return err;
	if (!list_empty(&state->counters))
		return pmcd_refuse(why, PMCD_REASON_PMU_SHARED);

	err = pmcd_backend.claim_cpu ? pmcd_backend.claim_cpu(cpu, why) : 0;
	state->exclusive = !err;
	return err;
}

static void release_cpu(struct pmcd_set *set, int cpu)
{
	if (!(set->flags & PMCD_EXCLUSIVE))
		return;
	if (pmcd_backend.release_cpu)
		pmcd_backend.release_cpu(cpu);
	per_cpu(pmcd_cpus, cpu).exclusive = false;
}

static void put_counts(struct pmcd_cpu_context *context, unsigned int nr_events)
{
	while (nr_events--) {
		struct pmcd_event_count *count = context->events[nr_events].count;
		struct pmcd_counter *counter = count->counter;

		pmcd_event_count_put(context->counted, count);
		pmcd_counter_put(counter);
	}
}

/* The event counts take over the references to @counters, which a failure drops. */
static int get_counts(struct pmcd_cpu_context *context, struct pmcd_counter **counters)
{
	unsigned int i;

	for (i = 0; i < context->set->nr_events; i++) {
		struct pmcd_event_count *count = pmcd_event_count_get(context->counted,
								      counters[i]);

		if (!count) {
			put_counts(context, i);
			while (i < context->set->nr_events)
				pmcd_counter_put(counters[i++]);
			return -ENOMEM;
		}
		WRITE_ONCE(context->events[i].count, count);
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
int pmcd_context_attach(struct pmcd_set *set, int cpu, struct pmcd_refusal *why)
{
	struct pmcd_cpu_context *context = per_cpu_ptr(set->contexts, cpu);
	struct pmcd_counter *counters[PMCD_MAX_EVENTS];
	unsigned int i;
	int err;

	lockdep_assert_held(&pmcd_mutex);

	err = claim_cpu(set, cpu, why);
	if (err)
		return err;
	err = pmcd_counters_get(cpu, set->events, set->nr_events, counters, why) ?:
	      get_counts(context, counters);
	if (err) {
		release_cpu(set, cpu);
		return err;
	}

	for (i = 0; i < set->nr_events; i++)
		note_counter(set, counters[i], &set->events[i]);
	smp_call_function_single(cpu, attach_on_cpu, context, true);
	return 0;
}

void pmcd_context_detach(struct pmcd_set *set, int cpu)
{
	struct pmcd_cpu_context *context = per_cpu_ptr(set->contexts, cpu);

	lockdep_assert_held(&pmcd_mutex);

	if (!context->attached)
		return;
	smp_call_function_single(cpu, detach_on_cpu, context, true);
	put_counts(context, set->nr_events);
	release_cpu(set, cpu);
}
