// SPDX-License-Identifier: GPL-2.0
/* Programs the ARM1176's counters, where perf has no driver. A machine has only one such core. */
#include <linux/bitfield.h>
#include <linux/bitops.h>
#include <linux/irqflags.h>

#include "arch/arm/arm11_method.h"
#include "base/refusal.h"
#include "core/wraps.h"

/* The registers, by their last operand. */
#define PMNC		"0"
#define CCNT		"1"
#define PMN0		"2"
#define PMN1		"3"

#define PMNC_ENABLE	BIT(0)
#define PMNC_DIVIDE	BIT(3)
#define PMNC_EVENT1	GENMASK(19, 12)
#define PMNC_EVENT0	GENMASK(27, 20)
#define PMNC_OURS	(PMNC_ENABLE | PMNC_DIVIDE | PMNC_EVENT0 | PMNC_EVENT1)

#define read_pmu(name) ({							\
	u32 value_;								\
										\
	asm volatile("mrc p15, 0, %0, c15, c12, " name : "=r" (value_));	\
	value_;									\
})

#define write_pmnc(value)	asm volatile("mcr p15, 0, %0, c15, c12, " PMNC : : "r" (value))

static u32 taken;		/* a bit for each slot */
static u32 control, found_control;

static u32 read_slot(unsigned int slot)
{
	if (slot == PMCD_ARM_CYCLE_SLOT)
		return read_pmu(CCNT);
	return slot ? read_pmu(PMN1) : read_pmu(PMN0);
}

/*
 * This serves both methods, since one bit stops all counters. Nothing shows us when perf sets it
 * again, so a zero from one of perf's stops to another is flagged, although it is true.
 */
bool pmcd_arm11_is_stopped(const struct pmcd_counter *counter)
{
	return !(read_pmu(PMNC) & PMNC_ENABLE);
}

static void direct_update(struct pmcd_counter *counter)
{
	/* Another module may write the register too. */
	counter->lost |= (read_pmu(PMNC) & PMNC_OURS) != control;
	if (counter->lost)
		pmcd_counter_gap(counter, PMCD_GAP_COUNTER);
	pmcd_counter_advance(counter, read_slot(counter->slot));
}

static int direct_claim(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	u32 code = counter->code[0];
	u32 free = ~taken & (code == ARM11_CYCLES ? BIT(PMCD_ARM_CYCLE_SLOT) :
						    GENMASK(ARM11_NR_GENERAL - 1, 0));
	unsigned long flags;

	/* If someone has changed the register, our write would hide that from other counters. */
	if (!free || (taken && (read_pmu(PMNC) & PMNC_OURS) != control))
		return pmcd_refuse(why, PMCD_REASON_NO_COUNTER);
	counter->slot = __ffs(free);
	counter->used_mask = BIT(counter->slot);

	local_irq_save(flags);
	if (!taken) {
		found_control = read_pmu(PMNC);
		control = PMNC_ENABLE;
	}
	taken |= counter->used_mask;
	if (counter->slot != PMCD_ARM_CYCLE_SLOT)
		control = counter->slot ? u32_replace_bits(control, code, PMNC_EVENT1) :
					  u32_replace_bits(control, code, PMNC_EVENT0);
	write_pmnc(control);
	counter->prev = read_slot(counter->slot);
	local_irq_restore(flags);
	return 0;
}

static void direct_release(struct pmcd_counter *counter)
{
	taken &= ~counter->used_mask;
	if (!taken)
		write_pmnc(found_control);
}

const struct arm11_method pmcd_arm11_direct = {
	.claim		= direct_claim,
	.release	= direct_release,
	.update		= direct_update,
};
