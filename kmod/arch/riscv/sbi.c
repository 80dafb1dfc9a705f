// SPDX-License-Identifier: GPL-2.0
/* Counters from the firmware, each held by a pinned event of perf's SBI driver. */
#include <linux/delay.h>
#include <linux/perf/riscv_pmu.h>
#include <linux/smp.h>

#include "arch/riscv/firmware.h"
#include "arch/riscv/method.h"
#include "arch/riscv/perf_driver.h"
#include "arch/riscv/sbi.h"
#include "base/assumptions.h"
#include "base/counter.h"
#include "base/refusal.h"
#include "internals/perf.h"

/* As in perf's raw codes. */
#define RAW_FIRMWARE		BIT_ULL(63)

/* In code[0], beside the firmware's number of the event. */
#define CODE_NOT_USER		BIT_ULL(32)
#define CODE_NOT_KERNEL		BIT_ULL(33)
#define CODE_OPEN		BIT_ULL(34)

static enum { UNKNOWN, IGNORED, OBEYED } filters;

static int sbi_holders(int cpu, struct pmcd_holder *holders)
{
	holders->kind = PMCD_HOLDER_PERF;
	holders->slots = pmcd_riscv_perf_occupancy(cpu).others;
	return !!holders->slots;
}

static struct perf_event_attr attr_of(const struct pmcd_counter *counter)
{
	struct perf_event_attr attr = pmcd_perf_attr(&counter->event);

	attr.exclude_user = !!(counter->code[0] & CODE_NOT_USER);
	attr.exclude_kernel = !!(counter->code[0] & CODE_NOT_KERNEL);
	attr.exclude_guest = pmcd_riscv_perf_has_filters();
	return attr;
}

/* Firmware gives one answer for an event that it lacks and for one that has no room. */
static enum pmcd_reason why_unplaced(const struct pmcd_counter *counter)
{
	struct riscv_occupancy found = pmcd_riscv_perf_occupancy(counter->cpu);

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
	if (!pmcd_assume(PMCD_ASSUME_CALLBACKS, pmcd_riscv_perf_called_wrappers(counter))) {
		perf_event_release_kernel(event);
		return pmcd_refuse(why, PMCD_REASON_ASSUMPTION);
	}
	counter->data = event;
	return 0;
}

static void sbi_release(struct pmcd_counter *counter)
{
	perf_event_release_kernel(counter->data);
}

struct filter_trial {
	struct pmcd_counter counter;
	bool advanced;
};

/* Both reads are in one IPI, because user code could run and be counted between two. */
static void count_a_moment(void *data)
{
	struct filter_trial *trial = data;
	u64 before;

	pmcd_riscv_perf_update(&trial->counter);
	before = trial->counter.total;
	udelay(1);
	pmcd_riscv_perf_update(&trial->counter);
	trial->advanced = trial->counter.total != before;
}

/* Returns whether kernel code advances a general counter of cycles, or an error. */
static int sees_kernel(int cpu, u64 filter)
{
	struct filter_trial trial = {
		.counter.cpu		= cpu,
		.counter.event.type	= PMCD_TYPE_HARDWARE,
		.counter.event.config	= PERF_COUNT_HW_CPU_CYCLES,
		.counter.code[0]	= filter,
	};
	struct pmcd_refusal why;
	int err = sbi_claim(&trial.counter, &why);

	if (err)
		return err;
	smp_call_function_single(cpu, count_a_moment, &trial, true);
	sbi_release(&trial.counter);
	return trial.advanced;
}

/* Firmware may ignore mode filters, so we rely on them only once a trial has seen one work. */
static bool filters_work(int cpu)
{
	if (filters == UNKNOWN) {
		int seen = pmcd_riscv_perf_has_filters() ? sees_kernel(cpu, CODE_NOT_KERNEL) : true;

		if (seen > 0)
			filters = IGNORED;
		else if (!seen && sees_kernel(cpu, 0) > 0)
			filters = OBEYED;
	}
	return filters == OBEYED;
}

static int sbi_map_event(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	const struct pmcd_event *event = &counter->event;
	bool firmware = event->type == PMCD_TYPE_RAW && event->config & RAW_FIRMWARE;
	bool filtered = !pmcd_counts_both_modes(event) && !firmware && filters_work(counter->cpu);
	int fixed = fixed_slot_of(event);
	struct perf_event_attr attr;
	u64 number;
	int err;

	counter->unfiltered = !filtered;
	if (fixed >= 0 && !filtered) {
		counter->code[0] = CODE_FIXED | fixed;
		return 0;
	}

	counter->code[0] = counter->open ? CODE_OPEN : 0;
	if (pmcd_riscv_perf_has_filters() && !(event->flags & PMCD_EVENT_USER))
		counter->code[0] |= CODE_NOT_USER;
	if (pmcd_riscv_perf_has_filters() && !(event->flags & PMCD_EVENT_KERNEL))
		counter->code[0] |= CODE_NOT_KERNEL;

	attr = attr_of(counter);
	err = pmcd_riscv_perf_encode(counter, &attr, &number, &counter->code[1]);
	if (err)
		return pmcd_perf_refuse(err, why);
	counter->code[0] |= number;

	/* The driver drops the bits that it has no use for. */
	if (event->type == PMCD_TYPE_RAW && !firmware && counter->code[1] != event->config)
		return pmcd_refuse(why, PMCD_REASON_EVENT_INVALID);
	return 0;
}

static void sbi_describe(struct pmcd_info *info)
{
	int index;

	strscpy(info->pmu, "riscv_sbi", sizeof(info->pmu));
	for (index = 0; index < RISCV_MAX_COUNTERS; index++) {
		if (pmcd_riscv_is_usable_general(index)) {
			info->general_counters++;
			info->general_bits = pmcd_riscv_bits(index);
		}
	}
}

static int sbi_prepare_cpu(int cpu, struct pmcd_refusal *why)
{
	if (pmcd_failed_assumptions() & PMCD_ASSUME_CALLBACKS)
		return pmcd_refuse(why, PMCD_REASON_ASSUMPTION);
	pmcd_riscv_perf_wrap();
	return 0;
}

static const struct riscv_method sbi_method = {
	.describe	= sbi_describe,
	.holders	= sbi_holders,
	.prepare_cpu	= sbi_prepare_cpu,
	.unprepare	= pmcd_riscv_perf_unwrap,
	.map_event	= sbi_map_event,
	.claim		= sbi_claim,
	.release	= sbi_release,
	.set_exclusive	= pmcd_riscv_perf_set_exclusive,
	.update		= pmcd_riscv_perf_update,
	.is_stopped	= pmcd_riscv_perf_is_stopped,
};

/* Returns ERR_PTR(-ENOENT) if perf has no such driver. */
const struct riscv_method *pmcd_riscv_find_sbi(int cpu)
{
	int err = pmcd_riscv_perf_find_driver(cpu);

	return err ? ERR_PTR(err) : &sbi_method;
}
