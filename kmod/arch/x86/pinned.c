// SPDX-License-Identifier: GPL-2.0
/*
 * Counters beside perf: each is a pinned kernel event. perf moves and reloads them without
 * telling us, in two places: when it enables the PMU, and in its NMI. We check after each, and
 * tell the subscribers before user space runs.
 */
#include <linux/irq_work.h>
#include <linux/rculist.h>
#include <linux/smp.h>
#include <asm/nmi.h>

#include "arch/x86/cpuid.h"
#include "arch/x86/events.h"
#include "arch/x86/method.h"
#include "arch/x86/msrs.h"
#include "arch/x86/perf_driver.h"
#include "arch/x86/pinned.h"
#include "arch/x86/regs.h"
#include "base/assumptions.h"
#include "base/counter.h"
#include "base/refusal.h"
#include "compat/compat.h"
#include "core/cpu.h"
#include "core/moves.h"
#include "internals/perf.h"
#include "internals/perf_trial.h"

static DEFINE_PER_CPU(struct irq_work, notify_work);
static bool has_nmi_handler;

/* For the check that we learn of every move and reload. */
static bool checked, saw_pmu_enable;
static DEFINE_PER_CPU(unsigned int, overflows);
static DEFINE_PER_CPU(unsigned int, overflows_seen);

/* Whether a counter may change unseen, so that only an update can tell what it has counted. */
static bool distrusted;
static enum pmcd_x86_zeroing zeroing;

void pmcd_x86_pinned_note_zeroing(enum pmcd_x86_zeroing found)
{
	WRITE_ONCE(zeroing, found);
}

/* perf keeps a counter half of its range below zero, so zeroing it adds about that much. */
static void check_for_zeroing(struct pmcd_counter *counter, u64 total)
{
	if (total - counter->total > counter->mask / 4)
		pmcd_counter_gap(counter, PMCD_GAP_COUNTER);
}

static noinline void update_while_off(struct pmcd_counter *counter, struct perf_event *event)
{
	counter->lost = x86_perf_is_lost(event);
	if (counter->lost)
		pmcd_counter_gap(counter, PMCD_GAP_COUNTER);
	counter->user_readable = false;
	counter->kernel_readable = false;
	counter->total = pmcd_perf_count(event);
}

/* This is not inline, because usually the counter has not moved since the last update. */
static noinline void update_place(struct pmcd_counter *counter, struct perf_event *event, int index)
{
	counter->lost = x86_core(counter->cpu)->unbacked & BIT_ULL(index);
	x86_place(counter, index);
	if (counter->lost)
		pmcd_counter_gap(counter, PMCD_GAP_COUNTER);
	if (x86_perf_is_hidden(event, counter->cpu))
		counter->user_readable = false;
	if (counter->lost || distrusted || zeroing == ZEROING_SUSPECTED) {
		counter->user_readable = false;
		counter->kernel_readable = false;
	}
}

static void pinned_update(struct pmcd_counter *counter)
{
	struct perf_event *event = ((struct x86_counter *)counter->data)->event;
	int index = x86_perf_index(event);
	u64 count, prev, total;

	if (unlikely(index < 0)) {
		update_while_off(counter, event);
		return;
	}
	if (unlikely(!counter->user_readable || counter->used_mask != BIT_ULL(index) ||
		     x86_perf_is_hidden(event, counter->cpu) || distrusted ||
		     zeroing == ZEROING_SUSPECTED))
		update_place(counter, event, index);

	do {
		count = pmcd_perf_count(event);
		prev = x86_perf_prev_count(event);
		barrier();
		counter->prev = native_read_pmc(counter->slot);
		barrier();
	} while (count != pmcd_perf_count(event) ||
		 prev != x86_perf_prev_count(event));
	total = count + ((counter->prev - prev) & counter->mask);

	if (unlikely(zeroing != ZEROING_ABSENT))
		check_for_zeroing(counter, total);
	counter->total = total;
}

static bool has_bits(u32 msr, u64 bits)
{
	u64 value;

	return !rdmsrq_safe(msr, &value) && value & bits;
}

/* Only the registers can tell, because perf's NMI stops the counters through no operation. */
bool pmcd_x86_pinned_is_stopped(const struct pmcd_counter *counter)
{
	int index = x86_perf_index(((const struct x86_counter *)counter->data)->event);
	const struct x86_core *core = x86_core(counter->cpu);
	bool has_global = core->version >= 2;

	if (index < 0 || (has_global && !has_bits(global_msr(core), BIT_ULL(index))))
		return true;
	if (has_global && core->intel)
		return false;
	/* Before Linux 5.19, perf uses the event selects even where AMD has a global control. */
	return !has_bits(select_msr(core, index), SELECT_ENABLE);
}

/* perf stops all of its counters together, so the first of ours speaks for the rest. */
static bool perf_is_stopped(void)
{
	struct list_head *counters = this_cpu_ptr(&pmcd_x86_counters);
	struct x86_counter *ours;

	list_for_each_entry_lockless(ours, counters, node) {
		if (ours->method == &pmcd_x86_pinned && x86_perf_index(ours->event) >= 0)
			return pmcd_x86_pinned_is_stopped(ours->counter);
	}
	return false;
}

/*
 * Tells open access if its counter has moved. Merely being inactive is no move: that happens at
 * each entry to a guest that is lent the PMU, and an IPI would make the guest exit again.
 */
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
		/* A read by perf advances both numbers alike. Only a reload changes the offset. */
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
	/* An NMI that comes meanwhile marks the terms as stale again. */
	pmcd_cpu_begin_moves();
	pmcd_cpu_mark_stale(false);
	pmcd_cpu_notify();
	pmcd_cpu_end_moves();
}

static void wrapped_pmu_enable(struct pmu *pmu)
{
	unsigned long flags;

	if (unlikely(!checked))
		saw_pmu_enable = true;
	local_irq_save(flags);
	pmcd_cpu_begin_moves();
	pmcd_x86_perf_enable(pmu);
	pmcd_cpu_note_restart();
	/* In an NMI, on_nmi() is still to come, and knows what was interrupted. */
	if (!in_nmi() && anything_moved(true))
		pmcd_cpu_notify();
	pmcd_cpu_end_moves();
	local_irq_restore(flags);
}

/* Registered after perf's handler, so it runs after it, at every NMI. */
static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	__this_cpu_write(overflows_seen, __this_cpu_read(overflows));
	/* If the NMI has interrupted perf's own work, the counters stay stopped after it. */
	if (regs->flags & X86_EFLAGS_IF || !perf_is_stopped())
		pmcd_cpu_note_restart();
	if (!anything_moved(true))
		return NMI_DONE;

	/*
	 * If interrupts were off, we may have interrupted our own update. A self-interrupt then
	 * does the telling, and it arrives before any user code runs.
	 */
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

static void on_trial_overflow(void)
{
	__this_cpu_inc(overflows);
	if (!in_nmi())
		__this_cpu_dec(overflows_seen);
}

/* If perf has no counter for the trial, the next claim tries again. */
static int check_wrappers(int cpu)
{
	struct pmcd_perf_trial trial = { .on_overflow = on_trial_overflow };
	int result = pmcd_perf_run_trial(cpu, &trial);

	if (result <= 0)
		return result;
	checked = true;
	/* Under Xen PV the counters' interrupt is no NMI, and may not come in a short trial. */
	if (!pmcd_assume(PMCD_ASSUME_CALLBACKS, saw_pmu_enable) ||
	    !pmcd_assume(PMCD_ASSUME_NMI, !cpu_feature_enabled(X86_FEATURE_XENPV) &&
			 per_cpu(overflows, cpu) == per_cpu(overflows_seen, cpu)))
		WRITE_ONCE(distrusted, true);
	return 0;
}

static int watch_perf(int cpu)
{
	int err = has_nmi_handler ? 0 : register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);

	if (err)
		return err;
	has_nmi_handler = true;
	pmcd_x86_perf_wrap(x86_core(cpu)->pmu, wrapped_pmu_enable);
	if (pmcd_failed_assumptions() & PMCD_ASSUME_CALLBACKS) {
		WRITE_ONCE(distrusted, true);
		return 0;
	}
	return checked ? 0 : check_wrappers(cpu);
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

	if (event->type == PMCD_TYPE_RAW &&
	    event->config & ~counter->code[0] & (SELECT_INTEL_EQUAL | SELECT_INTEL_UMASK2))
		return pmcd_refuse(why, PMCD_REASON_EVENT_TOO_NEW);
	/* perf ignores it for an event that has no second register. */
	if (event->config1 && !counter->code[1])
		return pmcd_refuse(why, PMCD_REASON_EVENT_INVALID);
	/* perf checks its generic events against CPUID, but not its cache events. */
	return pmcd_x86_check_listed(counter->cpu, counter->code[0], why);
}

static bool is_unbacked(int cpu, const struct perf_event *event)
{
	int index = x86_perf_index(event);

	return index >= 0 && x86_core(cpu)->unbacked & BIT_ULL(index);
}

/* To make room for a @new event, perf may have moved an older one. */
static bool uses_unbacked(int cpu, const struct perf_event *new)
{
	struct x86_counter *ours;

	list_for_each_entry(ours, per_cpu_ptr(&pmcd_x86_counters, cpu), node)
		if (ours->method == &pmcd_x86_pinned && is_unbacked(cpu, ours->event))
			return true;
	return is_unbacked(cpu, new);
}

static int pinned_claim(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	const struct x86_core *core = x86_core(counter->cpu);
	struct perf_event_attr attr = attr_of(counter);
	struct x86_counter *ours = counter->data;
	struct perf_event *event;
	int err = watch_perf(counter->cpu);

	if (err)
		return pmcd_perf_refuse(err, why);
	/* perf hides the events of a CPU from user mode, where they would read as zero. */
	event = pmcd_perf_start_for(counter, &attr, core->intel ? SELECT_INTEL_HIDDEN : 0);
	if (IS_ERR(event))
		return pmcd_perf_refuse(PTR_ERR(event), why);
	if (uses_unbacked(counter->cpu, event)) {
		perf_event_release_kernel(event);
		return pmcd_refuse(why, PMCD_REASON_NO_COUNTER);
	}

	/* perf may be moving the event, so its index is left for the first update to read. */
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

void pmcd_x86_pinned_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(notify_work, cpu) = IRQ_WORK_INIT_HARD(notify_late);
}

void pmcd_x86_pinned_exit(void)
{
	int cpu;

	if (!has_nmi_handler)
		return;
	/* This waits for RCU, and so for wrappers too: perf calls them atomically. */
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	for_each_possible_cpu(cpu)
		irq_work_sync(per_cpu_ptr(&notify_work, cpu));
}
