// SPDX-License-Identifier: GPL-2.0
/* Carries the counters over an idle state or a suspend that takes power from the PMU. */
#include <linux/cpu_pm.h>
#include <linux/rcupdate.h>

#include "arch/arm/cpu.h"
#include "arch/arm/power.h"
#include "arch/arm/regs.h"
#include "arch/arm/state.h"
#include "core/moves.h"

static void before_sleep(struct arm_cpu *cpu)
{
	unsigned int slot;

	pmcd_arm_save(&cpu->before_sleep);
	if (!cpu->before_sleep.slots)
		return;
	cpu->control_before_sleep = read_pmu(PMCR);
	cpu->selected_before_sleep = read_pmu(PMSELR);
	for_each_set_bit(slot, &cpu->before_sleep.slots, NR_SLOTS)
		cpu->slots[slot].type_before_sleep = read_type(slot);
}

static void after_sleep(struct arm_cpu *cpu)
{
	unsigned long slots = cpu->before_sleep.slots;
	unsigned int slot;

	if (slots) {
		/* Without a driver, nobody has reset what the loss of power left there. */
		stop_slots(slots);
		write_pmu(slots, PMINTENCLR);
		for_each_set_bit(slot, &slots, NR_SLOTS)
			write_type(slot, cpu->slots[slot].type_before_sleep);
		write_pmu(cpu->selected_before_sleep, PMSELR);
		write_control(cpu->control_before_sleep | PMCR_ENABLE);
	}
	pmcd_arm_restore(&cpu->before_sleep);
}

static int on_power_change(struct notifier_block *block, unsigned long change, void *data)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);

	if (change == CPU_PM_ENTER) {
		pmcd_cpu_begin_moves();
		before_sleep(cpu);
		cpu->asleep = true;
	} else if (cpu->asleep && (change == CPU_PM_EXIT || change == CPU_PM_ENTER_FAILED)) {
		after_sleep(cpu);
		pmcd_cpu_end_moves();
		cpu->asleep = false;
	}
	return NOTIFY_OK;
}

/* It has to run last, because on waking perf's notifier resets the whole PMU. */
static struct notifier_block power_notifier = {
	.notifier_call	= on_power_change,
	.priority	= INT_MIN,
};

int pmcd_arm_power_init(void)
{
	return cpu_pm_register_notifier(&power_notifier);
}

void pmcd_arm_power_exit(void)
{
	cpu_pm_unregister_notifier(&power_notifier);
	/* Unregistering does not wait for notifiers that are running. */
	synchronize_rcu();
}
