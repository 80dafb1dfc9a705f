// SPDX-License-Identifier: GPL-2.0
/*
 * Saves and restores the PMU's registers, against perf and for whoever had them before. All
 * of this is about the calling CPU, and needs interrupts off.
 */

#include "arch/arm/cpu.h"
#include "arch/arm/perf_driver.h"
#include "arch/arm/regs.h"
#include "arch/arm/state.h"
#include "arch/arm/user_access.h"
#include "core/moves.h"
#include "internals/sched.h"

/*
 * Returns the value of PMCR with which the counters run. It sets the divider and the bits that
 * freeze counters too, because without a driver nobody has given those a defined value.
 */
unsigned long pmcd_arm_running_control(u32 open_flags, unsigned long control)
{
	control &= PMCR_OLD_CONTROLS & ~PMCR_STOP_CYCLES_TOO;
	/* A long cycle counter does not divide. */
	if (open_flags & PMCD_OPEN_DIVIDE)
		return (control & ~PMCR_LONG_CYCLES) | PMCR_DIVIDE | PMCR_ENABLE;
	if (open_flags && IS_ENABLED(CONFIG_ARM64))
		control |= PMCR_LONG_CYCLES;
	return (control & ~PMCR_DIVIDE) | PMCR_ENABLE;
}

/* While programs may write, the cycle counter is theirs to set up. */
void pmcd_arm_enable(const struct arm_cpu *cpu)
{
	unsigned long control = read_pmu(PMCR);

	write_control(is_writable(cpu) ? control | PMCR_ENABLE :
					 pmcd_arm_running_control(cpu->open_flags, control));
}

unsigned long pmcd_arm_unused_slots(struct arm_cpu *cpu)
{
	return cpu->core.slots & ~cpu->programmed & ~pmcd_arm_perf_slots(cpu->pmu);
}

/*
 * When perf starts the PMU it rewrites the user access, and for a task that
 * reads its counters it zeroes all others. Its interrupt handler clears every
 * overflow flag. Ours stand still meanwhile, so that putting back what was
 * saved takes nothing away.
 */
void pmcd_arm_save(struct pmcd_arm_saved *saved)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);
	unsigned long overflowed;
	unsigned int slot;

	saved->access = cpu->access;
	if (!pmcd_task_runs_guest())
		pmcd_arm_set_user_access(0);
	saved->slots = cpu->programmed;
	if (!saved->slots)
		return;

	if (is_writable(cpu))
		saved->slots |= pmcd_arm_unused_slots(cpu);
	saved->started = read_pmu(PMCNTENSET) & saved->slots;
	stop_slots(saved->started);
	overflowed = read_pmu(PMOVS);
	for_each_set_bit(slot, &saved->slots, NR_SLOTS) {
		saved->counts[slot] = read_count(slot);
		if (overflowed & BIT(slot))
			cpu->slots[slot].overflowed = true;
	}
}

void pmcd_arm_restore(const struct pmcd_arm_saved *saved)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);
	unsigned int slot;

	pmcd_arm_set_user_access(saved->access);
	if (!saved->slots)
		return;

	/* In a guest, each write costs the host a new perf event. */
	for_each_set_bit(slot, &saved->slots, NR_SLOTS)
		if (read_count(slot) != saved->counts[slot])
			write_count(slot, saved->counts[slot]);
	if (IS_ENABLED(CONFIG_ARM))
		select_something_safe();
	write_pmu(cpu->programmed, PMOVSCLR);
	start_slots(saved->started);
	/* perf leaves the PMU off when it has no event of its own. */
	pmcd_arm_enable(cpu);
	/* In a nested call none was running, and none runs now. */
	if (saved->started)
		pmcd_cpu_note_restart();
}

void pmcd_arm_note_found(struct arm_cpu *cpu, unsigned int slot)
{
	cpu->slots[slot].found_started = read_pmu(PMCNTENSET) & BIT(slot);
	cpu->slots[slot].found_type = read_type(slot);
	cpu->slots[slot].found_count = read_count(slot);
}

void pmcd_arm_put_back(struct arm_cpu *cpu, unsigned int slot)
{
	stop_slots(BIT(slot));
	write_type(slot, cpu->slots[slot].found_type);
	write_count(slot, cpu->slots[slot].found_count);
	write_pmu(BIT(slot), PMOVSCLR);
	if (cpu->slots[slot].found_started)
		start_slots(BIT(slot));
}

/* These two go round a perf event of our own, which would leave its settings behind. */
void pmcd_arm_note_unused(void *data)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);
	struct pmcd_arm_unused *unused = data;
	unsigned int slot;

	unused->slots = pmcd_arm_unused_slots(cpu) & ~cpu->lent;
	unused->control = read_pmu(PMCR) & ~(pmcd_arm_perf_slots(cpu->pmu) ? PMCR_ENABLE : 0);
	for_each_set_bit(slot, &unused->slots, NR_SLOTS)
		pmcd_arm_note_found(cpu, slot);
}

void pmcd_arm_put_back_unused(void *data)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);
	struct pmcd_arm_unused *unused = data;
	unsigned int slot;

	unused->slots &= pmcd_arm_unused_slots(cpu);
	for_each_set_bit(slot, &unused->slots, NR_SLOTS)
		pmcd_arm_put_back(cpu, slot);
	if (!cpu->programmed && !pmcd_arm_perf_slots(cpu->pmu))
		write_control(unused->control);
}
