// SPDX-License-Identifier: GPL-2.0
/*
 * The backend for Arm's PMUv2 and PMUv3. It programs its slots itself, and leases
 * them from perf if that has a driver.
 */
#include <linux/bitfield.h>
#include <linux/smp.h>

#include "arm.h"

DEFINE_PER_CPU(struct arm_cpu, pmcd_arm_cpus);
unsigned long pmcd_arm_common_slots = ULONG_MAX;

static void arm_exit(void)
{
	pmcd_arm_state_exit();
	pmcd_lease_exit();
}

static void identify_on_cpu(void *data)
{
	struct arm_core *core = data;

	identify_core(core);
	core->id = read_cpuid_id();
	if (core->version)
		core->slots = (BIT(FIELD_GET(PMCR_COUNTERS, read_pmu(PMCR))) - 1) | BIT(CYCLE_SLOT);
}

static int identify(int number, struct pmcd_refusal *why)
{
	struct arm_cpu *cpu = per_cpu_ptr(&pmcd_arm_cpus, number);
	struct arm_core core = { };
	struct arm_pmu *pmu;

	if (cpu->core.slots)
		return 0;

	smp_call_function_single(number, identify_on_cpu, &core, true);
	if (!core.version) {
		cpu->core.name = core.name;
		return pmcd_refuse(why, PMCD_REASON_NO_PMU);
	}

	pmu = pmcd_lease_find_pmu(number);
	if (!IS_ERR(pmu)) {
		cpu->pmu = pmu;
		core.slots &= pmcd_lease_usable_slots(pmu);
	} else if (pmu != ERR_PTR(-ENOENT)) {
		return PTR_ERR(pmu);
	}
	cpu->core = core;
	if (pmcd_arm_common_slots & ~core.slots) {
		pmcd_arm_common_slots &= core.slots;
		/* No reader runs on a CPU before it is identified. */
		on_each_cpu(pmcd_arm_recheck_slots, NULL, true);
	}
	return 0;
}

static int arm_describe(int cpu, struct pmcd_info *info)
{
	const struct arm_core *core = &per_cpu(pmcd_arm_cpus, cpu).core;
	int err = identify(cpu, &info->refusal);

	if (err) {
		strscpy(info->pmu, core->name ?: "", sizeof(info->pmu));
		return err;
	}

	snprintf(info->pmu, sizeof(info->pmu), "arm_pmuv%u", core->version);
	info->general_counters = hweight_long(core->slots & GENERAL_SLOTS);
	info->general_bits = core->general_bits;
	info->fixed_counters = !!(core->slots & BIT(CYCLE_SLOT));
	info->fixed_bits = core->cycle_bits;
	info->core_type = core->id;
	return 0;
}

static void get_pinned(void *slots)
{
	*(u64 *)slots = pmcd_lease_pinned_slots(__this_cpu_read(pmcd_arm_cpus.pmu));
}

static int arm_holders(int cpu, struct pmcd_holder *holders)
{
	struct pmcd_refusal why;

	if (identify(cpu, &why))
		return 0;
	holders->kind = PMCD_HOLDER_PERF;
	smp_call_function_single(cpu, get_pinned, &holders->slots, true);
	return !!holders->slots;
}

static int arm_engage(int cpu, struct pmcd_refusal *why)
{
	int err = identify(cpu, why);

	if (err || !per_cpu(pmcd_arm_cpus, cpu).pmu)
		return err;
	return pmcd_lease_hook(per_cpu(pmcd_arm_cpus, cpu).pmu);
}

static const struct pmu *arm_perf_pmu(int cpu)
{
	struct pmcd_refusal unwanted;
	int err = cpu_online(cpu) ? identify(cpu, &unwanted) : 0;

	return err ? ERR_PTR(err) : pmcd_lease_pmu(per_cpu(pmcd_arm_cpus, cpu).pmu);
}

static int arm_resolve(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	const struct arm_cpu *cpu = per_cpu_ptr(&pmcd_arm_cpus, counter->cpu);

	return pmcd_arm_resolve(counter, &cpu->core, cpu->pmu, why);
}

const struct pmcd_backend pmcd_backend = {
	.init			= pmcd_arm_state_init,
	.exit			= arm_exit,
	.describe		= arm_describe,
	.holders		= arm_holders,
	.engage			= arm_engage,
	.disengage		= pmcd_lease_unhook,
	.perf_pmu		= arm_perf_pmu,
	.resolve		= arm_resolve,
	.claim			= pmcd_arm_claim,
	.release		= pmcd_arm_release,
	.claim_all		= pmcd_arm_claim_all,
	.release_all		= pmcd_arm_release_all,
	.fold			= pmcd_arm_fold,
	.wrapped		= pmcd_arm_wrapped,
	.set_access		= pmcd_arm_set_access,
	.renew_access		= IS_ENABLED(CONFIG_KVM) || PERF_SETS_ACCESS ?
				  pmcd_arm_renew_access : NULL,
	.set_open		= pmcd_arm_set_open,
	.general_resources	= GENERAL_SLOTS,
	.common_slot		= CYCLE_SLOT,
	.open_flags		= PMCD_OPEN_WRITABLE | PMCD_OPEN_DIVIDE,
	.open_flags_forced	= READERS_CAN_WRITE ? PMCD_OPEN_WRITABLE : 0,
	.sampling		= IS_ENABLED(CONFIG_ARM_PMU) ? PMCD_ARCH_SAMPLING : NULL,
};
