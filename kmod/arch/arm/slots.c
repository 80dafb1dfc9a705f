// SPDX-License-Identifier: GPL-2.0
/* Chooses a slot for each counter, reserves it from perf, and sets it up. */
#include <linux/delay.h>
#include <linux/smp.h>

#include "arch/arm/cpu.h"
#include "arch/arm/perf_driver.h"
#include "arch/arm/regs.h"
#include "arch/arm/slots.h"
#include "arch/arm/state.h"
#include "arch/arm/update.h"
#include "base/assumptions.h"
#include "base/counter.h"
#include "base/refusal.h"
#include "core/moves.h"
#include "core/wraps.h"

/**
 * struct claim - a request to a CPU, and its answer
 * @counter: what a slot is wanted for, or NULL if all of them are
 * @allowed: if not 0, the only slots that will do
 * @slot: which it gets
 * @refusal: why there is none to be had, or it is of no use
 * @occupied: it is ours now, but perf's event is still on it
 */
struct claim {
	struct pmcd_counter *counter;
	unsigned long allowed;
	unsigned int slot;
	enum pmcd_reason refusal;
	bool occupied;
};

static bool counts_cycles(const struct pmcd_counter *counter)
{
	return (counter->code[0] & PMEVTYPER_EVENT) == EVENT_CPU_CYCLES;
}

/* Open access has the cycle counter, and then the others from 0. NR_SLOTS if none is left. */
static unsigned int open_slot(const struct arm_cpu *cpu)
{
	unsigned long left = cpu->core.slots & GENERAL_SLOTS & ~cpu->open;

	if (!(cpu->open & BIT(CYCLE_SLOT)))
		return CYCLE_SLOT;
	return left ? __ffs(left) : NR_SLOTS;
}

static unsigned long best_slots(struct arm_cpu *cpu, const struct claim *claim)
{
	const struct pmcd_counter *counter = claim->counter;
	unsigned long pinned = pmcd_arm_perf_pinned_slots(cpu->pmu);
	unsigned long slots = cpu->core.slots & ~cpu->taken & ~cpu->still & ~pinned;
	unsigned long fixed = counts_cycles(counter) ? slots & BIT(CYCLE_SLOT) : 0;

	if (claim->allowed)
		return slots & claim->allowed;
	slots &= GENERAL_SLOTS;
	/* Even a pinned event makes way, if it has somewhere to go. */
	if (counter->open)
		return slots || !(pinned & BIT(open_slot(cpu))) ? BIT(open_slot(cpu)) : 0;
	/* Take the cycle counter even from an event of perf's, if that can go elsewhere. */
	if (fixed && PREFER_CYCLE_SLOT && !pmcd_arm_perf_needs_cycle_slot(cpu->pmu))
		return fixed;

	slots = slots & pmcd_arm_common_slots ?: slots;
	return slots & ~pmcd_arm_perf_slots(cpu->pmu) ?: slots ?: fixed;
}

static void update_reservation(struct arm_cpu *cpu)
{
	pmcd_arm_perf_reserve(cpu->pmu, cpu->taken, cpu->exclusive);
}

/* Programs that set the PMU up themselves start from slot 0, so then we start from the top. */
static unsigned int pick_slot(const struct arm_cpu *cpu, unsigned long slots)
{
	return is_writable(cpu) ? __fls(slots) : __ffs(slots);
}

static void take_slots(void *data)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);
	struct claim *claim = data;
	unsigned long slots;

	if (claim->counter)
		slots = best_slots(cpu, claim);
	else
		slots = pmcd_arm_perf_pinned_slots(cpu->pmu) ? 0 : ULONG_MAX;
	claim->refusal = slots ? PMCD_REASON_NONE : PMCD_REASON_NO_COUNTER;
	if (claim->refusal)
		return;

	if (claim->counter) {
		claim->slot = pick_slot(cpu, slots);
		slots = BIT(claim->slot);
		cpu->taken |= slots;
	} else {
		cpu->exclusive = true;
	}
	update_reservation(cpu);
	claim->occupied = slots & pmcd_arm_perf_slots(cpu->pmu);
}

static void start_slot(struct arm_cpu *cpu, unsigned int slot, u64 type, u64 count)
{
	stop_slots(BIT(slot));
	write_type(slot, type);
	write_count(slot, count);
	write_pmu(BIT(slot), PMOVSCLR);
	start_slots(BIT(slot));
	pmcd_arm_enable(cpu);
}

static bool advances(struct arm_cpu *cpu, unsigned int slot, unsigned int event)
{
	start_slot(cpu, slot, event | kernel_mode_filter(), 0);
	udelay(1);
	return read_count(slot);
}

/* Firmware can forbid counting, and no register tells. But some events are sure to happen. */
static enum pmcd_reason try_slot(struct arm_cpu *cpu, unsigned int slot, unsigned int event)
{
	if (event == cpu->core.instructions && advances(cpu, slot, event))
		return PMCD_REASON_NONE;
	if (!advances(cpu, slot, EVENT_CPU_CYCLES))
		return slot == CYCLE_SLOT ? PMCD_REASON_EVENT_MISSING : PMCD_REASON_COUNTERS_STILL;
	return event == cpu->core.instructions ? PMCD_REASON_EVENT_MISSING : PMCD_REASON_NONE;
}

/* Gets the claim's slot ready for place(), or leaves it as it was and sets the refusal. */
static void prepare_slot(struct arm_cpu *cpu, struct claim *claim)
{
	unsigned long control = read_pmu(PMCR);
	unsigned int slot = claim->slot;

	if (!cpu->programmed)
		cpu->found_control = control;
	if (!(cpu->lent & BIT(slot)))
		pmcd_arm_note_found(cpu, slot);
	write_pmu(BIT(slot), PMINTENCLR);

	claim->refusal = try_slot(cpu, slot, claim->counter->code[0] & PMEVTYPER_EVENT);
	if (claim->refusal == PMCD_REASON_COUNTERS_STILL)
		cpu->still |= BIT(slot);
	if (claim->refusal) {
		pmcd_arm_put_back(cpu, slot);
		write_control(control);
	}
}

static void place(struct arm_cpu *cpu, struct pmcd_counter *counter, unsigned int slot)
{
	unsigned int bits = slot == CYCLE_SLOT ? cpu->core.cycle_bits : cpu->core.general_bits;

	counter->slot = slot;
	counter->mask = GENMASK_ULL(bits - 1, 0);
	counter->used_mask = BIT(slot);
	counter->user_readable = pmcd_arm_common_slots & BIT(slot);
	counter->kernel_readable = true;
	/* Programs take the cycle counter for a clock, which never goes back. */
	counter->prev = counter->open && slot == CYCLE_SLOT ? cpu->open_cycles : 0;

	start_slot(cpu, slot, counter->code[0], counter->prev);
	cpu->slots[slot].counter = counter;
	cpu->slots[slot].overflowed = false;
	cpu->tampered &= ~BIT(slot);
	cpu->programmed |= BIT(slot);
	if (counter->open)
		cpu->open |= BIT(slot);
}

static void unprogram_slot(struct arm_cpu *cpu, unsigned int slot)
{
	bool open = cpu->open & BIT(slot);

	cpu->programmed &= ~BIT(slot);
	cpu->open &= ~BIT(slot);
	stop_slots(BIT(slot));
	if (open && slot == CYCLE_SLOT)
		cpu->open_cycles = read_count(slot);
	/* A CPU on its way offline may still run readers. */
	if (!open || cpu_active(smp_processor_id()))
		pmcd_arm_put_back(cpu, slot);

	/* perf keeps the PMU on just while it has events, and they may have changed. */
	if (!cpu->programmed && !pmcd_arm_perf_slots(cpu->pmu))
		write_control(cpu->found_control & ~(cpu->pmu ? PMCR_ENABLE : 0));
}

static void give_slots_back(void *data)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);
	struct claim *claim = data;

	if (claim->counter && cpu->programmed & BIT(claim->slot))
		unprogram_slot(cpu, claim->slot);
	if (claim->counter)
		cpu->taken &= ~BIT(claim->slot);
	else
		cpu->exclusive = false;
	update_reservation(cpu);
}

static void program_slot(void *data)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);
	struct claim *claim = data;

	prepare_slot(cpu, claim);
	if (claim->refusal)
		give_slots_back(claim);
	else
		place(cpu, claim->counter, claim->slot);
}

static void check_eviction(void *data)
{
	struct claim *claim = data;
	unsigned long slots = claim->counter ? BIT(claim->slot) : ULONG_MAX;

	claim->occupied = slots & pmcd_arm_perf_slots(__this_cpu_read(pmcd_arm_cpus.pmu));
}

static int evict(int cpu, struct claim *claim)
{
	int err = pmcd_arm_perf_evict(cpu);

	if (err)
		return err;
	smp_call_function_single(cpu, check_eviction, claim, true);
	pmcd_assume(PMCD_ASSUME_EVICTION, !claim->occupied);
	return claim->occupied ? -EPROTO : 0;
}

/* Returns -EBUSY if pinned events or our own are in the way. */
static int reserve_slots(int cpu, struct claim *claim)
{
	int err;

	smp_call_function_single(cpu, take_slots, claim, true);
	if (claim->refusal)
		return -EBUSY;

	err = claim->occupied ? evict(cpu, claim) : 0;
	if (err)
		smp_call_function_single(cpu, give_slots_back, claim, true);
	return err;
}

static void move_on_cpu(void *data)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);
	struct claim *claim = data;
	struct pmcd_counter *counter = claim->counter;
	struct claim old = { .counter = counter, .slot = counter->slot };

	pmcd_cpu_begin_moves();
	prepare_slot(cpu, claim);
	if (claim->refusal) {
		give_slots_back(claim);
	} else {
		pmcd_arm_update(counter);
		place(cpu, counter, claim->slot);
		give_slots_back(&old);
		pmcd_counter_moved(counter);
	}
	pmcd_cpu_end_moves();
}

static int move(int cpu, struct claim *claim)
{
	int err = reserve_slots(cpu, claim);

	if (err)
		return err;
	smp_call_function_single(cpu, move_on_cpu, claim, true);
	return claim->refusal ? -EBUSY : 0;
}

/* Moves a set's counter, if there is one, off the slot that open access needs next. */
static int make_way(int number)
{
	struct arm_cpu *cpu = per_cpu_ptr(&pmcd_arm_cpus, number);
	unsigned int slot = open_slot(cpu);
	struct claim claim = { };

	if (slot == NR_SLOTS)
		return -EBUSY;
	if (!(cpu->programmed & BIT(slot)))
		return 0;

	claim.counter = cpu->slots[slot].counter;
	return move(number, &claim);
}

/* Cycles may have taken a general counter only because they came early. */
static int free_general_slot(int number)
{
	struct arm_cpu *cpu = per_cpu_ptr(&pmcd_arm_cpus, number);
	unsigned long ours = READ_ONCE(cpu->programmed) & ~cpu->open & GENERAL_SLOTS;
	struct claim claim = { .allowed = BIT(CYCLE_SLOT) };
	unsigned int slot;

	for_each_set_bit(slot, &ours, NR_SLOTS) {
		claim.counter = cpu->slots[slot].counter;
		if (counts_cycles(claim.counter))
			return move(number, &claim);
	}
	return -EBUSY;
}

/* perf is placing an event that can use only the cycle counter, and has the PMU stopped. */
void pmcd_arm_vacate_cycle_slot(void)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);
	unsigned long free = cpu->core.slots & GENERAL_SLOTS & ~cpu->taken & ~cpu->still &
			     ~pmcd_arm_perf_slots(cpu->pmu);
	struct claim claim = { .counter = cpu->slots[CYCLE_SLOT].counter };
	unsigned long control = read_pmu(PMCR);

	if (!(cpu->programmed & ~cpu->open & BIT(CYCLE_SLOT)) || cpu->exclusive || !free)
		return;
	claim.slot = pick_slot(cpu, free & pmcd_arm_common_slots ?: free);
	cpu->taken |= BIT(claim.slot);
	/* An update would take a stopped PMU for a program's doing. */
	pmcd_arm_enable(cpu);
	move_on_cpu(&claim);
	write_control(control);
}

/* perf can make a counter move at any time, so only its CPU knows where it is. */
static void release_on_cpu(void *counter)
{
	struct claim claim = { .counter = counter };

	claim.slot = claim.counter->slot;
	give_slots_back(&claim);
}

void pmcd_arm_release(struct pmcd_counter *counter)
{
	smp_call_function_single(counter->cpu, release_on_cpu, counter, true);
}

static int refuse(int err, enum pmcd_reason when_busy, struct pmcd_refusal *why)
{
	if (err == -EPROTO)
		return pmcd_refuse(why, PMCD_REASON_ASSUMPTION);
	return err == -EBUSY ? pmcd_refuse(why, when_busy) : err;
}

static enum pmcd_reason why_no_slot(int number)
{
	const struct arm_cpu *cpu = per_cpu_ptr(&pmcd_arm_cpus, number);

	return cpu->still && !(cpu->core.slots & GENERAL_SLOTS & ~cpu->still) ?
	       PMCD_REASON_COUNTERS_STILL : PMCD_REASON_NO_COUNTER;
}

int pmcd_arm_claim(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	struct claim claim = { .counter = counter };
	int err = counter->open ? make_way(counter->cpu) : 0;

	/* Nobody wants the total of open access, so it needs no timer. */
	counter->widened = counter->open;

	/*
	 * A slot that stands still is not taken again. In a virtual machine that may be one of
	 * them. Without the right to non-invasive debug, it is all but the cycle counter.
	 */
	do {
		err = err ?: reserve_slots(counter->cpu, &claim);
		if (err == -EBUSY && !counter->open)
			err = free_general_slot(counter->cpu) ?:
			      reserve_slots(counter->cpu, &claim);
		if (err)
			return refuse(err, why_no_slot(counter->cpu), why);
		smp_call_function_single(counter->cpu, program_slot, &claim, true);
	} while (claim.refusal == PMCD_REASON_COUNTERS_STILL && !counter->open);
	return claim.refusal ? pmcd_refuse(why, claim.refusal) : 0;
}

int pmcd_arm_claim_cpu(int cpu, struct pmcd_refusal *why)
{
	struct claim claim = { };

	return refuse(reserve_slots(cpu, &claim), PMCD_REASON_PMU_SHARED, why);
}

void pmcd_arm_release_cpu(int cpu)
{
	struct claim claim = { };

	smp_call_function_single(cpu, give_slots_back, &claim, true);
}
