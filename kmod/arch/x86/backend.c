// SPDX-License-Identifier: GPL-2.0
/* The backend for Intel, AMD and Hygon. It chooses the method for each counter: see method.h. */
#include <linux/rculist.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/syscore_ops.h>

#include "arch/x86/clock.h"
#include "arch/x86/cpuid.h"
#include "arch/x86/direct.h"
#include "arch/x86/events.h"
#include "arch/x86/exclusive.h"
#include "arch/x86/identify.h"
#include "arch/x86/method.h"
#include "arch/x86/open_rdpmc.h"
#include "arch/x86/perf_driver.h"
#include "arch/x86/pinned.h"
#include "arch/x86/regs.h"
#include "arch/x86/user_access.h"
#include "arch/x86/zeroing.h"
#include "base/backend.h"
#include "base/counter.h"
#include "base/refusal.h"
#include "base/sampling.h"
#include "compat/compat.h"
#include "core/cpu.h"
#include "core/moves.h"

static bool is_direct(void)
{
	return pmcd_x86_is_reserved() || !pmcd_x86_has_driver();
}

static int x86_describe(int cpu, struct pmcd_info *info)
{
	const struct x86_core *core = x86_core(cpu);
	int err = pmcd_x86_identify(cpu, &info->refusal);

	if (err)
		return err;
	snprintf(info->pmu, sizeof(info->pmu), "%s_perfmon_v%u", core->intel ? "intel" : "amd",
		 core->version);
	info->general_counters = hweight32(lower_32_bits(core->counters));
	info->general_bits = core->general_bits;
	info->fixed_counters = hweight32(upper_32_bits(core->counters));
	info->fixed_bits = core->fixed_bits;
	info->core_type = core->kind;
	return 0;
}

static int x86_holders(int cpu, struct pmcd_holder *holders)
{
	struct pmcd_refusal why;

	if (pmcd_x86_identify(cpu, &why))
		return 0;
	if (is_direct())
		return pmcd_x86_direct_holders(cpu, holders);
	return pmcd_x86_perf_holders(cpu, holders);
}

static void x86_end_request(void)
{
	pmcd_x86_keep_probe(NULL);
}

static const struct pmu *x86_perf_pmu(int cpu)
{
	struct pmcd_refusal unwanted;
	int err;

	if (!cpu_online(cpu))
		return x86_core(cpu)->pmu;
	err = pmcd_x86_identify(cpu, &unwanted);
	if (err)
		return ERR_PTR(err);
	return pmcd_x86_has_driver() ? pmcd_x86_find_pmu(cpu) : NULL;
}

static int x86_map_event(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	const struct pmcd_event *event = &counter->event;
	int err;

	if (event->type == PMCD_TYPE_CLOCK) {
		if (event->config != PMCD_CLOCK_TSC && !boot_cpu_has(X86_FEATURE_APERFMPERF))
			return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);
		counter->code[0] = CODE_CLOCK | event->config;
		return 0;
	}
	if (!is_direct())
		return pmcd_x86_pinned_map_event(counter, why);
	if (counter->open && pmcd_x86_is_reserved())
		return pmcd_refuse(why, PMCD_REASON_PMU_TAKEN);
	err = pmcd_x86_encode(counter->cpu, event, counter->code, why);
	counter->code[0] |= counter->open ? CODE_OPEN : 0;
	return err;
}

static void list_on_cpu(void *data)
{
	struct x86_counter *ours = data;

	ours->method->update(ours->counter);
	list_add_rcu(&ours->node, this_cpu_ptr(&pmcd_x86_counters));
}

/* The only other reader is this CPU's NMI, so there is nothing to wait for. */
static void unlist_on_cpu(void *data)
{
	list_del_rcu(&((struct x86_counter *)data)->node);
}

static int x86_claim(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	const struct x86_method *method = is_direct() ? &pmcd_x86_direct : &pmcd_x86_pinned;
	struct x86_counter *ours;
	int err;

	/* Any other set could outlive the reservation, and perf would then take its counter. */
	if (counter->code[0] & CODE_CLOCK)
		method = &pmcd_x86_clock;
	else if (pmcd_x86_is_reserved() && pmcd_x86_has_driver() &&
		 !pmcd_x86_is_exclusive(counter->cpu))
		return pmcd_refuse(why, PMCD_REASON_PMU_TAKEN);

	ours = kzalloc_node(L1_CACHE_ALIGN(sizeof(*ours)), GFP_KERNEL, cpu_to_node(counter->cpu));
	if (!ours)
		return -ENOMEM;
	ours->counter = counter;
	ours->method = method;
	counter->data = ours;

	err = method->claim(counter, why);
	if (err)
		kfree(ours);
	else
		smp_call_function_single(counter->cpu, list_on_cpu, ours, true);
	return err;
}

static void x86_release(struct pmcd_counter *counter)
{
	struct x86_counter *ours = counter->data;

	smp_call_function_single(counter->cpu, unlist_on_cpu, ours, true);
	if (ours->method->release)
		ours->method->release(counter);
	kfree(ours);
}

static void x86_update(struct pmcd_counter *counter)
{
	((struct x86_counter *)counter->data)->method->update(counter);
}

/* perf stops only its own events: no clock, and no counter that we program directly. */
static bool x86_is_stopped(const struct pmcd_counter *counter)
{
	const struct x86_counter *ours = counter->data;

	return ours->method == &pmcd_x86_pinned && pmcd_x86_pinned_is_stopped(counter);
}

/* The other CPUs are offline by now, and this one loses its registers. */
static int x86_suspend(void *data)
{
	struct x86_counter *ours;

	list_for_each_entry(ours, this_cpu_ptr(&pmcd_x86_counters), node) {
		ours->method->update(ours->counter);
		if (ours->method->suspend)
			ours->method->suspend(ours->counter);
	}
	pmcd_cpu_begin_moves();
	return 0;
}

static void x86_resume(void *data)
{
	struct x86_counter *ours;

	list_for_each_entry(ours, this_cpu_ptr(&pmcd_x86_counters), node)
		ours->method->resume(ours->counter);
	pmcd_cpu_notify();
	pmcd_cpu_end_moves();
}

DEFINE_SYSCORE(x86_syscore, x86_suspend, x86_resume);

static int x86_load(void)
{
	pmcd_x86_counters_init();
	pmcd_x86_pinned_init();
	register_syscore(&x86_syscore);
	return 0;
}

static void x86_unload(void)
{
	unregister_syscore(&x86_syscore);
	pmcd_x86_open_rdpmc_exit();
	pmcd_x86_pinned_exit();
	pmcd_x86_perf_exit();
}

struct pmcd_backend pmcd_backend __ro_after_init = {
	.init			= x86_load,
	.exit			= x86_unload,
	.describe		= x86_describe,
	.holders		= x86_holders,
	.prepare_cpu		= pmcd_x86_identify,
	.unprepare		= pmcd_x86_pinned_unwrap,
	.end_request		= x86_end_request,
	.perf_pmu		= x86_perf_pmu,
	.validate_event		= pmcd_x86_validate_event,
	.map_event		= x86_map_event,
	.claim			= x86_claim,
	.release		= x86_release,
	.claim_cpu		= pmcd_x86_claim_cpu,
	.release_cpu		= pmcd_x86_release_cpu,
	.reserve_hardware	= pmcd_x86_reserve,
	.release_hardware	= pmcd_x86_unreserve,
	.update			= x86_update,
	.is_stopped		= x86_is_stopped,
	.moved			= pmcd_x86_pinned_moved,
	.needs_privilege	= pmcd_x86_needs_privilege,
	.make_trials		= pmcd_x86_check_zeroing,
	.enable_user_access	= pmcd_x86_enable_user_access,
	.disable_user_access	= pmcd_x86_disable_user_access,
	.forked			= pmcd_x86_forked,
	.enable_global_access	= pmcd_x86_enable_global_access,
	.disable_global_access	= pmcd_x86_disable_global_access,
	.general_mask		= GENMASK_ULL(FIRST_FIXED - 1, 0),
	.has_config1		= true,
	.sampling		= PMCD_ARCH_SAMPLING,
};
