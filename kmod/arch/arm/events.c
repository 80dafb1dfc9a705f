// SPDX-License-Identifier: GPL-2.0
/* Turns an event into the value of an event type register, if the core has that event. */
#include <linux/perf_event.h>

#include "arch/arm/events.h"
#include "arch/arm/perf_driver.h"
#include "arch/arm/regs.h"
#include "base/access.h"
#include "base/counter.h"
#include "base/refusal.h"

#define EXTENDED_EVENTS		0x4000
#define EVENT_CHAIN		0x1e

#define GENERIC(name, number)	{ PMCD_TYPE_HARDWARE, PERF_COUNT_HW_##name, number }
#define LOADS(cache, result, number) \
	{ PMCD_TYPE_CACHE, \
	  PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16, number }

/* The architecture's own events, for when there is no driver to ask. */
static const struct {
	u32 type;
	u32 config;
	u16 number;
} common_events[] = {
	GENERIC(CPU_CYCLES, EVENT_CPU_CYCLES),
	GENERIC(INSTRUCTIONS, EVENT_INST_RETIRED),
	GENERIC(CACHE_REFERENCES, 0x04),
	GENERIC(CACHE_MISSES, 0x03),
	GENERIC(BRANCH_INSTRUCTIONS, EVENT_BR_RETIRED),
	GENERIC(BRANCH_MISSES, 0x10),
	GENERIC(BUS_CYCLES, 0x1d),
	GENERIC(STALLED_CYCLES_FRONTEND, 0x23),
	GENERIC(STALLED_CYCLES_BACKEND, 0x24),
	LOADS(L1D, ACCESS, 0x04),	LOADS(L1D, MISS, 0x03),
	LOADS(L1I, ACCESS, 0x14),	LOADS(L1I, MISS, 0x01),
	LOADS(DTLB, ACCESS, 0x25),	LOADS(DTLB, MISS, 0x05),
	LOADS(ITLB, ACCESS, 0x26),	LOADS(ITLB, MISS, 0x02),
	LOADS(LL, ACCESS, 0x36),	LOADS(LL, MISS, 0x37),
	LOADS(BPU, ACCESS, 0x12),	LOADS(BPU, MISS, 0x10),
};

static unsigned int code_on(const struct arm_core *core, unsigned int common)
{
	if (common == EVENT_INST_RETIRED)
		return core->instructions;
	return common == EVENT_BR_RETIRED ? core->branches : common;
}

static u64 mode_filter(const struct pmcd_event *event)
{
	return (event->flags & PMCD_EVENT_USER ? 0 : PMEVTYPER_NOT_USER) |
	       (event->flags & PMCD_EVENT_KERNEL ? kernel_mode_filter() : PMEVTYPER_NOT_KERNEL);
}

static int encode_alone(const struct arm_core *core, const struct pmcd_event *event, u64 *code)
{
	int i;

	*code = core->unfiltered ? 0 : mode_filter(event);
	if (event->type == PMCD_TYPE_RAW) {
		*code |= event->config;
		return 0;
	}
	for (i = 0; i < ARRAY_SIZE(common_events); i++) {
		if (common_events[i].type == event->type &&
		    common_events[i].config == event->config) {
			*code |= code_on(core, common_events[i].number);
			return 0;
		}
	}
	return -ENOENT;
}

/* perf takes any raw code, and counts zeros if the core has no such event. */
static enum pmcd_reason check_event(const struct arm_core *core, u64 number)
{
	bool extended = number & EXTENDED_EVENTS;
	u64 index = number & ~EXTENDED_EVENTS;
	u64 bit = index < 64 ? BIT_ULL(index) : 0;

	/* A chain would count the overflows of someone else's counter. */
	if (number > core->last_event || number == EVENT_CHAIN || core->lacks[extended] & bit)
		return PMCD_REASON_EVENT_MISSING;
	if (core->has[extended] & bit ||
	    (!bit && (number == core->instructions || number == core->branches)))
		return PMCD_REASON_NONE;
	return PMCD_REASON_EVENT_UNLISTED;
}

int pmcd_arm_map_event(struct pmcd_counter *counter, const struct arm_core *core, bool has_driver,
		       struct pmcd_refusal *why)
{
	const struct pmcd_event *event = &counter->event;
	bool raw = event->type == PMCD_TYPE_RAW;
	enum pmcd_reason reason;
	u64 *code = counter->code;
	int err;

	if (raw && event->config > PMEVTYPER_EVENT)
		return pmcd_refuse(why, PMCD_REASON_EVENT_INVALID);
	if (event->type == PMCD_TYPE_CLOCK || (raw && event->config > core->last_event))
		return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);

	counter->unfiltered = core->unfiltered;
	if (has_driver)
		err = pmcd_arm_perf_encode(counter, code);
	else
		err = encode_alone(core, event, code);
	if (err == -ENOENT || err == -EOPNOTSUPP || err == -EINVAL)
		return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);
	if (err)
		return err;

	/* Krait's own events need registers that we do not program. */
	if (core->last_event == 0xff && *code & KRAIT_EVENT)
		return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);
	if (!raw && core->last_event == 0xff && (*code & PMEVTYPER_EVENT) == PERF_ARMV7_CYCLES)
		*code ^= PERF_ARMV7_CYCLES ^ EVENT_CPU_CYCLES;
	/* Programs expect the cycle counter to run at every level. */
	if (counter->open && (*code & PMEVTYPER_EVENT) == EVENT_CPU_CYCLES &&
	    pmcd_counts_both_modes(event))
		*code = EVENT_CPU_CYCLES | (IS_ENABLED(CONFIG_ARM64) ? PMEVTYPER_HYP : 0);
	/* Programs may divide or reset a counter of open access, so no set shares one. */
	code[1] = counter->open;
	if ((*code & PMEVTYPER_EVENT) == EVENT_SW_INCR)
		counter->access = PMCD_ACCESS_INCREMENT;

	reason = check_event(core, *code & PMEVTYPER_EVENT);
	if (reason == PMCD_REASON_EVENT_UNLISTED) {
		/* Where the driver chose the code, it knows this core. */
		if (raw ? event->flags & PMCD_EVENT_FORCE : has_driver)
			return 0;
		if (!raw)
			reason = PMCD_REASON_EVENT_NEEDS_PERF;
	}
	return reason ? pmcd_refuse(why, reason) : 0;
}
