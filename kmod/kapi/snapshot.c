// SPDX-License-Identifier: GPL-2.0
/*
 * The parts of the kernel's reads that are not inline. Each CPU has a view of a set, which
 * is to kernel code what the page is to user space.
 */
#include <linux/export.h>
#include <linux/perf_event.h>

#include "base/backend.h"
#include "base/counter.h"
#include "core/cpu.h"
#include "core/moves.h"
#include "kapi/kernel_set.h"
#include "kapi/snapshot.h"

static_assert(PMCD_MAX_KERNEL_EVENTS <= 8 * sizeof_field(struct pmcd_snapshot, stopped));

/* Returns the new terms. Interrupts are off, so only an NMI can read meanwhile. */
const struct pmcd__terms *pmcd_update_view(const struct pmcd_kernel_context *context)
{
	struct pmcd__view *view = this_cpu_ptr(context->set->head.views);
	struct pmcd__terms *terms = &view->terms[~view->seq & 1];
	bool readable = context->attached;
	unsigned int i;

	terms->deadline = 0;
	terms->gaps = context->attachments << 16;
	for (i = 0; context->attached && i < context->set->head.nr_events; i++) {
		struct pmcd_counter *counter = context->counters[i];

		pmcd_counter_update(counter);
		if (counter->wrap_ns)
			terms->deadline = min_not_zero(terms->deadline,
						       counter->updated_at + counter->wrap_ns);
		terms->gaps += counter->gaps;
		terms->of[i].base = counter->total;
		terms->of[i].prev = counter->prev;
		terms->of[i].mask = counter->mask;
		/* An interrupted read may yet load the slot, so leave a safe one. */
		if (pmcd_counter_is_readable(counter))
			terms->of[i].place = pmcd__place(counter->slot);
		else
			readable = false;
	}
	terms->readable = readable;
	barrier();
	WRITE_ONCE(view->seq, view->seq + 1);
	return terms;
}

/* The NMI's earlier handlers may have reloaded a counter. */
bool pmcd__settled_in_nmi(void)
{
	return !pmcd_backend.moved || !pmcd_backend.moved();
}
EXPORT_SYMBOL_GPL(pmcd__settled_in_nmi);

/*
 * Sets a bit in the snapshot for each event whose counter is stopped. The counts alone could
 * not tell a stopped counter from an event that did not happen.
 */
void pmcd__note_stopped(const struct pmcd *set, struct pmcd_snapshot *snapshot)
{
	const struct pmcd_kernel_context *context = this_cpu_ptr(set->contexts);
	unsigned int i;

	snapshot->restarts = __this_cpu_read(pmcd_restarts);
	for (i = 0; context->attached && i < set->head.nr_events; i++) {
		if (!context->counters[i]->absent && pmcd_backend.is_stopped(context->counters[i]))
			snapshot->stopped |= BIT(i);
	}
}
EXPORT_SYMBOL_GPL(pmcd__note_stopped);

static bool has_lost_counter(const struct pmcd_kernel_context *context)
{
	unsigned int i;

	for (i = 0; i < context->set->head.nr_events; i++) {
		if (context->counters[i]->lost)
			return true;
	}
	return false;
}

/*
 * Takes a snapshot by updating the counters. In an NMI the snapshot is invalid, because the NMI
 * may have interrupted another update.
 */
void pmcd__snapshot_slowly(const struct pmcd *set, struct pmcd_snapshot *snapshot)
{
	const struct pmcd_kernel_context *context = this_cpu_ptr(set->contexts);
	const struct pmcd__terms *terms = this_cpu_ptr(set->head.views)->terms;
	unsigned long flags;
	unsigned int i;
	bool valid;

	local_irq_save(flags);
	valid = !in_nmi() && context->attached && !pmcd_cpu_is_moving();
	if (valid)
		terms = pmcd_update_view(context);
	pmcd__note(set, terms, snapshot);
	if (valid && has_lost_counter(context))
		pmcd_cpu_notify();
	local_irq_restore(flags);

	snapshot->valid = valid;
	for (i = 0; i < set->head.nr_events; i++)
		snapshot->terms[i].value = snapshot->terms[i].prev;
}
EXPORT_SYMBOL_GPL(pmcd__snapshot_slowly);

static u64 count_at(const struct pmcd_snapshot *snapshot, unsigned int i)
{
	return snapshot->terms[i].base +
	       ((snapshot->terms[i].value - snapshot->terms[i].prev) & snapshot->terms[i].mask);
}

/* Two reads are some instructions apart, so these events advance on any counter that runs. */
static bool is_sure_to_happen(const struct pmcd_event *event)
{
	return event->flags & PMCD_EVENT_KERNEL && event->type == PMCD_TYPE_HARDWARE &&
	       (event->config == PERF_COUNT_HW_CPU_CYCLES ||
		event->config == PERF_COUNT_HW_INSTRUCTIONS);
}

/* Being stopped at both ends is not enough: from one callback to the next, counters run. */
static bool was_stopped_throughout(const struct pmcd_snapshot *before,
				   const struct pmcd_snapshot *after, unsigned int i)
{
	return before->stopped & after->stopped & BIT(i) && before->restarts == after->restarts;
}

static bool is_sound(const struct pmcd *set, const struct pmcd_snapshot *before,
		     const struct pmcd_snapshot *after)
{
	unsigned int i;

	if (before->set != set || after->set != set || !before->valid || !after->valid ||
	    before->gaps != after->gaps)
		return false;
	for (i = 0; i < set->head.nr_events; i++) {
		/* An event for another kind of core has no mask, and is meant to stay at zero. */
		if (!before->terms[i].mask)
			continue;
		if (count_at(after, i) < count_at(before, i))
			return false;
		if (count_at(after, i) > count_at(before, i))
			continue;
		if (is_sure_to_happen(&set->events[i]) || was_stopped_throughout(before, after, i))
			return false;
	}
	return true;
}

unsigned int pmcd_delta(const struct pmcd *set, const struct pmcd_snapshot *before,
			const struct pmcd_snapshot *after, u64 *counts)
{
	bool same_task = before->task == after->task;
	unsigned int flags = is_sound(set, before, after) ? 0 : PMCD_INVALID, i;

	if (!same_task || before->switches != after->switches)
		flags |= PMCD_SWITCHED;
	if (before->cpu != after->cpu || (same_task && before->migrations != after->migrations))
		flags |= PMCD_MIGRATED | PMCD_INVALID;

	for (i = 0; i < set->head.nr_events; i++)
		counts[i] = flags & PMCD_INVALID ? 0 : count_at(after, i) - count_at(before, i);
	return flags;
}
EXPORT_SYMBOL_GPL(pmcd_delta);

unsigned int pmcd_properties(const struct pmcd *set)
{
	return READ_ONCE(set->properties);
}
EXPORT_SYMBOL_GPL(pmcd_properties);
