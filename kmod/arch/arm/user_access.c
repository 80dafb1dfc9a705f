// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps PMUSERENR, which says what user mode may do with the PMU. perf and KVM write it
 * too. All of this is about the calling CPU, and needs interrupts off.
 */

#include "arch/arm/cpu.h"
#include "arch/arm/regs.h"
#include "arch/arm/user_access.h"
#include "base/access.h"
#include "core/cpu.h"
#include "internals/sched.h"

/* While a guest runs, KVM sets all of these. Ours are restored at the next switch. */
#define KVMS_ACCESS	GENMASK(3, 0)

/* perf's NMI may do this too at any point, but leaves things as it found them. */
void pmcd_arm_set_user_access(unsigned int access)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);

	if (access == cpu->access)
		return;
	if (!cpu->access)
		cpu->perf_access = read_pmu(PMUSERENR) &
				   ~(pmcd_task_runs_guest() ? KVMS_ACCESS : 0);
	if (access & PMCD_ACCESS_READ)
		select_something_safe();
	barrier();
	cpu->access = access;
	barrier();
	/* The return to user mode synchronises it. */
	write_pmu(user_access_for(access, cpu->perf_access), PMUSERENR);
}

void pmcd_arm_restore_user_access(void)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);
	unsigned long wanted = user_access_for(cpu->access, cpu->perf_access);

	if (cpu->access && read_pmu(PMUSERENR) != wanted)
		write_pmu(wanted, PMUSERENR);
}

void pmcd_arm_before_revoke(void)
{
	/* While the thread runs a guest, perf tells KVM and leaves the register alone. */
	if (pmcd_task_runs_guest())
		this_cpu_ptr(&pmcd_arm_cpus)->perf_access = 0;
	else
		pmcd_arm_set_user_access(0);
}

void pmcd_arm_after_revoke(void)
{
	pmcd_arm_set_user_access(pmcd_cpu_access());
}

void pmcd_arm_after_unseen_revoke(void)
{
	this_cpu_ptr(&pmcd_arm_cpus)->perf_access = 0;
	pmcd_arm_restore_user_access();
}
