// SPDX-License-Identifier: GPL-2.0
/*
 * The backend for Arm's PMUv1, PMUv2 and PMUv3. It programs its counters itself, and reserves
 * them from perf if perf has a driver.
 */
#include <linux/smp.h>

#include "arch/arm/arm11.h"
#include "arch/arm/cpu.h"
#include "arch/arm/events.h"
#include "arch/arm/perf_driver.h"
#include "arch/arm/power.h"
#include "arch/arm/regs.h"
#include "arch/arm/slots.h"
#include "arch/arm/state.h"
#include "arch/arm/update.h"
#include "arch/arm/user_access.h"
#include "base/backend.h"
#include "base/counter.h"
#include "base/refusal.h"
#include "base/sampling.h"

static const struct pmcd_arm_perf_callbacks perf_callbacks = {
	.save			= pmcd_arm_save,
	.restore		= pmcd_arm_restore,
	.vacate_cycle_slot	= pmcd_arm_vacate_cycle_slot,
	.note_unused		= pmcd_arm_note_unused,
	.put_back_unused	= pmcd_arm_put_back_unused,
	.revoke.before		= pmcd_arm_before_revoke,
	.revoke.after		= pmcd_arm_after_revoke,
	.revoke.after_unseen	= pmcd_arm_after_unseen_revoke,
};

static int arm_init(void)
{
	struct arm_core core = { };

	if (pmcd_is_arm11()) {
		pmcd_backend = pmcd_arm11_backend;
		return 0;
	}

	/* On a 32-bit kernel this sets the PMU's version, on which READERS_CAN_WRITE depends. */
	preempt_disable();
	identify_core(&core);
	preempt_enable();
	pmcd_backend.open_flags_forced = READERS_CAN_WRITE ? PMCD_OPEN_WRITABLE : 0;
	pmcd_arm_perf_init(&perf_callbacks);
	return pmcd_arm_power_init();
}

static void arm_exit(void)
{
	pmcd_arm_power_exit();
	pmcd_arm_perf_exit();
}

static int arm_describe(int cpu, struct pmcd_info *info)
{
	const struct arm_core *core = &per_cpu(pmcd_arm_cpus, cpu).core;
	int err = pmcd_arm_identify(cpu, &info->refusal);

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
	*(u64 *)slots = pmcd_arm_perf_pinned_slots(__this_cpu_read(pmcd_arm_cpus.pmu));
}

static int arm_holders(int cpu, struct pmcd_holder *holders)
{
	struct pmcd_refusal why;

	if (pmcd_arm_identify(cpu, &why))
		return 0;
	holders->kind = PMCD_HOLDER_PERF;
	smp_call_function_single(cpu, get_pinned, &holders->slots, true);
	return !!holders->slots;
}

static int arm_prepare_cpu(int cpu, struct pmcd_refusal *why)
{
	int err = pmcd_arm_identify(cpu, why);

	if (err || !per_cpu(pmcd_arm_cpus, cpu).pmu)
		return err;
	err = pmcd_arm_perf_wrap(per_cpu(pmcd_arm_cpus, cpu).pmu, cpu);
	return err == -EPROTO ? pmcd_refuse(why, PMCD_REASON_ASSUMPTION) : err;
}

static const struct pmu *arm_perf_pmu(int cpu)
{
	struct pmcd_refusal unwanted;
	int err = cpu_online(cpu) ? pmcd_arm_identify(cpu, &unwanted) : 0;

	return err ? ERR_PTR(err) : pmcd_arm_perf_pmu(per_cpu(pmcd_arm_cpus, cpu).pmu);
}

static int arm_map_event(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	const struct arm_cpu *cpu = per_cpu_ptr(&pmcd_arm_cpus, counter->cpu);

	return pmcd_arm_map_event(counter, &cpu->core, cpu->pmu, why);
}

struct pmcd_backend pmcd_backend __ro_after_init = {
	.init			= arm_init,
	.exit			= arm_exit,
	.describe		= arm_describe,
	.holders		= arm_holders,
	.prepare_cpu		= arm_prepare_cpu,
	.unprepare		= pmcd_arm_perf_unwrap,
	.perf_pmu		= arm_perf_pmu,
	.map_event		= arm_map_event,
	.claim			= pmcd_arm_claim,
	.release		= pmcd_arm_release,
	.claim_cpu		= pmcd_arm_claim_cpu,
	.release_cpu		= pmcd_arm_release_cpu,
	.update			= pmcd_arm_update,
	.is_stopped		= pmcd_arm_is_stopped,
	.overflowed		= pmcd_arm_overflowed,
	.set_user_access	= pmcd_arm_set_user_access,
	.restore_user_access	= IS_ENABLED(CONFIG_KVM) || PERF_SETS_ACCESS ?
				  pmcd_arm_restore_user_access : NULL,
	.set_open_access	= pmcd_arm_set_open_access,
	.make_trials		= pmcd_arm_perf_try_revoke_probe,
	.general_mask		= GENERAL_SLOTS,
	.common_slot		= CYCLE_SLOT,
	.open_flags		= PMCD_OPEN_WRITABLE | PMCD_OPEN_DIVIDE,
	.sampling		= IS_ENABLED(CONFIG_ARM_PMU) ? PMCD_ARCH_SAMPLING : NULL,
};
