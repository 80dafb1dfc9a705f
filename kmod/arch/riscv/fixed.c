// SPDX-License-Identifier: GPL-2.0
/* cycle and instret as firmware left them, for when perf has no driver that stops them. */
#include <linux/delay.h>
#include <linux/smp.h>
#include <asm/asm-extable.h>

#include "arch/riscv/fixed.h"
#include "arch/riscv/method.h"
#include "base/counter.h"
#include "base/refusal.h"
#include "core/cpu.h"
#include "core/wraps.h"

static DEFINE_PER_CPU(struct pmcd_counter *, counters[INSTRET_SLOT + 1]);

/* Zero if firmware does not let us read it. */
#define read_or_zero(name) ({								\
	u64 value_ = 0;									\
											\
	asm volatile("1: csrr %0, " name "\n2:\n" _ASM_EXTABLE(1b, 2b) : "+r" (value_));	\
	value_;										\
})

static u64 read_slot(unsigned int slot)
{
	return slot == CYCLE_SLOT ? read_or_zero("cycle") : read_or_zero("instret");
}

static void fixed_describe(struct pmcd_info *info)
{
	strscpy(info->pmu, "riscv_fixed", sizeof(info->pmu));
}

static int fixed_map_event(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	int slot = fixed_slot_of(&counter->event);

	if (slot < 0)
		return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);
	counter->code[0] = CODE_FIXED | slot;
	counter->slot = slot;
	counter->unfiltered = true;
	return 0;
}

static void claim_if_running(void *data)
{
	struct pmcd_counter *counter = data;

	counter->prev = read_slot(counter->slot);
	udelay(1);
	counter->user_readable = read_slot(counter->slot) != counter->prev;
	if (counter->user_readable)
		__this_cpu_write(counters[counter->slot], counter);
}

static int fixed_claim(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	counter->used_mask = BIT(counter->slot);
	counter->mask = U64_MAX;
	smp_call_function_single(counter->cpu, claim_if_running, counter, true);
	return counter->user_readable ? 0 : pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);
}

static void release_on_cpu(void *counter)
{
	__this_cpu_write(counters[((struct pmcd_counter *)counter)->slot], NULL);
}

static void fixed_release(struct pmcd_counter *counter)
{
	smp_call_function_single(counter->cpu, release_on_cpu, counter, true);
}

static void fixed_update(struct pmcd_counter *counter)
{
	pmcd_counter_advance(counter, read_slot(counter->slot));
}

/* A hart that loses power starts its counters afresh. */
void pmcd_riscv_fixed_sleep(bool waking)
{
	unsigned int slot;

	for (slot = 0; slot <= INSTRET_SLOT; slot++) {
		struct pmcd_counter *counter = __this_cpu_read(counters[slot]);

		if (counter && waking) {
			counter->prev = read_slot(slot);
			pmcd_cpu_notify();
		} else if (counter) {
			fixed_update(counter);
		}
	}
}

const struct riscv_method pmcd_riscv_fixed = {
	.describe	= fixed_describe,
	.map_event	= fixed_map_event,
	.claim		= fixed_claim,
	.release	= fixed_release,
	.update		= fixed_update,
};
