// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a counter, and notices and repairs what programs have written to the PMU. All of
 * this is about the calling CPU, and needs interrupts off.
 */

#include "arch/arm/cpu.h"
#include "arch/arm/regs.h"
#include "arch/arm/state.h"
#include "arch/arm/update.h"
#include "base/counter.h"
#include "core/wraps.h"

static bool was_tampered_with(const struct pmcd_counter *counter)
{
	unsigned int slot = counter->slot;
	u64 compared = slot == CYCLE_SLOT ? ~(u64)PMEVTYPER_EVENT : U64_MAX;
	unsigned long control = PMCR_ENABLE | (slot == CYCLE_SLOT ? PMCR_DIVIDE : 0);

	return (read_pmu(PMCR) & control) != PMCR_ENABLE || !(read_pmu(PMCNTENSET) & BIT(slot)) ||
	       (read_type(slot) ^ counter->code[0]) & compared;
}

static void reprogram(struct arm_cpu *cpu, unsigned long slots)
{
	unsigned int slot;

	for_each_set_bit(slot, &slots, NR_SLOTS)
		write_type(slot, cpu->slots[slot].counter->code[0]);
	start_slots(slots);
	pmcd_arm_enable(cpu);
}

/* The repair would hide the tampering from our other counters, so mark all of them first. */
static void check_for_tampering(struct arm_cpu *cpu, const struct pmcd_counter *counter)
{
	if (was_tampered_with(counter)) {
		cpu->tampered = cpu->programmed & ~cpu->open;
		reprogram(cpu, cpu->tampered);
	}
}

/*
 * A counter is updated at least four times in each wrap. So it cannot have wrapped from the
 * lower half of its range, and if it has gone back from there, a program wrote to it.
 */
static bool was_rewound(const struct pmcd_counter *counter, u64 value)
{
	return value < counter->prev && counter->prev < counter->mask / 2;
}

void pmcd_arm_update(struct pmcd_counter *counter)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);
	bool exposed = READERS_CAN_WRITE || is_writable(cpu);
	u64 value;

	/* Nobody wants the total of open access. */
	if (counter->open)
		return;

	if (exposed)
		check_for_tampering(cpu, counter);
	value = read_count(counter->slot);
	if (__test_and_clear_bit(counter->slot, &cpu->tampered) ||
	    (exposed && was_rewound(counter, value)))
		pmcd_counter_gap(counter, PMCD_GAP_COUNTER);
	pmcd_counter_advance(counter, value);
}

/* perf stops the whole PMU, and pmcd_arm_save() stops our counters one by one. */
bool pmcd_arm_is_stopped(const struct pmcd_counter *counter)
{
	return !(read_pmu(PMCR) & PMCR_ENABLE) || !(read_pmu(PMCNTENSET) & BIT(counter->slot));
}

bool pmcd_arm_overflowed(const struct pmcd_counter *counter)
{
	bool *earlier = this_cpu_ptr(&pmcd_arm_cpus.slots[counter->slot].overflowed);
	unsigned long flag;
	bool wrapped;

	/* A 32-bit kernel reads half of a long cycle counter, whose flag is for the whole. */
	if (counter->slot == CYCLE_SLOT && read_pmu(PMCR) & PMCR_LONG_CYCLES)
		return true;

	isb();	/* the flag must be no older than the value just read */
	flag = read_pmu(PMOVS) & BIT(counter->slot);
	write_pmu(flag, PMOVSCLR);
	wrapped = flag || *earlier;
	*earlier = false;
	return wrapped;
}

bool pmcd_arm_set_open_access(u32 flags)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);
	unsigned long unused = pmcd_arm_unused_slots(cpu);
	unsigned int slot;

	if (is_writable(cpu)) {
		for_each_set_bit(slot, &cpu->programmed, NR_SLOTS)
			pmcd_arm_update(cpu->slots[slot].counter);
		stop_slots(unused);
		write_pmu(unused, PMOVSCLR);
		cpu->lent &= unused;
		for_each_set_bit(slot, &cpu->lent, NR_SLOTS)
			pmcd_arm_put_back(cpu, slot);
	}

	cpu->open_flags = flags;
	cpu->lent = is_writable(cpu) ? unused : 0;
	for_each_set_bit(slot, &cpu->lent, NR_SLOTS)
		pmcd_arm_note_found(cpu, slot);
	if (cpu->programmed) {
		write_control(pmcd_arm_running_control(flags, cpu->found_control));
		reprogram(cpu, cpu->open);
	}
	/* A core without AArch32 has no divider. */
	return !(flags & PMCD_OPEN_DIVIDE) ||
	       (read_pmu(PMCR) & (PMCR_DIVIDE | PMCR_LONG_CYCLES)) == PMCR_DIVIDE;
}
