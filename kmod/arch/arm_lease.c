// SPDX-License-Identifier: GPL-2.0
/*
 * Leases counters from perf's arm_pmu driver, which has no interface for that.
 * While we count, three of its operations are wrapped: one so that it places
 * no event on a leased slot, two so that what it does to the whole PMU spares
 * those slots.
 */
#include <linux/rculist.h>
#include <linux/slab.h>

#include "arm_lease.h"
#include "arm_regs.h"
#include "perf.h"

/* Without it, nothing waits for a task that was preempted inside a wrapper. */
#if defined(CONFIG_PREEMPTION) && !defined(CONFIG_TASKS_RCU)
#error "On a preemptible kernel, pmcdirect needs CONFIG_TASKS_RCU, which tracing or kprobes select"
#endif

/* One for each kind of core. A wrapper may still be running, so they last until unload. */
struct hook {
	struct arm_pmu *pmu;
	int (*get_event_idx)(struct pmu_hw_events *events, struct perf_event *event);
	void (*pmu_enable)(struct pmu *pmu);
	irqreturn_t (*handle_irq)(struct arm_pmu *pmu);
	struct list_head node;
};

static LIST_HEAD(hooks);
static DEFINE_PER_CPU(unsigned long, hidden_indices);

static struct hook *find_hook(const struct arm_pmu *pmu)
{
	struct hook *hook;

	list_for_each_entry_lockless(hook, &hooks, node) {
		if (hook->pmu == pmu)
			return hook;
	}
	return NULL;
}

/* Never called: it tells pmcd_lease_evict()'s event from all others. */
static void eviction_marker(struct perf_event *event, struct perf_sample_data *data,
			    struct pt_regs *regs)
{
}

/* The ARMv7 driver's code for cycles fits only the cycle counter. The architecture's fits any. */
static void free_from_cycle_slot(struct perf_event *event)
{
	if (IS_ENABLED(CONFIG_ARM) && event->attr.type == PERF_TYPE_HARDWARE &&
	    (event->hw.config_base & PMEVTYPER_EVENT) == PERF_ARMV7_CYCLES)
		event->hw.config_base ^= PERF_ARMV7_CYCLES ^ EVENT_CPU_CYCLES;
}

/* Such as 64-bit cycles for a reader in user space, where the others have 32 bits. */
static bool needs_cycle_slot(const struct hook *hook, struct perf_event *event)
{
	struct pmu_hw_events scratch;

	scratch.used_mask[0] = arm_pmu_to_indices(BIT(CYCLE_SLOT));
	return hook->get_event_idx(&scratch, event) < 0;
}

/*
 * The driver looks only at used_mask here. Elsewhere it expects an event
 * behind each bit, so the real mask must never show a lease.
 */
static int get_unleased_idx(const struct hook *hook, struct pmu_hw_events *events,
			    struct perf_event *event)
{
	unsigned long unavailable = events->used_mask[0] | __this_cpu_read(hidden_indices);
	struct pmu_hw_events scratch;
	int index;

	scratch.used_mask[0] = unavailable;
	index = hook->get_event_idx(&scratch, event);
	events->used_mask[0] |= scratch.used_mask[0] & ~unavailable;
	return index;
}

static int wrapped_get_event_idx(struct pmu_hw_events *events, struct perf_event *event)
{
	struct hook *hook = find_hook(to_arm_pmu(event->pmu));

	/* perf tries each new group on an empty PMU. Leases, like pinned events, may end. */
	if (events != raw_cpu_ptr(hook->pmu->hw_events))
		return hook->get_event_idx(events, event);
	if (event->overflow_handler == eviction_marker)
		return -EAGAIN;

	if (arm_pmu_to_slots(__this_cpu_read(hidden_indices)) & BIT(CYCLE_SLOT)) {
		free_from_cycle_slot(event);
		if (needs_cycle_slot(hook, event))
			pmcd_arm_vacate_cycle_slot();
	}
	return get_unleased_idx(hook, events, event);
}

static void wrapped_pmu_enable(struct pmu *pmu)
{
	struct hook *hook = find_hook(to_arm_pmu(pmu));
	struct pmcd_arm_saved saved;

	/* A task's events bring perf here for the other kinds of core too. */
	if (!cpumask_test_cpu(smp_processor_id(), &hook->pmu->supported_cpus)) {
		hook->pmu_enable(pmu);
		return;
	}

	pmcd_cpu_begin_moves();
	pmcd_arm_save(&saved);
	hook->pmu_enable(pmu);
	pmcd_arm_restore(&saved);
	pmcd_cpu_end_moves();
}

static irqreturn_t wrapped_handle_irq(struct arm_pmu *pmu)
{
	struct pmcd_arm_saved saved;
	irqreturn_t handled;

	pmcd_arm_save(&saved);
	handled = find_hook(pmu)->handle_irq(pmu);
	pmcd_arm_restore(&saved);
	return handled;
}

int pmcd_lease_hook(struct arm_pmu *pmu)
{
	struct hook *hook = find_hook(pmu);

	if (!hook) {
		hook = kmalloc(sizeof(*hook), GFP_KERNEL);
		if (!hook)
			return -ENOMEM;
		hook->pmu = pmu;
		hook->get_event_idx = pmu->get_event_idx;
		hook->pmu_enable = pmu->pmu.pmu_enable;
		hook->handle_irq = pmu->handle_irq;
		list_add_rcu(&hook->node, &hooks);
		/* Whoever finds a wrapper must find its hook, and perf has no barrier. */
		kick_all_cpus_sync();
	}
	if (pmu->handle_irq == wrapped_handle_irq)
		return 0;

	WRITE_ONCE(pmu->get_event_idx, wrapped_get_event_idx);
	WRITE_ONCE(pmu->pmu.pmu_enable, wrapped_pmu_enable);
	WRITE_ONCE(pmu->handle_irq, wrapped_handle_irq);
	return 0;
}

void pmcd_lease_unhook(void)
{
	struct hook *hook;

	list_for_each_entry(hook, &hooks, node) {
		WRITE_ONCE(hook->pmu->get_event_idx, hook->get_event_idx);
		WRITE_ONCE(hook->pmu->pmu.pmu_enable, hook->pmu_enable);
		WRITE_ONCE(hook->pmu->handle_irq, hook->handle_irq);
	}
}

void pmcd_lease_exit(void)
{
	struct hook *hook, *following;

	if (list_empty(&hooks))
		return;

	/* Wrappers run in preemptible tasks, and in interrupts of the idle task. */
	synchronize_rcu_tasks();
	synchronize_rcu();
	list_for_each_entry_safe(hook, following, &hooks, node)
		kfree(hook);
}

struct arm_pmu *pmcd_lease_find_pmu(int cpu)
{
	struct pmu *pmu = pmcd_perf_find_pmu(cpu);

	return IS_ERR(pmu) ? ERR_CAST(pmu) : to_arm_pmu(pmu);
}

const struct pmu *pmcd_lease_pmu(const struct arm_pmu *pmu)
{
	return pmu ? &pmu->pmu : NULL;
}

/* A hypervisor may have kept some, and with SMT the cycle counter may mislead. */
unsigned long pmcd_lease_usable_slots(const struct arm_pmu *pmu)
{
	return arm_pmu_to_slots(arm_pmu_indices(pmu)) &
	       ~(arm_pmu_avoids_pmccntr(pmu) ? BIT(CYCLE_SLOT) : 0);
}

/* Asks the driver, so that names and modes mean here what they mean to perf. */
int pmcd_lease_encode(int cpu, const struct pmcd_event *event, u64 *code)
{
	struct perf_event_attr attr = pmcd_perf_attr(event);
	struct perf_event *probe;

	attr.exclude_hv = 1;
	probe = pmcd_perf_create(cpu, &attr, NULL, NULL);
	if (IS_ERR(probe))
		return PTR_ERR(probe);
	*code = probe->hw.config_base;
	perf_event_release_kernel(probe);
	return 0;
}

/*
 * Moves perf's events off hidden slots. A new pinned event makes perf take all
 * others off the CPU and place them again. This one is the last of its kind to
 * be tried, and is refused, so it displaces none of them.
 */
int pmcd_lease_evict(int cpu)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_HARDWARE, .pinned = 1 };
	struct perf_event *event = pmcd_perf_create(cpu, &attr, eviction_marker, NULL);

	if (IS_ERR(event))
		return PTR_ERR(event);
	perf_event_release_kernel(event);
	return 0;
}

/* From now on perf places no event on @slots, or with @all on any. */
void pmcd_lease_hide(struct arm_pmu *pmu, unsigned long slots, bool all)
{
	if (pmu)
		__this_cpu_write(hidden_indices,
				 all ? arm_pmu_indices(pmu) : arm_pmu_to_indices(slots));
}

unsigned long pmcd_lease_perf_slots(struct arm_pmu *pmu)
{
	return pmu ? arm_pmu_to_slots(this_cpu_ptr(pmu->hw_events)->used_mask[0]) : 0;
}

unsigned long pmcd_lease_pinned_slots(struct arm_pmu *pmu)
{
	struct pmu_hw_events *events;
	unsigned long pinned = 0;
	unsigned int index;

	if (!pmu)
		return 0;
	events = this_cpu_ptr(pmu->hw_events);
	for_each_set_bit(index, events->used_mask, ARMPMU_MAX_HWEVENTS) {
		/* A chained pair is recorded at its upper half. Krait has bits with no event. */
		struct perf_event *event = events->events[index] ?: events->events[index + 1];

		if (event && event->group_leader->attr.pinned)
			pinned |= BIT(index);
	}
	return arm_pmu_to_slots(pinned);
}

/* Whether perf has an event on the cycle counter that could go nowhere else. */
bool pmcd_lease_perf_needs_cycle_slot(struct arm_pmu *pmu)
{
	struct perf_event *event;

	if (!(pmcd_lease_perf_slots(pmu) & BIT(CYCLE_SLOT)))
		return false;
	event = this_cpu_ptr(pmu->hw_events)->events[__ffs(arm_pmu_to_indices(BIT(CYCLE_SLOT)))];
	return event && needs_cycle_slot(find_hook(pmu), event);
}
