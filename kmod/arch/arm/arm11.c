// SPDX-License-Identifier: GPL-2.0
/*
 * The backend for the ARM1176, which has two general counters and one for cycles. They have no
 * mode filter. The only bit that lets user mode read them also lets it reset the machine, so
 * sets are read by system call.
 */
#include <linux/perf_event.h>

#include "arch/arm/arm11.h"
#include "arch/arm/arm11_method.h"
#include "base/refusal.h"

/* The codes that its manual lists, apart from that for cycles. */
#define LISTED_CODES \
	(GENMASK_ULL(0x07, 0x00) | GENMASK_ULL(0x0d, 0x09) | GENMASK_ULL(0x12, 0x0f) | \
	 GENMASK_ULL(0x26, 0x20))

#define GENERIC(name, code)	{ PMCD_TYPE_HARDWARE, PERF_COUNT_HW_##name, code }
#define LOADS(cache, result, code) \
	{ PMCD_TYPE_CACHE, \
	  PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16, code }

static const struct named_event {
	u32 type;
	u32 config;
	u8 code;
} named_events[] = {
	GENERIC(CPU_CYCLES, ARM11_CYCLES),	GENERIC(INSTRUCTIONS, 0x07),
	GENERIC(BRANCH_INSTRUCTIONS, 0x05),	GENERIC(BRANCH_MISSES, 0x06),
	GENERIC(STALLED_CYCLES_FRONTEND, 0x01),	GENERIC(STALLED_CYCLES_BACKEND, 0x11),
	LOADS(L1D, ACCESS, 0x0a),		LOADS(L1D, MISS, 0x0b),
	LOADS(L1I, MISS, 0x00),
	LOADS(DTLB, MISS, 0x04),		LOADS(ITLB, MISS, 0x03),
};

static const struct arm11_method *method;

static int arm11_prepare_cpu(int cpu, struct pmcd_refusal *why)
{
	const struct arm11_method *found = method ?: pmcd_arm11_find_pinned(cpu);

	if (found == ERR_PTR(-ENOENT))
		found = &pmcd_arm11_direct;
	if (IS_ERR(found))
		return PTR_ERR(found);
	method = found;
	return 0;
}

static int arm11_describe(int cpu, struct pmcd_info *info)
{
	strscpy(info->pmu, "arm11", sizeof(info->pmu));
	info->general_counters = ARM11_NR_GENERAL;
	info->general_bits = 32;
	info->fixed_counters = 1;
	info->fixed_bits = 32;
	info->core_type = read_cpuid_id();
	return 0;
}

static int map_raw_code(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	u64 code = counter->event.config;

	if (code > U16_MAX)
		return pmcd_refuse(why, PMCD_REASON_EVENT_INVALID);
	if (code != ARM11_CYCLES && (code >= 64 || !(LISTED_CODES & BIT_ULL(code))))
		return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);
	counter->code[0] = code;
	return 0;
}

static int arm11_map_event(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	const struct pmcd_event *event = &counter->event;
	const struct named_event *named;

	if (counter->open)
		return pmcd_refuse(why, PMCD_REASON_NO_USER_READS);
	counter->unfiltered = true;
	if (event->type == PMCD_TYPE_RAW)
		return map_raw_code(counter, why);

	for (named = named_events; named < named_events + ARRAY_SIZE(named_events); named++) {
		if (named->type == event->type && named->config == event->config) {
			counter->code[0] = named->code;
			return 0;
		}
	}
	return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);
}

static int arm11_claim(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	counter->mask = U32_MAX;
	return method->claim(counter, why);
}

static void arm11_release(struct pmcd_counter *counter)
{
	method->release(counter);
}

static void arm11_update(struct pmcd_counter *counter)
{
	method->update(counter);
}

static int arm11_claim_cpu(int cpu, struct pmcd_refusal *why)
{
	return method == &pmcd_arm11_direct ? 0 : pmcd_refuse(why, PMCD_REASON_PERF_UNLOCKABLE);
}

static int arm11_holders(int cpu, struct pmcd_holder *holders)
{
	return 0;
}

static void do_nothing(void)
{
}

const struct pmcd_backend pmcd_arm11_backend = {
	.exit		= do_nothing,
	.describe	= arm11_describe,
	.holders	= arm11_holders,
	.prepare_cpu	= arm11_prepare_cpu,
	.unprepare	= do_nothing,
	.map_event	= arm11_map_event,
	.claim		= arm11_claim,
	.release	= arm11_release,
	.claim_cpu	= arm11_claim_cpu,
	.update		= arm11_update,
	.is_stopped	= pmcd_arm11_is_stopped,
	.general_mask	= GENMASK(ARM11_NR_GENERAL - 1, 0),
};
