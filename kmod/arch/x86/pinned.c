// SPDX-License-Identifier: GPL-2.0
/*
 * Counters beside perf: each is a pinned kernel event. perf moves and reloads them without
 * a word, in two places: when it enables the PMU, and in its NMI. We look after both, and
 * tell the subscribers before user space runs.
 */
#include <linux/irq_work.h>
#include <linux/rculist.h>
#include <linux/smp.h>
#include <asm/nmi.h>

#include "arch/x86/cpuid.h"
#include "arch/x86/events.h"
#include "arch/x86/method.h"
#include "arch/x86/perf_driver.h"
#include "arch/x86/pinned.h"
#include "arch/x86/regs.h"
#include "base/counter.h"
#include "base/refusal.h"
#include "compat/compat.h"
#include "core/cpu.h"
#include "core/moves.h"
#include "internals/perf.h"

/*
 * In code[0]. perf places older pinned events first. Open access needs a counter that never
 * moves, so it does not share a set's event.
 */
#define CODE_OPEN	BIT_ULL(62)

static DEFINE_PER_CPU(struct irq_work, notify_work);

static void pinned_update(struct pmcd_counter *counter)
{
	struct perf_event *event = ((struct x86_counter *)counter->data)->event;
	int index = x86_perf_index(event);
	u64 count, prev;

	counter->lost = x86_perf_is_lost(event);
	if (index < 0) {
		if (counter->lost)
			pmcd_counter_gap(counter, PMCD_GAP_COUNTER);
		counter->user_readable = false;
		counter->kernel_readable = false;
		counter->total = pmcd_perf_count(event);
		return;
	}

	x86_place(counter, index);
	if (x86_perf_is_hidden(event, counter->cpu))
		counter->user_readable = false;
	do {
		count = pmcd_perf_count(event);
		prev = x86_perf_prev_count(event);
		barrier();
		counter->prev = native_read_pmc(counter->slot);
		barrier();
	} while (count != pmcd_perf_count(event) ||
		 prev != x86_perf_prev_count(event));
	counter->total = count + ((counter->prev - prev) & counter->mask);
}

/* A guest that is lent the PMU makes ours inactive at each entry, and an IPI would undo that. */
static void note_place(struct x86_counter *ours, int index)
{
	if (index == ours->last_place || (index < 0 && !x86_perf_is_lost(ours->event)))
		return;
	ours->last_place = index;
	if (ours->counter->open)
		ours->counter->displaced();
}

/* Whether perf has moved or reloaded any of ours since the last call that took note. */
static bool anything_moved(bool take_note)
{
	struct list_head *counters = this_cpu_ptr(&pmcd_x86_counters);
	struct x86_counter *ours;
	bool moved = false;

	list_for_each_entry_lockless(ours, counters, node) {
		bool hidden;
		u64 offset;
		int index;

		if (ours->method != &pmcd_x86_pinned)
			continue;
		/* perf's own reads advance these two alike. */
		offset = pmcd_perf_count(ours->event) - x86_perf_prev_count(ours->event);
		offset &= ours->counter->mask;
		index = x86_perf_index(ours->event);
		hidden = x86_perf_is_hidden(ours->event, ours->counter->cpu);

		moved |= offset != ours->seen_offset || index != ours->seen_index ||
			 hidden != ours->seen_hidden;
		if (take_note) {
			note_place(ours, index);
			ours->seen_offset = offset;
			ours->seen_index = index;
			ours->seen_hidden = hidden;
		}
	}
	return moved;
}

bool pmcd_x86_pinned_moved(void)
{
	return anything_moved(false);
}

static void notify_late(struct irq_work *work)
{
	/* An NMI that comes meanwhile marks them again. */
	pmcd_cpu_begin_moves();
	pmcd_cpu_mark_stale(false);
	pmcd_cpu_notify();
	pmcd_cpu_end_moves();
}

static void wrapped_pmu_enable(struct pmu *pmu)
{
	unsigned long flags;

	local_irq_save(flags);
	pmcd_cpu_begin_moves();
	pmcd_x86_perf_enable(pmu);
	/* In an NMI, on_nmi() is still to come, and knows what was interrupted. */
	if (!in_nmi() && anything_moved(true))
		pmcd_cpu_notify();
	pmcd_cpu_end_moves();
	local_irq_restore(flags);
}

/* Registered after perf's handler, so it runs after it, at every NMI. */
static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	if (!anything_moved(true))
		return NMI_DONE;

	/* With interrupts off we may have interrupted ourselves, but user code has to wait. */
	if (regs->flags & X86_EFLAGS_IF) {
		pmcd_cpu_notify();
	} else {
		pmcd_cpu_mark_stale(true);
		irq_work_queue(this_cpu_ptr(&notify_work));
	}
	return NMI_DONE;
}

void pmcd_x86_pinned_unwrap(void)
{
	pmcd_x86_perf_unwrap(wrapped_pmu_enable);
}

static struct perf_event_attr attr_of(const struct pmcd_counter *counter)
{
	struct perf_event_attr attr = pmcd_perf_attr(&counter->event);

	/* On a hybrid CPU, PERF_TYPE_RAW means the big cores. */
	if (attr.type == PERF_TYPE_RAW)
		attr.type = x86_core(counter->cpu)->pmu->type;
	return attr;
}

int pmcd_x86_pinned_map_event(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	const struct pmcd_event *event = &counter->event;
	struct pmu *pmu = pmcd_x86_find_pmu(counter->cpu);
	struct perf_event_attr attr;
	int err;

	if (IS_ERR(pmu))
		return pmcd_perf_refuse(PTR_ERR(pmu), why);
	if (event->type == PMCD_TYPE_RAW) {
		err = pmcd_x86_check_raw(counter->cpu, event->config, why);
		if (err)
			return err;
	}

	attr = attr_of(counter);
	err = pmcd_x86_perf_encode(counter, &attr, counter->code);
	if (err)
		return pmcd_perf_refuse(err, why);
	counter->code[0] |= counter->open ? CODE_OPEN : 0;

	/* perf ignores it for an event that has no second register. */
	if (event->config1 && !counter->code[1])
		return pmcd_refuse(why, PMCD_REASON_EVENT_INVALID);
	/* It asks CPUID about its generic events, but not about its cache events. */
	return pmcd_x86_check_listed(counter->cpu, counter->code[0], why);
}

static int pinned_claim(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	const struct x86_core *core = x86_core(counter->cpu);
	struct perf_event_attr attr = attr_of(counter);
	struct x86_counter *ours = counter->data;
	struct perf_event *event;

	pmcd_x86_perf_wrap(core->pmu, wrapped_pmu_enable);
	/* perf hides the events of a CPU from user mode, where they would read as zero. */
	event = pmcd_perf_start_for(counter, &attr, core->intel ? SELECT_INTEL_HIDDEN : 0);
	if (IS_ERR(event))
		return pmcd_perf_refuse(PTR_ERR(event), why);

	/* Its index may be in flux. The first update checks that. */
	ours->event = event;
	counter->widened = true;
	return 0;
}

static void pinned_release(struct pmcd_counter *counter)
{
	perf_event_release_kernel(((struct x86_counter *)counter->data)->event);
}

static void pinned_suspend(struct pmcd_counter *counter)
{
	pmcd_x86_perf_set_running(((struct x86_counter *)counter->data)->event, false);
}

static void pinned_resume(struct pmcd_counter *counter)
{
	pmcd_x86_perf_set_running(((struct x86_counter *)counter->data)->event, true);
}

const struct x86_method pmcd_x86_pinned = {
	.claim		= pinned_claim,
	.release	= pinned_release,
	.update		= pinned_update,
	.suspend	= pinned_suspend,
	.resume		= pinned_resume,
};

int pmcd_x86_pinned_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(notify_work, cpu) = IRQ_WORK_INIT_HARD(notify_late);
	return register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);
}

void pmcd_x86_pinned_exit(void)
{
	int cpu;

	/* This waits for RCU, and so for wrappers too: perf calls them atomically. */
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	for_each_possible_cpu(cpu)
		irq_work_sync(per_cpu_ptr(&notify_work, cpu));
}
