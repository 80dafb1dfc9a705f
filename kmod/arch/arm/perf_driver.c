// SPDX-License-Identifier: GPL-2.0
/*
 * All that reaches into private state of perf's arm_pmu driver. Check it against the source
 * of a new kernel.
 *
 * The driver has no interface for reserving counters. While we count, three of its
 * operations are wrapped: one so that it places no event on a reserved slot, and two so
 * that what it does to the whole PMU spares those slots.
 */
#include <linux/kprobes.h>
#include <linux/rculist.h>
#include <linux/slab.h>

#include "arch/arm/perf_driver.h"
#include "arch/arm/regs.h"
#include "compat/compat.h"
#include "core/moves.h"
#include "internals/perf.h"

/* Without it, nothing waits for a task that was preempted inside a wrapper. */
#if defined(CONFIG_PREEMPTION) && !defined(CONFIG_TASKS_RCU)
#error "On a preemptible kernel, pmcdirect needs CONFIG_TASKS_RCU, which tracing or kprobes select"
#endif

/* One for each kind of core. A wrapper may still be running, so they last until unload. */
struct wrapped_driver {
	struct arm_pmu *pmu;
	int (*get_event_idx)(struct pmu_hw_events *events, struct perf_event *event);
	void (*pmu_enable)(struct pmu *pmu);
	irqreturn_t (*handle_irq)(struct arm_pmu *pmu);
	struct list_head node;
};

static struct pmcd_arm_perf_callbacks callbacks;
static LIST_HEAD(drivers);
static DEFINE_PER_CPU(unsigned long, reserved_indices);

static struct wrapped_driver *find_driver(const struct arm_pmu *pmu)
{
	struct wrapped_driver *driver;

	list_for_each_entry_lockless(driver, &drivers, node) {
		if (driver->pmu == pmu)
			return driver;
	}
	return NULL;
}

/* Never called: it tells pmcd_arm_perf_evict()'s event from all others. */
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
static bool needs_cycle_slot(const struct wrapped_driver *driver, struct perf_event *event)
{
	struct pmu_hw_events scratch;

	scratch.used_mask[0] = arm_pmu_to_indices(BIT(CYCLE_SLOT));
	return driver->get_event_idx(&scratch, event) < 0;
}

/*
 * The driver looks only at used_mask here. Elsewhere it expects an event
 * behind each bit, so the real mask must never show a reservation.
 */
static int get_unreserved_idx(const struct wrapped_driver *driver, struct pmu_hw_events *events,
			      struct perf_event *event)
{
	unsigned long unavailable = events->used_mask[0] | __this_cpu_read(reserved_indices);
	struct pmu_hw_events scratch;
	int index;

	scratch.used_mask[0] = unavailable;
	index = driver->get_event_idx(&scratch, event);
	events->used_mask[0] |= scratch.used_mask[0] & ~unavailable;
	return index;
}

static int wrapped_get_event_idx(struct pmu_hw_events *events, struct perf_event *event)
{
	struct wrapped_driver *driver = find_driver(to_arm_pmu(event->pmu));

	/* perf tries each new group on an empty PMU. Reservations may end, like pinned events. */
	if (events != raw_cpu_ptr(driver->pmu->hw_events))
		return driver->get_event_idx(events, event);
	if (event->overflow_handler == eviction_marker)
		return -EAGAIN;

	if (arm_pmu_to_slots(__this_cpu_read(reserved_indices)) & BIT(CYCLE_SLOT)) {
		free_from_cycle_slot(event);
		if (needs_cycle_slot(driver, event))
			callbacks.vacate_cycle_slot();
	}
	return get_unreserved_idx(driver, events, event);
}

static void wrapped_pmu_enable(struct pmu *pmu)
{
	struct wrapped_driver *driver = find_driver(to_arm_pmu(pmu));
	struct pmcd_arm_saved saved;

	/* A task's events bring perf here for the other kinds of core too. */
	if (!cpumask_test_cpu(smp_processor_id(), &driver->pmu->supported_cpus)) {
		driver->pmu_enable(pmu);
		return;
	}

	pmcd_cpu_begin_moves();
	callbacks.save(&saved);
	driver->pmu_enable(pmu);
	callbacks.restore(&saved);
	pmcd_cpu_end_moves();
}

static irqreturn_t wrapped_handle_irq(struct arm_pmu *pmu)
{
	struct pmcd_arm_saved saved;
	irqreturn_t handled;

	callbacks.save(&saved);
	handled = find_driver(pmu)->handle_irq(pmu);
	callbacks.restore(&saved);
	return handled;
}

int pmcd_arm_perf_wrap(struct arm_pmu *pmu)
{
	struct wrapped_driver *driver = find_driver(pmu);

	if (!driver) {
		driver = kmalloc(sizeof(*driver), GFP_KERNEL);
		if (!driver)
			return -ENOMEM;
		driver->pmu = pmu;
		driver->get_event_idx = pmu->get_event_idx;
		driver->pmu_enable = pmu->pmu.pmu_enable;
		driver->handle_irq = pmu->handle_irq;
		list_add_rcu(&driver->node, &drivers);
		/* Whoever finds a wrapper must find its driver, and perf has no barrier. */
		kick_all_cpus_sync();
	}
	if (pmu->handle_irq == wrapped_handle_irq)
		return 0;

	WRITE_ONCE(pmu->get_event_idx, wrapped_get_event_idx);
	WRITE_ONCE(pmu->pmu.pmu_enable, wrapped_pmu_enable);
	WRITE_ONCE(pmu->handle_irq, wrapped_handle_irq);
	return 0;
}

void pmcd_arm_perf_unwrap(void)
{
	struct wrapped_driver *driver;

	list_for_each_entry(driver, &drivers, node) {
		WRITE_ONCE(driver->pmu->get_event_idx, driver->get_event_idx);
		WRITE_ONCE(driver->pmu->pmu.pmu_enable, driver->pmu_enable);
		WRITE_ONCE(driver->pmu->handle_irq, driver->handle_irq);
	}
}

struct arm_pmu *pmcd_arm_perf_find_pmu(int cpu)
{
	struct pmu *pmu = pmcd_perf_find_pmu(cpu);

	return IS_ERR(pmu) ? ERR_CAST(pmu) : to_arm_pmu(pmu);
}

const struct pmu *pmcd_arm_perf_pmu(const struct arm_pmu *pmu)
{
	return pmu ? &pmu->pmu : NULL;
}

/* A hypervisor may have kept some, and with SMT the cycle counter may mislead. */
unsigned long pmcd_arm_perf_usable_slots(const struct arm_pmu *pmu)
{
	return arm_pmu_to_slots(arm_pmu_indices(pmu)) &
	       ~(arm_pmu_avoids_pmccntr(pmu) ? BIT(CYCLE_SLOT) : 0);
}

/* Asks the driver, so that names and modes mean here what they mean to perf. */
int pmcd_arm_perf_encode(int cpu, const struct pmcd_event *event, u64 *code)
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
 * Moves perf's events off reserved slots. A new pinned event makes perf take all
 * others off the CPU and place them again. This one is the last of its kind to
 * be tried, and is refused, so it displaces none of them.
 */
int pmcd_arm_perf_evict(int cpu)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_HARDWARE, .pinned = 1 };
	struct perf_event *event = pmcd_perf_create(cpu, &attr, eviction_marker, NULL);

	if (IS_ERR(event))
		return PTR_ERR(event);
	perf_event_release_kernel(event);
	return 0;
}

/* From now on perf places no event on @slots, or with @all on any. */
void pmcd_arm_perf_reserve(struct arm_pmu *pmu, unsigned long slots, bool all)
{
	if (pmu)
		__this_cpu_write(reserved_indices,
				 all ? arm_pmu_indices(pmu) : arm_pmu_to_indices(slots));
}

unsigned long pmcd_arm_perf_slots(struct arm_pmu *pmu)
{
	return pmu ? arm_pmu_to_slots(this_cpu_ptr(pmu->hw_events)->used_mask[0]) : 0;
}

unsigned long pmcd_arm_perf_pinned_slots(struct arm_pmu *pmu)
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
bool pmcd_arm_perf_needs_cycle_slot(struct arm_pmu *pmu)
{
	struct perf_event *event;

	if (!(pmcd_arm_perf_slots(pmu) & BIT(CYCLE_SLOT)))
		return false;
	event = this_cpu_ptr(pmu->hw_events)->events[__ffs(arm_pmu_to_indices(BIT(CYCLE_SLOT)))];
	return event && needs_cycle_slot(find_driver(pmu), event);
}

u64 pmcd_arm_perf_used_mask(const struct perf_event *event)
{
	int index = pmcd_perf_index(event);

	return index < 0 ? 0 : arm_pmu_to_slots(BIT(index));
}

static int before_perf_revokes(struct kretprobe_instance *call, struct pt_regs *regs)
{
	callbacks.before_revoke();
	return 0;
}

static int after_perf_revokes(struct kretprobe_instance *call, struct pt_regs *regs)
{
	callbacks.after_revoke();
	return 0;
}

static int after_bare_revoke(struct kprobe *probe, struct pt_regs *regs)
{
	callbacks.after_unseen_revoke();
	return 0;
}

/*
 * Writing 0 to kernel.perf_user_access clears PMUSERENR_EL0 on every CPU, under
 * the feet of running readers, and through no operation that we could wrap.
 */
#define REVOKE_FUNCTION	"armv8pmu_disable_user_access_ipi"

static struct kretprobe revoke_probe = {
	.kp.symbol_name	= REVOKE_FUNCTION,
	.entry_handler	= before_perf_revokes,
	.handler	= after_perf_revokes,
};

/* With no prologue for ftrace or BTI, it starts with the write, which takes no probe. */
static struct kprobe bare_revoke_probe = {
	.symbol_name	= REVOKE_FUNCTION,
	.offset		= 4,
	.pre_handler	= after_bare_revoke,
};

static bool revoke_probed, bare_revoke_probed;

void pmcd_arm_perf_init(const struct pmcd_arm_perf_callbacks *given)
{
	int err;

	callbacks = *given;
	if (!PERF_SETS_ACCESS)
		return;

	err = register_kretprobe(&revoke_probe);
	revoke_probed = !err;
	if (err == -EINVAL) {
		err = register_kprobe(&bare_revoke_probe);
		bare_revoke_probed = !err;
	}
	if (err && err != -ENOENT)
		pr_info("no kprobe (%d): do not clear kernel.perf_user_access while counting\n",
			err);
}

void pmcd_arm_perf_exit(void)
{
	struct wrapped_driver *driver, *following;

	if (revoke_probed)
		unregister_kretprobe(&revoke_probe);
	if (bare_revoke_probed)
		unregister_kprobe(&bare_revoke_probe);
	if (list_empty(&drivers))
		return;

	/* Wrappers run in preemptible tasks, and in interrupts of the idle task. */
	synchronize_rcu_tasks();
	synchronize_rcu();
	list_for_each_entry_safe(driver, following, &drivers, node)
		kfree(driver);
}
