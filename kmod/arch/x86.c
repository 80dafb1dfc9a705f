// SPDX-License-Identifier: GPL-2.0
/*
 * The backend for Intel, AMD and Hygon. It chooses how to have each counter:
 * through perf, programmed directly, or as a clock that is always there.
 */
#include <linux/rculist.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/syscore_ops.h>

#include "perf.h"
#include "x86.h"

/* In code[0], beside an enum pmcd_clock. No event select has this bit. */
#define CODE_CLOCK	BIT_ULL(63)

DEFINE_PER_CPU(struct list_head, pmcd_x86_counters);

/* How many exclusive sets keep perf out. It cannot be done for some CPUs alone. */
static unsigned int nr_reservations;
/* Where perf will not zero our counters meanwhile, and where a set is exclusive. */
static struct cpumask flushed_cpus, exclusive_cpus;

static bool is_direct(void)
{
	return nr_reservations || !pmcd_x86_has_driver();
}

static u64 read_clock(const struct pmcd_counter *counter)
{
	enum pmcd_clock clock = counter->code[0] & ~CODE_CLOCK;
	u64 value = 0;

	if (clock == PMCD_CLOCK_TSC)
		return rdtsc();
	rdmsrq_safe(clock == PMCD_CLOCK_APERF ? MSR_IA32_APERF : MSR_IA32_MPERF, &value);
	return value;
}

static int clock_claim(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	counter->slot = PMCD_X86_TSC_SLOT;
	counter->mask = U64_MAX;
	counter->user_readable = counter->code[0] == (CODE_CLOCK | PMCD_CLOCK_TSC);
	return 0;
}

static void clock_fold(struct pmcd_counter *counter)
{
	u64 value = read_clock(counter);

	/* Zero is also what a faulting read gives. */
	if (!value || value < counter->prev) {
		pmcd_counter_gap(counter, PMCD_GAP_COUNTER);
		counter->prev = value;
	}
	pmcd_counter_advance(counter, value);
}

static void clock_resume(struct pmcd_counter *counter)
{
	counter->prev = read_clock(counter);
}

static const struct x86_method clock_method = {
	.claim		= clock_claim,
	.fold		= clock_fold,
	.resume		= clock_resume,
};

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
	return pmcd_x86_shared_holders(cpu, holders);
}

static void x86_finish(void)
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

static int x86_resolve(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	const struct pmcd_event *event = &counter->event;

	if (event->type == PMCD_TYPE_CLOCK) {
		if (event->config != PMCD_CLOCK_TSC && !boot_cpu_has(X86_FEATURE_APERFMPERF))
			return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);
		counter->code[0] = CODE_CLOCK | event->config;
		return 0;
	}
	if (counter->open && is_direct())
		return pmcd_refuse(why, nr_reservations ? PMCD_REASON_PMU_TAKEN :
							  PMCD_REASON_OPEN_NEEDS_PERF);
	if (is_direct())
		return pmcd_x86_encode(counter->cpu, event, counter->code, why);
	return pmcd_x86_shared_resolve(counter, why);
}

static void list_on_cpu(void *data)
{
	struct x86_counter *ours = data;

	ours->method->fold(ours->counter);
	list_add_rcu(&ours->node, this_cpu_ptr(&pmcd_x86_counters));
}

/* The only other reader is this CPU's NMI, so there is nothing to wait for. */
static void unlist_on_cpu(void *data)
{
	list_del_rcu(&((struct x86_counter *)data)->node);
}

static int x86_claim(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	const struct x86_method *method = is_direct() ? &pmcd_x86_direct : &pmcd_x86_shared;
	struct x86_counter *ours;
	int err;

	/* Another set would outlive the reservation, with perf back on its counter. */
	if (counter->code[0] & CODE_CLOCK)
		method = &clock_method;
	else if (nr_reservations && pmcd_x86_has_driver() &&
		 !cpumask_test_cpu(counter->cpu, &exclusive_cpus))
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

static void x86_fold(struct pmcd_counter *counter)
{
	((struct x86_counter *)counter->data)->method->fold(counter);
}

static int x86_claim_all(int cpu, struct pmcd_refusal *why)
{
	/* It was offline at the reservation. */
	if (pmcd_x86_has_driver() && !cpumask_test_cpu(cpu, &flushed_cpus))
		return pmcd_refuse(why, PMCD_REASON_PMU_SHARED);
	cpumask_set_cpu(cpu, &exclusive_cpus);
	return 0;
}

static void x86_release_all(int cpu)
{
	cpumask_clear_cpu(cpu, &exclusive_cpus);
}

static int refuse_reservation(struct pmcd_refusal *why)
{
	struct x86_counter *ours;
	int cpu;

	for_each_online_cpu(cpu) {
		list_for_each_entry(ours, per_cpu_ptr(&pmcd_x86_counters, cpu), node) {
			if (ours->method == &pmcd_x86_shared) {
				why->cpu = cpu;
				return pmcd_refuse(why, PMCD_REASON_PMU_SHARED);
			}
		}
	}
	return pmcd_refuse(why, PMCD_REASON_PERF_IN_USE);
}

/* From Intel's version 6 on, perf reserves other addresses than it once did. */
static int prove_reservation(struct pmcd_refusal *why)
{
	struct perf_event *probe = pmcd_perf_probe(raw_smp_processor_id());

	if (IS_ERR(probe))
		return probe == ERR_PTR(-EBUSY) ? 0 : PTR_ERR(probe);
	perf_event_release_kernel(probe);
	return pmcd_refuse(why, PMCD_REASON_PERF_UNLOCKABLE);
}

static void x86_unreserve(void)
{
	if (--nr_reservations)
		return;
	cpumask_clear(&flushed_cpus);
	pmcd_x86_unlock_registers();
}

static int flush(const struct cpumask *cpus, struct pmcd_refusal *why)
{
	int cpu;

	for_each_cpu_and(cpu, cpus, cpu_online_mask) {
		if (!cpumask_test_cpu(cpu, &flushed_cpus) && !pmcd_x86_flush_dirty_counters(cpu)) {
			why->cpu = cpu;
			return pmcd_refuse(why, PMCD_REASON_CPU_BUSY);
		}
		cpumask_set_cpu(cpu, &flushed_cpus);
	}
	return 0;
}

static int x86_reserve(const struct cpumask *cpus, struct pmcd_refusal *why)
{
	int err;

	pmcd_x86_keep_probe(NULL);
	if (!nr_reservations && !pmcd_x86_lock_registers())
		return refuse_reservation(why);
	nr_reservations++;
	if (!pmcd_x86_has_driver())
		return 0;

	err = prove_reservation(why) ?: flush(cpus, why);
	if (err)
		x86_unreserve();
	return err;
}

/* The other CPUs are offline by now, and this one loses its registers. */
static int x86_suspend(void *data)
{
	struct x86_counter *ours;

	list_for_each_entry(ours, this_cpu_ptr(&pmcd_x86_counters), node) {
		ours->method->fold(ours->counter);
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
	pmcd_cpu_republish();
	pmcd_cpu_end_moves();
}

DEFINE_SYSCORE(x86_syscore, x86_suspend, x86_resume);

static int x86_load(void)
{
	int cpu, err;

	for_each_possible_cpu(cpu)
		INIT_LIST_HEAD(per_cpu_ptr(&pmcd_x86_counters, cpu));
	err = pmcd_x86_shared_init();
	if (!err)
		register_syscore(&x86_syscore);
	return err;
}

static void x86_unload(void)
{
	unregister_syscore(&x86_syscore);
	pmcd_x86_shared_exit();
}

const struct pmcd_backend pmcd_backend = {
	.init			= x86_load,
	.exit			= x86_unload,
	.describe		= x86_describe,
	.holders		= x86_holders,
	.engage			= pmcd_x86_identify,
	.disengage		= pmcd_x86_shared_unhook,
	.finish			= x86_finish,
	.perf_pmu		= x86_perf_pmu,
	.vet			= pmcd_x86_vet,
	.resolve		= x86_resolve,
	.claim			= x86_claim,
	.release		= x86_release,
	.claim_all		= x86_claim_all,
	.release_all		= x86_release_all,
	.reserve		= x86_reserve,
	.unreserve		= x86_unreserve,
	.fold			= x86_fold,
	.moved			= pmcd_x86_shared_moved,
	.needs_privilege	= pmcd_x86_needs_privilege,
	.admit			= pmcd_x86_admit,
	.dismiss		= pmcd_x86_dismiss,
	.forked			= pmcd_x86_forked,
	.admit_all		= pmcd_x86_admit_all,
	.dismiss_all		= pmcd_x86_dismiss_all,
	.general_resources	= GENMASK_ULL(FIRST_FIXED - 1, 0),
	.has_config1		= true,
	.sampling		= PMCD_ARCH_SAMPLING,
};
