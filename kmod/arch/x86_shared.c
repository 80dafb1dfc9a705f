// SPDX-License-Identifier: GPL-2.0
/*
 * Counters beside perf: each is a pinned kernel event. perf moves and reloads
 * them without a word, in two places: when it enables the PMU, and in its NMI.
 * We look after both, and tell the pages before user space runs.
 */
#include <linux/irq_work.h>
#include <linux/rculist.h>
#include <linux/smp.h>
#include <asm/nmi.h>

#include "perf.h"
#include "x86.h"

/* In code[0]: a set's event is too young to keep its counter, so open access has its own. */
#define CODE_OPEN	BIT_ULL(62)

/* All of a hybrid CPU's PMUs share it. It stays, for wrappers that are still running. */
static void (*perf_pmu_enable_op)(struct pmu *pmu);
static DEFINE_PER_CPU(struct irq_work, republish_work);

/* Returns -1 unless it is on a counter. From BTS up, perf's indices are make-believe. */
static int index_of(const struct perf_event *event)
{
	int index = READ_ONCE(event->hw.idx);

	if (READ_ONCE(event->state) != PERF_EVENT_STATE_ACTIVE || index >= INTEL_PMC_IDX_FIXED_BTS)
		return -1;
	return index;
}

/* A pinned event is merely inactive only while no user code can run. */
static bool is_lost(const struct perf_event *event)
{
	return index_of(event) < 0 && READ_ONCE(event->state) != PERF_EVENT_STATE_INACTIVE;
}

/* Linux 7.0 and 7.1 hide it again whenever they start it, unless rdpmc is 2. */
static bool is_hidden(const struct pmcd_counter *counter, const struct perf_event *event)
{
	return READ_ONCE(event->hw.config) & SELECT_INTEL_HIDDEN && x86_core(counter->cpu)->intel;
}

static void shared_fold(struct pmcd_counter *counter)
{
	struct perf_event *event = ((struct x86_counter *)counter->data)->event;
	int index = index_of(event);
	u64 count, prev;

	counter->lost = is_lost(event);
	if (index < 0) {
		if (counter->lost)
			pmcd_counter_gap(counter, PMCD_GAP_COUNTER);
		counter->user_readable = false;
		counter->kernel_readable = false;
		counter->total = local64_read(&event->count);
		return;
	}

	x86_place(counter, index);
	if (is_hidden(counter, event))
		counter->user_readable = false;
	do {
		count = local64_read(&event->count);
		prev = local64_read(&event->hw.prev_count);
		barrier();
		counter->prev = native_read_pmc(counter->slot);
		barrier();
	} while (count != local64_read(&event->count) ||
		 prev != local64_read(&event->hw.prev_count));
	counter->total = count + ((counter->prev - prev) & counter->mask);
}

/* A guest that is lent the PMU makes ours inactive at each entry, and an IPI would undo that. */
static void note_place(struct x86_counter *ours, int index)
{
	if (index == ours->last_place || (index < 0 && !is_lost(ours->event)))
		return;
	ours->last_place = index;
	if (ours->counter->open)
		pmcd_open_access_moved();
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

		if (ours->method != &pmcd_x86_shared)
			continue;
		/* perf's own reads advance these two alike. */
		offset = local64_read(&ours->event->count) -
			 local64_read(&ours->event->hw.prev_count);
		offset &= ours->counter->mask;
		index = index_of(ours->event);
		hidden = is_hidden(ours->counter, ours->event);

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

bool pmcd_x86_shared_moved(void)
{
	return anything_moved(false);
}

static void republish(struct irq_work *work)
{
	/* An NMI that comes meanwhile marks them again. */
	pmcd_cpu_begin_moves();
	pmcd_cpu_mark_stale(false);
	pmcd_cpu_republish();
	pmcd_cpu_end_moves();
}

static void wrapped_pmu_enable(struct pmu *pmu)
{
	unsigned long flags;

	local_irq_save(flags);
	pmcd_cpu_begin_moves();
	perf_pmu_enable_op(pmu);
	/* In an NMI, on_nmi() is still to come, and knows what was interrupted. */
	if (!in_nmi() && anything_moved(true))
		pmcd_cpu_republish();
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
		pmcd_cpu_republish();
	} else {
		pmcd_cpu_mark_stale(true);
		irq_work_queue(this_cpu_ptr(&republish_work));
	}
	return NMI_DONE;
}

static void hook(struct pmu *pmu)
{
	if (pmu->pmu_enable == wrapped_pmu_enable)
		return;
	perf_pmu_enable_op = pmu->pmu_enable;
	/* Whoever finds the wrapper must find what it wraps. */
	smp_store_release(&pmu->pmu_enable, wrapped_pmu_enable);
}

void pmcd_x86_shared_unhook(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct pmu *pmu = x86_core(cpu)->pmu;

		if (pmu && pmu->pmu_enable == wrapped_pmu_enable)
			WRITE_ONCE(pmu->pmu_enable, perf_pmu_enable_op);
	}
}

static struct perf_event_attr attr_of(const struct pmcd_counter *counter)
{
	struct perf_event_attr attr = pmcd_perf_attr(&counter->event);

	/* On a hybrid CPU, PERF_TYPE_RAW means the big cores. */
	if (attr.type == PERF_TYPE_RAW)
		attr.type = x86_core(counter->cpu)->pmu->type;
	return attr;
}

int pmcd_x86_shared_resolve(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	const struct pmcd_event *event = &counter->event;
	struct pmu *pmu = pmcd_x86_find_pmu(counter->cpu);
	struct perf_event_attr attr;
	struct perf_event *probe;

	if (IS_ERR(pmu))
		return pmcd_perf_refuse(PTR_ERR(pmu), why);
	if (event->type == PMCD_TYPE_RAW) {
		int err = pmcd_x86_check_raw(counter->cpu, event->config, why);

		if (err)
			return err;
	}

	attr = attr_of(counter);
	probe = pmcd_perf_create_for(counter, &attr);
	if (IS_ERR(probe))
		return pmcd_perf_refuse(PTR_ERR(probe), why);
	counter->code[0] = probe->hw.config | (counter->open ? CODE_OPEN : 0);
	counter->code[1] = probe->hw.extra_reg.config;
	pmcd_x86_keep_probe(probe);

	/* perf ignores it for an event that has no second register. */
	if (event->config1 && !counter->code[1])
		return pmcd_refuse(why, PMCD_REASON_EVENT_INVALID);
	/* It asks CPUID about its generic events, but not about its cache events. */
	return pmcd_x86_check_listed(counter->cpu, counter->code[0], why);
}

static int shared_claim(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	const struct x86_core *core = x86_core(counter->cpu);
	struct perf_event_attr attr = attr_of(counter);
	struct x86_counter *ours = counter->data;
	struct perf_event *event;

	hook(core->pmu);
	/* perf hides the events of a CPU from user mode, where they would read as zero. */
	event = pmcd_perf_start_for(counter, &attr, core->intel ? SELECT_INTEL_HIDDEN : 0);
	if (IS_ERR(event))
		return pmcd_perf_refuse(PTR_ERR(event), why);

	/* Its index may be in flux. The first fold checks that. */
	ours->event = event;
	counter->widened = true;
	return 0;
}

static void shared_release(struct pmcd_counter *counter)
{
	perf_event_release_kernel(((struct x86_counter *)counter->data)->event);
}

/*
 * perf does not restore the boot CPU's registers after a sleep. Stopping and
 * starting the event, each with the PMU disabled, makes it write them all.
 */
static void set_running(struct pmcd_counter *counter, bool running)
{
	struct perf_event *event = ((struct x86_counter *)counter->data)->event;

	if (index_of(event) < 0)
		return;
	event->pmu->pmu_disable(event->pmu);
	if (running)
		event->pmu->start(event, PERF_EF_RELOAD);
	else
		event->pmu->stop(event, PERF_EF_UPDATE);
	perf_pmu_enable_op(event->pmu);
}

static void shared_suspend(struct pmcd_counter *counter)
{
	set_running(counter, false);
}

static void shared_resume(struct pmcd_counter *counter)
{
	set_running(counter, true);
}

const struct x86_method pmcd_x86_shared = {
	.claim		= shared_claim,
	.release	= shared_release,
	.fold		= shared_fold,
	.suspend	= shared_suspend,
	.resume		= shared_resume,
};

/* The kernel's only pinned event that samples cycles. Kernel events have one owner. */
static bool is_watchdog(const struct perf_event *event, const struct perf_event *probe)
{
	return event->owner == probe->owner && event->attr.sample_period &&
	       event->attr.type == PERF_TYPE_HARDWARE &&
	       event->attr.config == PERF_COUNT_HW_CPU_CYCLES;
}

/* Only the pinned events of the CPU itself come before ours. */
int pmcd_x86_shared_holders(int cpu, struct pmcd_holder *holders)
{
	struct perf_event *probe = pmcd_perf_probe(cpu), *event;
	u64 watchdog = 0, others = 0;
	int found = 0;

	if (IS_ERR(probe))
		return 0;

	raw_spin_lock_irq(&probe->ctx->lock);
	list_for_each_entry(event, &probe->ctx->event_list, event_entry) {
		int index = index_of(event);

		if (event->pmu == probe->pmu && event->group_leader->attr.pinned &&
		    !pmcd_perf_counter(event) && index >= 0)
			*(is_watchdog(event, probe) ? &watchdog : &others) |= BIT_ULL(index);
	}
	raw_spin_unlock_irq(&probe->ctx->lock);
	perf_event_release_kernel(probe);

	if (watchdog)
		holders[found++] = (struct pmcd_holder){ PMCD_HOLDER_WATCHDOG, .slots = watchdog };
	if (others)
		holders[found++] = (struct pmcd_holder){ PMCD_HOLDER_PERF, .slots = others };
	return found;
}

int pmcd_x86_shared_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(republish_work, cpu) = IRQ_WORK_INIT_HARD(republish);
	return register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);
}

void pmcd_x86_shared_exit(void)
{
	int cpu;

	/* This waits for RCU, and so for wrappers too: perf calls them atomically. */
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	for_each_possible_cpu(cpu)
		irq_work_sync(per_cpu_ptr(&republish_work, cpu));
}
