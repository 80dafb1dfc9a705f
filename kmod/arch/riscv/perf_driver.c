// SPDX-License-Identifier: GPL-2.0
/*
 * All that reaches into private state of perf's SBI driver. Check it against the source of
 * a new kernel.
 *
 * While we count, three of the driver's operations are wrapped: one to choose the counter,
 * and two to learn when the driver starts and stops ours, and to keep it from undoing the
 * user access. So is its interrupt handler.
 */
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/perf/riscv_pmu.h>
#include <linux/smp.h>
#include <asm/sbi.h>

#include "arch/riscv/firmware.h"
#include "arch/riscv/method.h"
#include "arch/riscv/perf_driver.h"
#include "arch/riscv/user_access.h"
#include "base/assumptions.h"
#include "base/counter.h"
#include "core/cpu.h"
#include "core/moves.h"
#include "core/wraps.h"
#include "internals/perf.h"

struct sbi_cpu {
	bool exclusive;
	bool asleep;
	bool in_handler;
	u64 running;				/* ours, by the firmware's index */
	u64 lost;				/* ours that firmware would not set up again */
	u64 fixed_counts[INSTRET_SLOT + 1];	/* they carry on from there, like a clock */
};

static DEFINE_PER_CPU(struct sbi_cpu, sbi_cpus);

/* The driver, and a copy of its own operations. */
static struct riscv_pmu *driver;
static int (*perf_get_idx)(struct perf_event *event);
static void (*perf_start)(struct perf_event *event, u64 value);
static void (*perf_stop)(struct perf_event *event, unsigned long flags);
static struct irqaction *overflow_action;
static irq_handler_t perf_handler;
static bool under_kvm, wrapped, saw_get_idx;

static bool set_up_on(struct perf_event *event, int index)
{
	return pmcd_riscv_firmware_configure(index, &event->attr, event->hw.event_base,
					     event->hw.config);
}

/* Left to itself, firmware would rather use up a general counter. */
static int get_fixed_idx(struct perf_event *event, unsigned int slot)
{
	unsigned long *used = this_cpu_ptr(driver->hw_events)->used_hw_ctrs;
	int index = 0;

	while (index < BITS_PER_LONG && pmcd_riscv_used_mask(index) != BIT(slot))
		index++;
	if (index == BITS_PER_LONG || test_bit(index, used) || pmcd_riscv_is_too_narrow(index) ||
	    !set_up_on(event, index))
		return -EBUSY;
	set_bit(index, used);
	return index;
}

/* KVM answers cycles and instructions with the fixed counter, and restarts it even if in use. */
static bool would_restart_fixed(const struct perf_event *event)
{
	unsigned long *used = this_cpu_ptr(driver->hw_events)->used_hw_ctrs;

	return (event->hw.event_base == SBI_PMU_HW_CPU_CYCLES && test_bit(CYCLE_SLOT, used)) ||
	       (event->hw.event_base == SBI_PMU_HW_INSTRUCTIONS && test_bit(INSTRET_SLOT, used));
}

/* As a last resort firmware offers a fixed counter, and changes its filter even if it is ours. */
static int get_any_idx(struct perf_event *event)
{
	struct perf_event **events = this_cpu_ptr(driver->hw_events)->events;
	int result, index;

	if (under_kvm)
		return would_restart_fixed(event) ? -EBUSY : perf_get_idx(event);

	result = perf_get_idx(event);
	for (index = 0; result < 0 && index < BITS_PER_LONG; index++)
		if (pmcd_riscv_used_mask(index) & FIXED_SLOTS && events[index] &&
		    pmcd_perf_counter(events[index]))
			set_up_on(events[index], index);
	return result;
}

static int wrapped_get_idx(struct perf_event *event)
{
	struct pmcd_counter *counter = pmcd_perf_counter(event);
	int index;

	if (counter)
		saw_get_idx = true;
	/* With kernel.perf_user_access=2, the driver would insist on a fixed counter. */
	if (pmcd_perf_is_ours(event))
		event->hw.flags = 0;
	if (!counter)
		return __this_cpu_read(sbi_cpus.exclusive) ? -EBUSY : get_any_idx(event);
	if (counter->code[0] & CODE_FIXED)
		return get_fixed_idx(event, counter->code[0] & ~CODE_FIXED);

	/* Most fixed counters have no filter. */
	index = get_any_idx(event);
	if (index < 0 ||
	    !(pmcd_riscv_used_mask(index) & FIXED_SLOTS || pmcd_riscv_is_too_narrow(index)))
		return index;
	if (!(pmcd_riscv_used_mask(index) & FIXED_SLOTS))
		pmcd_riscv_firmware_reset(index);
	clear_bit(index, this_cpu_ptr(driver->hw_events)->used_hw_ctrs);
	return -EBUSY;
}

/*
 * A hart that has lost power comes back with no events selected, and its fixed
 * counters running, so that starting them would not set their value.
 */
static bool set_up_after_sleep(struct perf_event *event)
{
	if (!__this_cpu_read(sbi_cpus.asleep) || !pmcd_riscv_used_mask(event->hw.idx))
		return true;
	pmcd_riscv_firmware_reset(event->hw.idx);
	return set_up_on(event, event->hw.idx);
}

static void wrapped_start(struct perf_event *event, u64 value)
{
	struct pmcd_counter *counter = pmcd_perf_counter(event);
	struct sbi_cpu *cpu = this_cpu_ptr(&sbi_cpus);
	int index = event->hw.idx;
	unsigned int slot = pmcd_riscv_slot(index);

	cpu->lost &= ~BIT_ULL(index);
	if (pmcd_perf_is_ours(event) && !set_up_after_sleep(event)) {
		cpu->lost |= BIT_ULL(index);
		return;
	}
	if (counter && counter->code[0] & CODE_FIXED)
		value = cpu->fixed_counts[slot];
	pmcd_riscv_set_user_access(0);
	perf_start(event, value);
	pmcd_riscv_set_user_access(pmcd_cpu_access());
	if (!counter)
		return;

	counter->slot = slot;
	counter->used_mask = pmcd_riscv_used_mask(index);
	/* KVM faults a read of a counter that is not in use, so no slot may go stale. */
	counter->user_readable = counter->used_mask && !under_kvm;
	counter->kernel_readable = counter->used_mask & FIXED_SLOTS;
	counter->mask = counter->used_mask ? GENMASK_ULL(pmcd_riscv_bits(index) - 1, 0) : U64_MAX;
	counter->prev = value;
	cpu->running |= BIT_ULL(index);
	pmcd_counter_moved(counter);
}

static bool is_among(const struct perf_event *event, u64 indices)
{
	return event->hw.idx >= 0 && indices & BIT_ULL(event->hw.idx);
}

static void wrapped_stop(struct perf_event *event, unsigned long flags)
{
	struct pmcd_counter *counter = pmcd_perf_counter(event);
	struct sbi_cpu *cpu = this_cpu_ptr(&sbi_cpus);

	pmcd_riscv_set_user_access(0);
	perf_stop(event, flags);
	pmcd_riscv_set_user_access(pmcd_cpu_access());
	if (!counter || !is_among(event, cpu->running))
		return;

	pmcd_counter_advance(counter, driver->ctr_read(event));
	if (counter->code[0] & CODE_FIXED)
		cpu->fixed_counts[counter->slot] = counter->prev;
	cpu->running &= ~BIT_ULL(event->hw.idx);
	/* The event may never start again, so nobody may read its slot. */
	counter->user_readable = false;
	counter->kernel_readable = false;
	pmcd_cpu_notify();
}

/* The driver's handler leaves the hardware stopped if it finds no overflow, or has snapshots. */
static irqreturn_t wrapped_handler(int irq, void *data)
{
	struct cpu_hw_events *hardware = this_cpu_ptr(driver->hw_events);
	struct sbi_cpu *cpu = this_cpu_ptr(&sbi_cpus);
	irqreturn_t handled;
	int index;

	cpu->in_handler = true;
	handled = perf_handler(irq, data);
	for_each_set_bit(index, hardware->used_hw_ctrs, RISCV_MAX_COUNTERS) {
		struct perf_event *event = hardware->events[index];

		if (event && pmcd_perf_is_ours(event) && !(event->hw.state & PERF_HES_STOPPED))
			pmcd_riscv_firmware_start(index);
	}
	cpu->in_handler = false;
	pmcd_cpu_note_restart();
	return handled;
}

void pmcd_riscv_perf_wrap(void)
{
	if (wrapped)
		return;
	pmcd_perf_replace(driver->ctr_get_idx, perf_get_idx, wrapped_get_idx);
	pmcd_perf_replace(driver->ctr_start, perf_start, wrapped_start);
	pmcd_perf_replace(driver->ctr_stop, perf_stop, wrapped_stop);
	if (overflow_action)
		pmcd_perf_replace(overflow_action->handler, perf_handler, wrapped_handler);
	wrapped = true;
}

void pmcd_riscv_perf_unwrap(void)
{
	if (!wrapped)
		return;
	pmcd_perf_put_back(driver->ctr_get_idx, perf_get_idx, wrapped_get_idx);
	pmcd_perf_put_back(driver->ctr_start, perf_start, wrapped_start);
	pmcd_perf_put_back(driver->ctr_stop, perf_stop, wrapped_stop);
	if (overflow_action)
		pmcd_perf_put_back(overflow_action->handler, perf_handler, wrapped_handler);
	wrapped = false;
}

/* For a counter whose event perf has just started: only wrapped_start() gives it a mask. */
bool pmcd_riscv_perf_called_wrappers(const struct pmcd_counter *counter)
{
	return saw_get_idx && READ_ONCE(counter->mask);
}

void pmcd_riscv_perf_update(struct pmcd_counter *counter)
{
	struct sbi_cpu *cpu = this_cpu_ptr(&sbi_cpus);
	struct perf_event *event = counter->data;

	counter->lost = !is_among(event, cpu->running) &&
			(pmcd_perf_is_off(event) ||
			 is_among(event, cpu->lost));
	if (counter->lost)
		pmcd_counter_gap(counter, PMCD_GAP_COUNTER);
	else if (is_among(event, cpu->running))
		pmcd_counter_advance(counter, driver->ctr_read(event));
}

/* The driver's handler stops every hardware counter, but none of those that firmware keeps. */
bool pmcd_riscv_perf_is_stopped(const struct pmcd_counter *counter)
{
	const struct sbi_cpu *cpu = this_cpu_ptr(&sbi_cpus);

	return !is_among(counter->data, cpu->running) || (cpu->in_handler && counter->used_mask);
}

static void find_occupancy(void *data)
{
	struct perf_event **events = this_cpu_ptr(driver->hw_events)->events;
	struct riscv_occupancy *found = data;
	int index;

	for (index = 0; index < RISCV_MAX_COUNTERS; index++) {
		struct perf_event *event = events[index];

		if (!event || !event->group_leader->attr.pinned) {
			found->general_free |= pmcd_riscv_is_usable_general(index);
			found->firmware_free |= pmcd_riscv_is_software(index);
		} else if (!pmcd_perf_counter(event)) {
			found->others |= pmcd_riscv_used_mask(index);
		}
	}
}

struct riscv_occupancy pmcd_riscv_perf_occupancy(int cpu)
{
	struct riscv_occupancy found = { };

	smp_call_function_single(cpu, find_occupancy, &found, true);
	return found;
}

/* Our first counter makes perf take its other events off the CPU. */
bool pmcd_riscv_perf_set_exclusive(int cpu, bool exclusive)
{
	WRITE_ONCE(per_cpu(sbi_cpus, cpu).exclusive, exclusive);
	if (!exclusive || !pmcd_riscv_perf_occupancy(cpu).others)
		return true;
	WRITE_ONCE(per_cpu(sbi_cpus, cpu).exclusive, false);
	return false;
}

bool pmcd_riscv_perf_has_filters(void)
{
	return !(driver->pmu.capabilities & PERF_PMU_CAP_NO_EXCLUDE);
}

bool pmcd_riscv_perf_can_interrupt(void)
{
	return driver && !(driver->pmu.capabilities & PERF_PMU_CAP_NO_INTERRUPT);
}

u64 pmcd_riscv_perf_used_mask(const struct perf_event *event)
{
	int index = pmcd_perf_index(event);

	return index < 0 ? 0 : pmcd_riscv_used_mask(index);
}

/* The hart is about to lose power, or perf has started its events again after that. */
void pmcd_riscv_perf_set_asleep(bool asleep)
{
	__this_cpu_write(sbi_cpus.asleep, asleep);
}

/* Gives the firmware's number for the event of @counter, and the data that goes with it. */
int pmcd_riscv_perf_encode(const struct pmcd_counter *counter, struct perf_event_attr *attr,
			   u64 *event, u64 *data)
{
	struct perf_event *probe = pmcd_perf_create_for(counter, attr);

	if (IS_ERR(probe))
		return PTR_ERR(probe);
	*event = probe->hw.event_base;
	*data = probe->hw.config;
	perf_event_release_kernel(probe);
	return 0;
}

/* Returns whether the driver has no interrupt, or one that is as we know it. */
static bool find_overflow_action(struct riscv_pmu *found, int cpu)
{
	int irq = per_cpu_ptr(found->hw_events, cpu)->irq;
	struct irq_data *data = irq > 0 ? irq_get_irq_data(irq) : NULL;

	overflow_action = data ? irq_data_to_desc(data)->action : NULL;
	/* A driver that hears of overflows by another way, such as SSE, would stop our counters. */
	if (!overflow_action)
		return found->pmu.capabilities & PERF_PMU_CAP_NO_INTERRUPT;
	perf_handler = overflow_action->handler;
	return overflow_action->percpu_dev_id == found->hw_events;
}

/* Returns -ENOENT if perf has no SBI driver, and -EPROTO if it has one of another kind. */
int pmcd_riscv_perf_find_driver(int cpu)
{
	struct pmu *pmu = pmcd_perf_find_pmu(cpu);

	if (IS_ERR(pmu))
		return PTR_ERR(pmu);
	if (!pmcd_assume(PMCD_ASSUME_DRIVER, !strcmp(pmu->name, "cpu")))
		return -EPROTO;
	/* The other driver, for old firmware, only reads. */
	if (!to_riscv_pmu(pmu)->ctr_stop)
		return -ENOENT;
	if (!pmcd_assume(PMCD_ASSUME_DRIVER, find_overflow_action(to_riscv_pmu(pmu), cpu)))
		return -EPROTO;

	pmcd_riscv_firmware_init();
	under_kvm = pmcd_riscv_firmware_is_kvm();
	driver = to_riscv_pmu(pmu);
	perf_get_idx = driver->ctr_get_idx;
	perf_start = driver->ctr_start;
	perf_stop = driver->ctr_stop;
	/* Any CPU that calls a wrapper must see these values, and perf has no barrier for that. */
	kick_all_cpus_sync();
	return 0;
}
