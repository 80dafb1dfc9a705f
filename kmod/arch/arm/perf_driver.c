// SPDX-License-Identifier: GPL-2.0
/*
 * All that reaches into private state of perf's arm_pmu driver, with perf_revoke.c. Check it
 * against the source of a new kernel.
 *
 * The driver has no interface for reserving counters. While we count, three of its
 * operations are wrapped: one so that it places no event on a reserved slot, and two so
 * that what it does to the whole PMU spares those slots.
 */
#include <linux/rculist.h>
#include <linux/slab.h>

#include "arch/arm/perf_driver.h"
#include "arch/arm/perf_revoke.h"
#include "arch/arm/regs.h"
#include "base/assumptions.h"
#include "compat/compat.h"
#include "core/moves.h"
#include "internals/perf.h"
#include "internals/perf_trial.h"

/* One for each kind of core. A wrapper may still be running, so they last until unload. */
struct wrapped_driver {
	struct arm_pmu *pmu;
	int (*get_event_idx)(struct pmu_hw_events *events, struct perf_event *event);
	void (*pmu_enable)(struct pmu *pmu);
	irqreturn_t (*handle_irq)(struct arm_pmu *pmu);
	bool wrapped;
	bool checked;
	bool saw_get_event_idx;
	bool saw_pmu_enable;
	struct list_head node;
};

static struct pmcd_arm_perf_callbacks callbacks;
static LIST_HEAD(drivers);
static DEFINE_PER_CPU(unsigned long, reserved_indices);
static DEFINE_PER_CPU(bool, in_handle_irq);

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

/*
 * Whether @event fits only the cycle counter. 64-bit cycles for a reader in user space do, if
 * the general counters have 32 bits.
 */
static bool needs_cycle_slot(const struct wrapped_driver *driver, struct perf_event *event)
{
	struct pmu_hw_events scratch = { .percpu_pmu = driver->pmu };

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
	struct pmu_hw_events scratch = { .percpu_pmu = driver->pmu };
	int index;

	scratch.used_mask[0] = unavailable;
	index = driver->get_event_idx(&scratch, event);
	events->used_mask[0] |= scratch.used_mask[0] & ~unavailable;
	return index;
}

static int wrapped_get_event_idx(struct pmu_hw_events *events, struct perf_event *event)
{
	struct wrapped_driver *driver = find_driver(to_arm_pmu(event->pmu));

	/*
	 * perf tries each new group on an imaginary, empty PMU. That trial ignores pinned
	 * events, which may end, and so it ignores our reservations too.
	 */
	if (events != raw_cpu_ptr(driver->pmu->hw_events))
		return driver->get_event_idx(events, event);
	if (unlikely(!driver->checked))
		driver->saw_get_event_idx = true;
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

	if (unlikely(!driver->checked))
		driver->saw_pmu_enable = true;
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
	__this_cpu_write(in_handle_irq, true);
	handled = find_driver(pmu)->handle_irq(pmu);
	__this_cpu_write(in_handle_irq, false);
	callbacks.restore(&saved);
	return handled;
}

/* The counter that the driver has started must be the one that its mask seems to say. */
static void check_numbering(const struct perf_event *event)
{
	unsigned long slot = pmcd_arm_perf_used_mask(event);

	pmcd_assume(PMCD_ASSUME_DRIVER,
		    slot & pmcd_arm_perf_slots(to_arm_pmu(event->pmu)) & read_pmu(PMCNTENSET));
}

static void check_interrupt(void)
{
	if (!__this_cpu_read(in_handle_irq))
		pmcd_assume(PMCD_ASSUME_CALLBACKS, false);
}

/* If perf has no counter for the trial, the next request tries again. */
static int check_wrappers(struct wrapped_driver *driver, int cpu)
{
	struct pmcd_perf_trial trial = { check_numbering, check_interrupt };
	struct pmcd_arm_unused unused;
	int result;

	smp_call_function_single(cpu, callbacks.note_unused, &unused, true);
	result = pmcd_perf_run_trial(cpu, &trial);
	smp_call_function_single(cpu, callbacks.put_back_unused, &unused, true);
	if (result <= 0)
		return result;
	pmcd_assume(PMCD_ASSUME_CALLBACKS, driver->saw_get_event_idx && driver->saw_pmu_enable);
	driver->checked = true;
	return 0;
}

static void wrap(struct wrapped_driver *driver)
{
	struct arm_pmu *pmu = driver->pmu;

	pmcd_perf_replace(pmu->get_event_idx, driver->get_event_idx, wrapped_get_event_idx);
	pmcd_perf_replace(pmu->pmu.pmu_enable, driver->pmu_enable, wrapped_pmu_enable);
	pmcd_perf_replace(pmu->handle_irq, driver->handle_irq, wrapped_handle_irq);
	driver->wrapped = true;
}

static struct wrapped_driver *add_driver(struct arm_pmu *pmu)
{
	struct wrapped_driver *driver = kzalloc(sizeof(*driver), GFP_KERNEL);

	if (!driver)
		return NULL;
	driver->pmu = pmu;
	driver->get_event_idx = pmu->get_event_idx;
	driver->pmu_enable = pmu->pmu.pmu_enable;
	driver->handle_irq = pmu->handle_irq;
	list_add_rcu(&driver->node, &drivers);
	/* Whoever finds a wrapper must find its driver, and perf has no barrier. */
	kick_all_cpus_sync();
	return driver;
}

/*
 * The caller must not hold cpus_read_lock(), which kprobes take themselves. ARMv7's driver
 * revokes nothing.
 */
void pmcd_arm_perf_try_revoke_probe(void)
{
	struct wrapped_driver *driver;

	if (pmcd_arm_perf_revoke_probe_was_tried())
		return;
	list_for_each_entry_lockless(driver, &drivers, node) {
		if (strncmp(driver->pmu->name, "armv7", 5))
			pmcd_arm_perf_watch_revokes(&callbacks.revoke);
	}
}

/* @cpu is one that @pmu serves. Returns -EPROTO if the driver is not as we assume. */
int pmcd_arm_perf_wrap(struct arm_pmu *pmu, int cpu)
{
	const u32 needed = PMCD_ASSUME_DRIVER | PMCD_ASSUME_CALLBACKS;
	struct wrapped_driver *driver = find_driver(pmu) ?: add_driver(pmu);
	int err;

	if (!driver)
		return -ENOMEM;
	if (pmcd_failed_assumptions() & needed)
		return -EPROTO;
	if (!driver->wrapped)
		wrap(driver);
	err = driver->checked ? 0 : check_wrappers(driver, cpu);
	return pmcd_failed_assumptions() & needed ? -EPROTO : err;
}

void pmcd_arm_perf_unwrap(void)
{
	struct wrapped_driver *driver;

	list_for_each_entry(driver, &drivers, node) {
		struct arm_pmu *pmu = driver->pmu;

		if (!driver->wrapped)
			continue;
		pmcd_perf_put_back(pmu->get_event_idx, driver->get_event_idx,
				   wrapped_get_event_idx);
		pmcd_perf_put_back(pmu->pmu.pmu_enable, driver->pmu_enable, wrapped_pmu_enable);
		pmcd_perf_put_back(pmu->handle_irq, driver->handle_irq, wrapped_handle_irq);
		driver->wrapped = false;
	}
}

/* Returns -ENOENT if perf has no driver, and -EPROTO if it has one of another kind. */
struct arm_pmu *pmcd_arm_perf_find_pmu(int cpu)
{
	struct pmu *pmu = pmcd_perf_find_pmu(cpu);
	bool is_arm_pmu;

	if (IS_ERR(pmu))
		return ERR_CAST(pmu);
	is_arm_pmu = !strncmp(pmu->name, "armv", 4) && to_arm_pmu(pmu)->name == pmu->name &&
		     cpumask_test_cpu(cpu, &to_arm_pmu(pmu)->supported_cpus);
	return pmcd_assume(PMCD_ASSUME_DRIVER, is_arm_pmu) ? to_arm_pmu(pmu) : ERR_PTR(-EPROTO);
}

bool pmcd_arm_perf_has_filters(const struct arm_pmu *pmu)
{
	return pmu->set_event_filter;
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
int pmcd_arm_perf_encode(const struct pmcd_counter *counter, u64 *code)
{
	struct perf_event_attr attr = pmcd_perf_attr(&counter->event);
	struct perf_event *probe;

	attr.exclude_hv = 1;
	if (counter->unfiltered)
		pmcd_perf_drop_filters(&attr);
	probe = pmcd_perf_create(counter->cpu, &attr, NULL, NULL);
	if (IS_ERR(probe))
		return PTR_ERR(probe);
	*code = probe->hw.config_base;
	perf_event_release_kernel(probe);
	return 0;
}

/*
 * Moves perf's events off reserved slots. A new pinned event makes perf take all others off the
 * CPU and place them again. Ours is the last pinned event to be tried, and the wrapper refuses
 * it, so it displaces none of them.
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

void pmcd_arm_perf_init(const struct pmcd_arm_perf_callbacks *given)
{
	callbacks = *given;
}

void pmcd_arm_perf_exit(void)
{
	struct wrapped_driver *driver, *following;

	if (list_empty(&drivers))
		return;
	pmcd_arm_perf_unwatch_revokes();
	pmcd_perf_wait_for_callbacks();
	list_for_each_entry_safe(driver, following, &drivers, node)
		kfree(driver);
}
