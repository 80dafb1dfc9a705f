// SPDX-License-Identifier: GPL-2.0
/*
 * The backend for RISC-V. It keeps scounteren, and has its counters through
 * perf's SBI driver or, without one, reads the two that always run.
 */
#include <linux/cpu_pm.h>
#include <linux/interrupt.h>
#include <linux/smp.h>
#include <asm/csr.h>

#include "hook.h"
#include "riscv.h"

#ifndef HAVE_RISCV_EXTABLE
#error "On RISC-V, pmcdirect needs Linux 6.1 or later"
#endif

#define TIME_SLOT	1

struct user_access {
	unsigned int ours;	/* PMCD_ACCESS_* */
	unsigned long perfs;	/* while there are any, what scounteren would hold without us */
	bool asleep;
};

static DEFINE_PER_CPU(struct user_access, accesses);
static const struct riscv_method *method;

/* A reader gets every counter, since its own may move while it reads. */
static void riscv_set_access(unsigned int ours)
{
	struct user_access *access = this_cpu_ptr(&accesses);
	unsigned long slots = 0;

	if (ours == access->ours)
		return;
	if (!access->ours)
		access->perfs = csr_read(CSR_SCOUNTEREN);
	access->ours = ours;

	if (ours & PMCD_ACCESS_READ)
		slots = U32_MAX & ~BIT(TIME_SLOT);
	else if (ours & PMCD_ACCESS_STANDARD)
		slots = FIXED_SLOTS;
	csr_write(CSR_SCOUNTEREN, access->perfs | slots);
}

static int on_power_change(struct notifier_block *block, unsigned long change, void *data)
{
	struct user_access *access = this_cpu_ptr(&accesses);

	if (change == CPU_PM_ENTER) {
		pmcd_cpu_begin_moves();
		pmcd_riscv_fixed_sleep(false);
		riscv_set_access(0);
		access->asleep = true;
	} else if (access->asleep && (change == CPU_PM_EXIT || change == CPU_PM_ENTER_FAILED)) {
		riscv_set_access(pmcd_cpu_access());
		pmcd_riscv_fixed_sleep(true);
		pmcd_cpu_end_moves();
		access->asleep = false;
	}
	return NOTIFY_OK;
}

/* Still so while perf's notifier starts its events again. */
bool pmcd_riscv_is_asleep(void)
{
	return __this_cpu_read(accesses.asleep);
}

static struct notifier_block power_notifier = {
	.notifier_call	= on_power_change,
	.priority	= INT_MIN,
};

static void before_call(void *data, smp_call_func_t function, call_single_data_t *call)
{
	riscv_set_access(0);
}

static void after_call(void *data, smp_call_func_t function, call_single_data_t *call)
{
	riscv_set_access(pmcd_cpu_access());
}

/*
 * perf also writes scounteren by cross-calls, under the feet of running readers:
 * when kernel.perf_user_access changes, and when an event is mapped or unmapped.
 * Kprobes cannot reach those functions, so every cross-call finds only perf's
 * part of the register.
 */
static struct pmcd_hook call_hooks[] = {
	{ "csd_function_exit", after_call },
	{ "csd_function_entry", before_call },
	{ }
};

static void after_interrupt(void *data, int irq, struct irqaction *action, int result)
{
	pmcd_riscv_sbi_interrupted(irq);
}

static struct pmcd_hook interrupt_hooks[] = { { "irq_handler_exit", after_interrupt }, { } };

static int riscv_init(void)
{
	int err;

	/* An older kernel has neither these tracepoints nor such cross-calls. */
	if (pmcd_hooks_find(call_hooks))
		call_hooks[0].name = NULL;
	err = pmcd_hooks_register(call_hooks);
	if (err)
		return err;
	err = pmcd_hooks_find(interrupt_hooks) ? -ENOENT : pmcd_hooks_register(interrupt_hooks);
	if (err)
		goto unhook_calls;
	err = cpu_pm_register_notifier(&power_notifier);
	if (!err)
		return 0;

	pmcd_hooks_unregister(interrupt_hooks);
unhook_calls:
	pmcd_hooks_unregister(call_hooks);
	tracepoint_synchronize_unregister();
	return err;
}

static void riscv_exit(void)
{
	cpu_pm_unregister_notifier(&power_notifier);
	pmcd_hooks_unregister(interrupt_hooks);
	pmcd_hooks_unregister(call_hooks);
	tracepoint_synchronize_unregister();
	/* For notifiers and wrappers that are still running, all with interrupts off. */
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
		return err;
	info->fixed_counters = hweight32(FIXED_SLOTS);
	info->fixed_bits = 64;
	method->describe(info);
	return 0;
}

static int riscv_holders(int cpu, struct pmcd_holder *holders)
{
	return !identify(cpu) && method->holders ? method->holders(cpu, holders) : 0;
}

static int riscv_engage(int cpu, struct pmcd_refusal *why)
{
	int err = identify(cpu);

	if (!err && method->engage)
		method->engage();
	return err;
}

static void riscv_disengage(void)
{
	if (method && method->disengage)
		method->disengage();
}

static int riscv_resolve(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	if (counter->event.type == PMCD_TYPE_CLOCK)
		return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);
	return method->resolve(counter, why);
}

static int riscv_claim(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	return method->claim(counter, why);
}

static void riscv_release(struct pmcd_counter *counter)
{
	method->release(counter);
}

static int riscv_claim_all(int cpu, struct pmcd_refusal *why)
{
	if (method->set_exclusive && !method->set_exclusive(cpu, true))
		return pmcd_refuse(why, PMCD_REASON_PMU_SHARED);
	return 0;
}

static void riscv_release_all(int cpu)
{
	if (method->set_exclusive)
		method->set_exclusive(cpu, false);
}

static void riscv_fold(struct pmcd_counter *counter)
{
	method->fold(counter);
}

const struct pmcd_backend pmcd_backend = {
	.init			= riscv_init,
	.exit			= riscv_exit,
	.describe		= riscv_describe,
	.holders		= riscv_holders,
	.engage			= riscv_engage,
	.disengage		= riscv_disengage,
	.resolve		= riscv_resolve,
	.claim			= riscv_claim,
	.release		= riscv_release,
	.claim_all		= riscv_claim_all,
	.release_all		= riscv_release_all,
	.fold			= riscv_fold,
	.set_access		= riscv_set_access,
	.general_resources	= GENERAL_SLOTS,
	.places_in_order	= true,
	.open_instructions	= true,
	.sampling		= IS_ENABLED(CONFIG_RISCV_PMU_SBI) ? PMCD_ARCH_SAMPLING : NULL,
};
