// SPDX-License-Identifier: GPL-2.0
/*
 * Counters from the firmware, each held by a pinned event of perf's SBI driver.
 * While we count, three of that driver's operations are wrapped: one to choose
 * the counter, and two to learn when it starts and stops ours, and to keep it
 * from undoing the user access.
 */
#include <linux/bitfield.h>
#include <linux/delay.h>
#include <linux/perf/riscv_pmu.h>
#include <linux/smp.h>
#include <asm/sbi.h>

#include "perf.h"
#include "riscv.h"
#include "sampler.h"

#define INFO_SLOT		GENMASK(4, 0)	/* of the CSR's number */
#define INFO_LAST_BIT		GENMASK(17, 12)
#define INFO_FIRMWARE		BIT(BITS_PER_LONG - 1)

#define IMPLEMENTATION_KVM	3

/* As in perf's raw codes. */
#define RAW_FIRMWARE		BIT_ULL(63)

/* In code[0], beside the firmware's number of the event. */
#define CODE_NOT_USER		BIT_ULL(32)
#define CODE_NOT_KERNEL		BIT_ULL(33)
#define CODE_OPEN		BIT_ULL(34)

struct sbi_cpu {
	bool exclusive;
	u64 running;				/* ours, by the firmware's index */
	u64 lost;				/* ours that firmware would not set up again */
	u64 fixed_counts[INSTRET_SLOT + 1];	/* they carry on from there, like a clock */
};

static DEFINE_PER_CPU(struct sbi_cpu, sbi_cpus);

/* The driver, a copy of its own operations, and what firmware says of each index. */
static struct riscv_pmu *driver;
static int (*perf_get_idx)(struct perf_event *event);
static void (*perf_start)(struct perf_event *event, u64 value);
static void (*perf_stop)(struct perf_event *event, unsigned long flags);
static unsigned long infos[RISCV_MAX_COUNTERS];

static enum { UNKNOWN, IGNORED, OBEYED } filters;
static bool under_kvm;

/* Zero for a counter of the firmware's, or none. */
static u64 resource_of(int index)
{
	if (!infos[index] || infos[index] & INFO_FIRMWARE)
		return 0;
	return BIT(FIELD_GET(INFO_SLOT, infos[index]));
}

/* It could wrap between any two looks, and readers take no counter to be so narrow. */
static bool is_too_narrow(int index)
{
	return resource_of(index) && FIELD_GET(INFO_LAST_BIT, infos[index]) < 31;
}

static bool is_usable_general(int index)
{
	return resource_of(index) & GENERAL_SLOTS && !is_too_narrow(index);
}

static bool is_ours(const struct perf_event *event)
{
	return pmcd_perf_counter(event) || pmcd_is_sampler(event);
}

/* Has firmware set our event up on the counter with this index. */
static bool set_up_on(struct perf_event *event, int index)
{
	unsigned long flags = 0;
	struct sbiret answer;

	if (event->attr.exclude_user)
		flags |= SBI_PMU_CFG_FLAG_SET_UINH;
	if (event->attr.exclude_kernel)
		flags |= SBI_PMU_CFG_FLAG_SET_SINH;
	if (event->attr.exclude_guest)
		flags |= SBI_PMU_CFG_FLAG_SET_VUINH | SBI_PMU_CFG_FLAG_SET_VSINH;
	answer = sbi_ecall(SBI_EXT_PMU, SBI_EXT_PMU_COUNTER_CFG_MATCH, 0, BIT(index), flags,
			   event->hw.event_base, event->hw.config, 0);
	return !answer.error && answer.value == index;
}

/* Until then, firmware keeps it for the event that it was set up for. */
static void reset_counter(int index)
{
	sbi_ecall(SBI_EXT_PMU, SBI_EXT_PMU_COUNTER_STOP, index, 1, SBI_PMU_STOP_FLAG_RESET,
		  0, 0, 0);
}

/* Left to itself, firmware would rather use up a general counter. */
static int get_fixed_idx(struct perf_event *event, unsigned int slot)
{
	unsigned long *used = this_cpu_ptr(driver->hw_events)->used_hw_ctrs;
	int index = 0;

	while (index < BITS_PER_LONG && resource_of(index) != BIT(slot))
		index++;
	if (index == BITS_PER_LONG || test_bit(index, used) || is_too_narrow(index) ||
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
		if (resource_of(index) & FIXED_SLOTS && events[index] &&
		    pmcd_perf_counter(events[index]))
			set_up_on(events[index], index);
	return result;
}

static int wrapped_get_idx(struct perf_event *event)
{
	struct pmcd_counter *counter = pmcd_perf_counter(event);
	int index;

	/* With kernel.perf_user_access=2, the driver would insist on a fixed counter. */
	if (is_ours(event))
		event->hw.flags = 0;
	if (!counter)
		return __this_cpu_read(sbi_cpus.exclusive) ? -EBUSY : get_any_idx(event);
	if (counter->code[0] & CODE_FIXED)
		return get_fixed_idx(event, counter->code[0] & ~CODE_FIXED);

	/* Most fixed counters have no filter. */
	index = get_any_idx(event);
	if (index < 0 || !(resource_of(index) & FIXED_SLOTS || is_too_narrow(index)))
		return index;
	if (!(resource_of(index) & FIXED_SLOTS))
		reset_counter(index);
	clear_bit(index, this_cpu_ptr(driver->hw_events)->used_hw_ctrs);
	return -EBUSY;
}

/*
 * A hart that has lost power comes back with no events selected, and its fixed
 * counters running, so that starting them would not set their value.
 */
static bool set_up_after_sleep(struct perf_event *event)
{
	if (!pmcd_riscv_is_asleep() || !resource_of(event->hw.idx))
		return true;
	reset_counter(event->hw.idx);
	return set_up_on(event, event->hw.idx);
}

static void wrapped_start(struct perf_event *event, u64 value)
{
	struct pmcd_counter *counter = pmcd_perf_counter(event);
	struct sbi_cpu *cpu = this_cpu_ptr(&sbi_cpus);
	int index = event->hw.idx;
	unsigned int slot = FIELD_GET(INFO_SLOT, infos[index]);

	cpu->lost &= ~BIT_ULL(index);
	if (is_ours(event) && !set_up_after_sleep(event)) {
		cpu->lost |= BIT_ULL(index);
		return;
	}
	if (counter && counter->code[0] & CODE_FIXED)
		value = cpu->fixed_counts[slot];
	pmcd_backend.set_access(0);
	perf_start(event, value);
	pmcd_backend.set_access(pmcd_cpu_access());
	if (!counter)
		return;

	counter->slot = slot;
	counter->resource = resource_of(index);
	/* KVM faults a read of a counter that is not in use, so no slot may go stale. */
	counter->user_readable = counter->resource && !under_kvm;
	counter->kernel_readable = counter->resource & FIXED_SLOTS;
	counter->mask = counter->resource ? GENMASK_ULL(FIELD_GET(INFO_LAST_BIT, infos[index]), 0) :
					    U64_MAX;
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

	pmcd_backend.set_access(0);
	perf_stop(event, flags);
	pmcd_backend.set_access(pmcd_cpu_access());
	if (!counter || !is_among(event, cpu->running))
		return;

	pmcd_counter_advance(counter, driver->ctr_read(event));
	if (counter->code[0] & CODE_FIXED)
		cpu->fixed_counts[counter->slot] = counter->prev;
	cpu->running &= ~BIT_ULL(event->hw.idx);
	/* In case it never starts again. */
	counter->user_readable = false;
	counter->kernel_readable = false;
	pmcd_cpu_republish();
}

/* The driver's handler leaves every counter stopped if it finds no overflow, or has snapshots. */
void pmcd_riscv_sbi_interrupted(int irq)
{
	struct cpu_hw_events *hardware = driver ? this_cpu_ptr(driver->hw_events) : NULL;
	int index;

	for (index = 0; hardware && irq == hardware->irq && index < RISCV_MAX_COUNTERS; index++) {
		struct perf_event *event = hardware->events[index];

		if (event && is_ours(event) && !(event->hw.state & PERF_HES_STOPPED))
			sbi_ecall(SBI_EXT_PMU, SBI_EXT_PMU_COUNTER_START, index, 1, 0, 0, 0, 0);
	}
}

static void sbi_engage(void)
{
	WRITE_ONCE(driver->ctr_get_idx, wrapped_get_idx);
	WRITE_ONCE(driver->ctr_start, wrapped_start);
	WRITE_ONCE(driver->ctr_stop, wrapped_stop);
}

static void sbi_disengage(void)
{
	WRITE_ONCE(driver->ctr_get_idx, perf_get_idx);
	WRITE_ONCE(driver->ctr_start, perf_start);
	WRITE_ONCE(driver->ctr_stop, perf_stop);
}

static void sbi_fold(struct pmcd_counter *counter)
{
	struct sbi_cpu *cpu = this_cpu_ptr(&sbi_cpus);
	struct perf_event *event = counter->data;

	counter->lost = !is_among(event, cpu->running) &&
			(READ_ONCE(event->state) < PERF_EVENT_STATE_INACTIVE ||
			 is_among(event, cpu->lost));
	if (counter->lost)
		pmcd_counter_gap(counter, PMCD_GAP_COUNTER);
	else if (is_among(event, cpu->running))
		pmcd_counter_advance(counter, driver->ctr_read(event));
}

/**
 * struct occupancy - what is pinned on a CPU
 * @others: the slots of pinned events that are not ours
 * @general_free: whether a general counter has no pinned event
 * @firmware_free: likewise for the firmware's counters
 */
struct occupancy {
	u64 others;
	bool general_free;
	bool firmware_free;
};

static void find_occupancy(void *data)
{
	struct perf_event **events = this_cpu_ptr(driver->hw_events)->events;
	struct occupancy *found = data;
	int index;

	for (index = 0; index < RISCV_MAX_COUNTERS; index++) {
		struct perf_event *event = events[index];

		if (!event || !event->group_leader->attr.pinned) {
			found->general_free |= is_usable_general(index);
			found->firmware_free |= !!(infos[index] & INFO_FIRMWARE);
		} else if (!pmcd_perf_counter(event)) {
			found->others |= resource_of(index);
		}
	}
}

static struct occupancy occupancy_of(int cpu)
{
	struct occupancy found = { };

	smp_call_function_single(cpu, find_occupancy, &found, true);
	return found;
}

static int sbi_holders(int cpu, struct pmcd_holder *holders)
{
	holders->kind = PMCD_HOLDER_PERF;
	holders->slots = occupancy_of(cpu).others;
	return !!holders->slots;
}

/* Our first counter makes perf take its other events off the CPU. */
static bool sbi_set_exclusive(int cpu, bool exclusive)
{
	WRITE_ONCE(per_cpu(sbi_cpus, cpu).exclusive, exclusive);
	if (!exclusive || !occupancy_of(cpu).others)
		return true;
	WRITE_ONCE(per_cpu(sbi_cpus, cpu).exclusive, false);
	return false;
}

static bool has_filters(void)
{
	return !(driver->pmu.capabilities & PERF_PMU_CAP_NO_EXCLUDE);
}

static struct perf_event_attr attr_of(const struct pmcd_counter *counter)
{
	struct perf_event_attr attr = pmcd_perf_attr(&counter->event);

	attr.exclude_user = !!(counter->code[0] & CODE_NOT_USER);
	attr.exclude_kernel = !!(counter->code[0] & CODE_NOT_KERNEL);
	attr.exclude_guest = has_filters();
	return attr;
}

/* Firmware gives one answer for an event that it lacks and for one that has no room. */
static enum pmcd_reason why_unplaced(const struct pmcd_counter *counter)
{
	struct occupancy found = occupancy_of(counter->cpu);

	if (counter->event.type == PMCD_TYPE_RAW &&
	    (counter->event.config & RAW_FIRMWARE ? found.firmware_free : found.general_free))
		return PMCD_REASON_EVENT_MISSING;
	return PMCD_REASON_NO_COUNTER;
}

static int sbi_claim(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	struct perf_event_attr attr = attr_of(counter);
	struct perf_event *event = pmcd_perf_start_for(counter, &attr, 0);

	if (event == ERR_PTR(-ENOSPC))
		return pmcd_refuse(why, why_unplaced(counter));
	if (IS_ERR(event))
		return pmcd_perf_refuse(PTR_ERR(event), why);
	counter->data = event;
	return 0;
}

static void sbi_release(struct pmcd_counter *counter)
{
	perf_event_release_kernel(counter->data);
}

static void count_a_moment(void *data)
{
	struct pmcd_counter *counter = data;

	sbi_fold(counter);
	counter->total = 0;
	udelay(1);
	sbi_fold(counter);
}

/* Returns whether kernel code advances a general counter of cycles, or an error. */
static int sees_kernel(int cpu, u64 filter)
{
	struct pmcd_counter counter = {
		.cpu		= cpu,
		.event.type	= PMCD_TYPE_HARDWARE,
		.event.config	= PERF_COUNT_HW_CPU_CYCLES,
		.code[0]	= filter,
	};
	struct pmcd_refusal why;
	int err = sbi_claim(&counter, &why);

	if (err)
		return err;
	smp_call_function_single(cpu, count_a_moment, &counter, true);
	sbi_release(&counter);
	return !!counter.total;
}

/* A filter is a hint to firmware, so we try one. Until that tells, we do not rely on them. */
static bool filters_work(int cpu)
{
	if (filters == UNKNOWN) {
		int seen = has_filters() ? sees_kernel(cpu, CODE_NOT_KERNEL) : true;

		if (seen > 0)
			filters = IGNORED;
		else if (!seen && sees_kernel(cpu, 0) > 0)
			filters = OBEYED;
	}
	return filters == OBEYED;
}

static int sbi_resolve(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	const struct pmcd_event *event = &counter->event;
	bool firmware = event->type == PMCD_TYPE_RAW && event->config & RAW_FIRMWARE;
	bool filtered = !pmcd_counts_both_modes(event) && !firmware && filters_work(counter->cpu);
	int fixed = fixed_slot_of(event);
	struct perf_event_attr attr;
	struct perf_event *probe;

	counter->unfiltered = !filtered;
	if (fixed >= 0 && !filtered) {
		counter->code[0] = CODE_FIXED | fixed;
		return 0;
	}

	counter->code[0] = counter->open ? CODE_OPEN : 0;
	if (has_filters() && !(event->flags & PMCD_EVENT_USER))
		counter->code[0] |= CODE_NOT_USER;
	if (has_filters() && !(event->flags & PMCD_EVENT_KERNEL))
		counter->code[0] |= CODE_NOT_KERNEL;

	attr = attr_of(counter);
	probe = pmcd_perf_create_for(counter, &attr);
	if (IS_ERR(probe))
		return pmcd_perf_refuse(PTR_ERR(probe), why);
	counter->code[0] |= probe->hw.event_base;
	counter->code[1] = probe->hw.config;
	perf_event_release_kernel(probe);

	/* The driver drops the bits that it has no use for. */
	if (event->type == PMCD_TYPE_RAW && !firmware && counter->code[1] != event->config)
		return pmcd_refuse(why, PMCD_REASON_EVENT_INVALID);
	return 0;
}

bool pmcd_riscv_sbi_interrupts(void)
{
	return driver && !(driver->pmu.capabilities & PERF_PMU_CAP_NO_INTERRUPT);
}

u64 pmcd_riscv_sbi_resource(const struct perf_event *event)
{
	int index = READ_ONCE(event->hw.idx);

	return index < 0 ? 0 : resource_of(index);
}

static void sbi_describe(struct pmcd_info *info)
{
	int index;

	strscpy(info->pmu, "riscv_sbi", sizeof(info->pmu));
	for (index = 0; index < RISCV_MAX_COUNTERS; index++) {
		if (is_usable_general(index)) {
			info->general_counters++;
			info->general_bits = FIELD_GET(INFO_LAST_BIT, infos[index]) + 1;
		}
	}
}

static const struct riscv_method sbi_method = {
	.describe	= sbi_describe,
	.holders	= sbi_holders,
	.engage		= sbi_engage,
	.disengage	= sbi_disengage,
	.resolve	= sbi_resolve,
	.claim		= sbi_claim,
	.release	= sbi_release,
	.set_exclusive	= sbi_set_exclusive,
	.fold		= sbi_fold,
};

const struct riscv_method *pmcd_riscv_find_sbi(int cpu)
{
	struct pmu *pmu = pmcd_perf_find_pmu(cpu);
	int index;

	if (IS_ERR(pmu))
		return ERR_CAST(pmu);
	/* The other driver, for old firmware, only reads. */
	if (!to_riscv_pmu(pmu)->ctr_stop)
		return ERR_PTR(-ENOENT);

	under_kvm = sbi_ecall(SBI_EXT_BASE, SBI_EXT_BASE_GET_IMP_ID, 0, 0, 0, 0, 0, 0).value ==
		    IMPLEMENTATION_KVM;
	driver = to_riscv_pmu(pmu);
	perf_get_idx = driver->ctr_get_idx;
	perf_start = driver->ctr_start;
	perf_stop = driver->ctr_stop;
	for (index = 0; index < RISCV_MAX_COUNTERS; index++) {
		struct sbiret answer = sbi_ecall(SBI_EXT_PMU, SBI_EXT_PMU_COUNTER_GET_INFO, index,
						 0, 0, 0, 0, 0);

		infos[index] = answer.error ? 0 : answer.value;
	}
	/* Whoever finds a wrapper must find all this, and perf has no barrier. */
	kick_all_cpus_sync();
	return &sbi_method;
}
