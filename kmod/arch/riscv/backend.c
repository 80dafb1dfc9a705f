// SPDX-License-Identifier: GPL-2.0
/*
 * The backend for RISC-V. It has its counters through perf's SBI driver or, without one,
 * reads the two that always run.
 */
#include <linux/cpu_pm.h>

#include "arch/riscv/fixed.h"
#include "arch/riscv/method.h"
#include "arch/riscv/perf_driver.h"
#include "arch/riscv/sbi.h"
#include "arch/riscv/user_access.h"
#include "base/backend.h"
#include "base/counter.h"
#include "base/refusal.h"
#include "base/sampling.h"
#include "compat/compat.h"
#include "core/cpu.h"
#include "core/moves.h"

#ifndef HAVE_RISCV_EXTABLE
#error "On RISC-V, pmcdirect needs Linux 6.1 or later"
#endif

static const struct riscv_method *method;
static DEFINE_PER_CPU(bool, asleep);

static int on_power_change(struct notifier_block *block, unsigned long change, void *data)
{
	if (change == CPU_PM_ENTER) {
		pmcd_cpu_begin_moves();
		pmcd_riscv_fixed_sleep(false);
		pmcd_riscv_set_user_access(0);
		pmcd_riscv_perf_set_asleep(true);
		__this_cpu_write(asleep, true);
	} else if (__this_cpu_read(asleep) &&
		   (change == CPU_PM_EXIT || change == CPU_PM_ENTER_FAILED)) {
		pmcd_riscv_set_user_access(pmcd_cpu_access());
		pmcd_riscv_fixed_sleep(true);
		pmcd_cpu_end_moves();
		pmcd_riscv_perf_set_asleep(false);
		__this_cpu_write(asleep, false);
	}
	return NOTIFY_OK;
}

/* It runs last, so that perf's notifier restarts its events while we still count as asleep. */
static struct notifier_block power_notifier = {
	.notifier_call	= on_power_change,
	.priority	= INT_MIN,
};

static int riscv_init(void)
{
	return cpu_pm_register_notifier(&power_notifier);
}

static void riscv_exit(void)
{
	cpu_pm_unregister_notifier(&power_notifier);
	/* Wait for notifiers and wrappers that are still running. All have interrupts off. */
	synchronize_rcu();
}

/* Linux takes all harts to be alike. */
static int identify(int cpu)
{
	const struct riscv_method *found = method ?: pmcd_riscv_find_sbi(cpu);

	if (found == ERR_PTR(-ENOENT))
		found = &pmcd_riscv_fixed;
	if (IS_ERR(found))
		return PTR_ERR(found);
	method = found;
	return 0;
}

static int riscv_describe(int cpu, struct pmcd_info *info)
{
	int err = identify(cpu);

	if (err)
		return err == -EPROTO ? pmcd_refuse(&info->refusal, PMCD_REASON_ASSUMPTION) : err;
	info->fixed_counters = hweight32(FIXED_SLOTS);
	info->fixed_bits = 64;
	method->describe(info);
	return 0;
}

static int riscv_holders(int cpu, struct pmcd_holder *holders)
{
	return !identify(cpu) && method->holders ? method->holders(cpu, holders) : 0;
}

static int riscv_prepare_cpu(int cpu, struct pmcd_refusal *why)
{
	int err = identify(cpu);

	if (err == -EPROTO)
		return pmcd_refuse(why, PMCD_REASON_ASSUMPTION);
	return err || !method->prepare_cpu ? err : method->prepare_cpu(cpu, why);
}

static void riscv_unprepare(void)
{
	if (method && method->unprepare)
		method->unprepare();
}

static int riscv_map_event(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	if (counter->event.type == PMCD_TYPE_CLOCK)
		return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);
	return method->map_event(counter, why);
}

static int riscv_claim(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	return method->claim(counter, why);
}

static void riscv_release(struct pmcd_counter *counter)
{
	method->release(counter);
}

static int riscv_claim_cpu(int cpu, struct pmcd_refusal *why)
{
	if (method->set_exclusive && !method->set_exclusive(cpu, true))
		return pmcd_refuse(why, PMCD_REASON_PMU_SHARED);
	return 0;
}

static void riscv_release_cpu(int cpu)
{
	if (method->set_exclusive)
		method->set_exclusive(cpu, false);
}

static void riscv_update(struct pmcd_counter *counter)
{
	method->update(counter);
}

static bool riscv_is_stopped(const struct pmcd_counter *counter)
{
	return method->is_stopped && method->is_stopped(counter);
}

struct pmcd_backend pmcd_backend __ro_after_init = {
	.init			= riscv_init,
	.exit			= riscv_exit,
	.hook			= pmcd_riscv_watch_cross_calls,
	.unhook			= pmcd_riscv_unwatch_cross_calls,
	.describe		= riscv_describe,
	.holders		= riscv_holders,
	.prepare_cpu		= riscv_prepare_cpu,
	.unprepare		= riscv_unprepare,
	.map_event		= riscv_map_event,
	.claim			= riscv_claim,
	.release		= riscv_release,
	.claim_cpu		= riscv_claim_cpu,
	.release_cpu		= riscv_release_cpu,
	.update			= riscv_update,
	.is_stopped		= riscv_is_stopped,
	.set_user_access	= pmcd_riscv_set_user_access,
	.general_mask		= GENERAL_SLOTS,
	.places_in_order	= true,
	.open_instructions	= true,
	.sampling		= IS_ENABLED(CONFIG_RISCV_PMU_SBI) ? PMCD_ARCH_SAMPLING : NULL,
};
