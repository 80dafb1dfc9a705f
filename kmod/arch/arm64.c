// SPDX-License-Identifier: GPL-2.0
/* The backend for Arm's PMUv3. It programs the slots that it leases from perf. */
#include <linux/cpu_pm.h>
#include <linux/kprobes.h>
#include <linux/smp.h>

#include "arm64_regs.h"
#include "arm_lease.h"

/* PMCEID lists this many events from 0, and as many from the extended base. */
#define NR_LISTED_EVENTS	0x40
#define EXTENDED_EVENTS		0x4000

/**
 * struct arm_cpu - our part of one CPU's PMU
 * @pmu: perf's driver for it, once it has been looked up
 * @taken: the slots that we count on, or are about to
 * @programmed: those of them that perf has left and we have set up
 * @exclusive: whether all others are hidden from perf as well
 * @access: the PMCD_ACCESS_* in force
 * @perf_access: while there are any, what PMUSERENR_EL0 would hold without us
 * @asleep: whether @before_sleep is in use
 * @before_sleep: what a deep idle state or suspend loses
 * @slots: for each programmed slot, its event, and what was there before
 */
struct arm_cpu {
	struct arm_pmu *pmu;
	unsigned long taken;
	unsigned long programmed;
	bool exclusive;
	unsigned int access;
	u64 perf_access;
	bool asleep;
	struct pmcd_arm_saved before_sleep;
	struct {
		u64 type;
		u64 found_type;
		u64 found_count;
	} slots[NR_SLOTS];
};

static DEFINE_PER_CPU(struct arm_cpu, arm_cpus);

/* The slots that every kind of core has. Reading one that is absent is undefined. */
static unsigned long common_slots = ULONG_MAX;

static unsigned long slots_of(const struct arm_pmu *pmu)
{
	return arm_pmu_to_slots(arm_pmu_indices(pmu));
}

static unsigned int general_bits(const struct arm_pmu *pmu)
{
	return pmu->pmuver >= PMUVER_V3P5 ? 64 : 32;
}

/* perf's NMI may do this too at any point, but leaves things as it found them. */
static void arm_set_access(unsigned int access)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);
	u64 value;

	if (access == cpu->access)
		return;
	if (!cpu->access)
		cpu->perf_access = read_user_access();
	barrier();
	cpu->access = access;
	barrier();

	value = cpu->perf_access;
	if (access & PMCD_ACCESS_INCREMENT)
		value |= PMUSERENR_INCREMENT;
	if (access & PMCD_ACCESS_READ) {
		value |= PMUSERENR_READ_CYCLES | PMUSERENR_READ_EVENTS;
		/* With that, all counters but perf's would read as zero. */
		value &= ~PMUSERENR_PER_COUNTER;
	}
	write_user_access(value);
}

/*
 * When perf starts the PMU it rewrites the user access, and for a task that
 * reads its counters it zeroes all others. Its interrupt handler clears every
 * overflow flag. Ours stand still meanwhile, so that putting back what was
 * saved takes nothing away.
 */
void pmcd_arm_save(struct pmcd_arm_saved *saved)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);
	unsigned int slot;

	saved->access = cpu->access;
	arm_set_access(0);
	if (!cpu->programmed)
		return;

	saved->started = started_slots() & cpu->programmed;
	stop_slots(saved->started);
	for_each_set_bit(slot, &cpu->programmed, NR_SLOTS)
		saved->counts[slot] = read_count(slot);
	saved->overflowed = overflowed_slots() & cpu->programmed;
}

void pmcd_arm_restore(const struct pmcd_arm_saved *saved)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);
	unsigned int slot;

	arm_set_access(saved->access);
	if (!cpu->programmed)
		return;

	for_each_set_bit(slot, &cpu->programmed, NR_SLOTS)
		write_count(slot, saved->counts[slot]);
	clear_overflowed(cpu->programmed);
	set_overflowed(saved->overflowed);
	start_slots(saved->started);
	/* perf leaves the PMU off when it has no event of its own. */
	set_pmu_enabled(true);
}

static int on_power_change(struct notifier_block *block, unsigned long change, void *data)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);
	unsigned int slot;

	if (change == CPU_PM_ENTER) {
		pmcd_arm_save(&cpu->before_sleep);
		cpu->asleep = true;
	} else if (cpu->asleep && (change == CPU_PM_EXIT || change == CPU_PM_ENTER_FAILED)) {
		for_each_set_bit(slot, &cpu->programmed, NR_SLOTS)
			write_type(slot, cpu->slots[slot].type);
		pmcd_arm_restore(&cpu->before_sleep);
		cpu->asleep = false;
	}
	return NOTIFY_OK;
}

/* Last, because on waking perf's notifier resets the whole PMU. */
static struct notifier_block power_notifier = {
	.notifier_call	= on_power_change,
	.priority	= INT_MIN,
};

static int before_perf_revokes(struct kretprobe_instance *call, struct pt_regs *regs)
{
	*(unsigned int *)call->data = __this_cpu_read(arm_cpus.access);
	arm_set_access(0);
	return 0;
}

static int after_perf_revokes(struct kretprobe_instance *call, struct pt_regs *regs)
{
	arm_set_access(*(unsigned int *)call->data);
	return 0;
}

/*
 * Writing 0 to kernel.perf_user_access clears PMUSERENR_EL0 on every CPU, under
 * the feet of running readers, and through no operation that we could wrap.
 */
static struct kretprobe revoke_probe = {
	.kp.symbol_name	= "armv8pmu_disable_user_access_ipi",
	.entry_handler	= before_perf_revokes,
	.handler	= after_perf_revokes,
	.data_size	= sizeof(unsigned int),
};

static bool revoke_probed;

static int arm_init(void)
{
	int err = cpu_pm_register_notifier(&power_notifier);

	if (err)
		return err;

	err = register_kretprobe(&revoke_probe);
	revoke_probed = !err;
	if (err && err != -ENOENT)
		pr_info("no kretprobe (%d): do not clear kernel.perf_user_access while counting\n",
			err);
	return 0;
}

static void arm_exit(void)
{
	if (revoke_probed)
		unregister_kretprobe(&revoke_probe);
	cpu_pm_unregister_notifier(&power_notifier);
	/* Unregistering does not wait for notifiers that are running. */
	synchronize_rcu();
	pmcd_lease_exit();
}

static void get_pmu_version(void *version)
{
	*(unsigned int *)version = read_pmu_version();
}

static struct arm_pmu *get_pmu(int cpu, struct pmcd_refusal *why)
{
	struct arm_pmu *pmu = per_cpu(arm_cpus, cpu).pmu;
	unsigned int version;

	if (pmu)
		return pmu;

	smp_call_function_single(cpu, get_pmu_version, &version, true);
	if (version < PMUVER_V3 || version == PMUVER_OTHER)
		return ERR_PTR(pmcd_refuse(why, PMCD_REASON_NO_PMU));

	pmu = pmcd_lease_find_pmu(cpu);
	if (pmu == ERR_PTR(-ENOENT))
		return ERR_PTR(pmcd_refuse(why, PMCD_REASON_NO_DRIVER));
	if (!IS_ERR(pmu)) {
		per_cpu(arm_cpus, cpu).pmu = pmu;
		common_slots &= slots_of(pmu);
	}
	return pmu;
}

static int arm_describe(int cpu, struct pmcd_info *info)
{
	struct arm_pmu *pmu = get_pmu(cpu, &info->refusal);

	if (IS_ERR(pmu))
		return PTR_ERR(pmu);

	strscpy(info->pmu, pmu->name, sizeof(info->pmu));
	info->general_counters = hweight_long(slots_of(pmu) & GENERAL_SLOTS);
	info->general_bits = general_bits(pmu);
	info->fixed_counters = !arm_pmu_avoids_pmccntr(pmu);
	info->fixed_bits = 64;
	return 0;
}

static void get_pinned(void *slots)
{
	*(u64 *)slots = pmcd_lease_pinned_slots(__this_cpu_read(arm_cpus.pmu));
}

static int arm_holders(int cpu, struct pmcd_holder *holders)
{
	struct pmcd_refusal why;

	if (IS_ERR(get_pmu(cpu, &why)))
		return 0;
	holders->kind = PMCD_HOLDER_PERF;
	smp_call_function_single(cpu, get_pinned, &holders->slots, true);
	return !!holders->slots;
}

static int arm_engage(int cpu, struct pmcd_refusal *why)
{
	struct arm_pmu *pmu = get_pmu(cpu, why);

	return IS_ERR(pmu) ? PTR_ERR(pmu) : pmcd_lease_hook(pmu);
}

/* perf takes any raw code, and counts zeros if the core has no such event. */
static enum pmcd_reason check_event(const struct arm_pmu *pmu, unsigned int number)
{
	const unsigned long *list = pmu->pmceid_bitmap;

	if (pmu->pmuver < PMUVER_V3P1 && number > PMEVTYPER_EVENT_V3)
		return PMCD_REASON_EVENT_MISSING;
	if (number & EXTENDED_EVENTS) {
		number &= ~EXTENDED_EVENTS;
		list = pmu->pmceid_ext_bitmap;
	}
	if (number >= NR_LISTED_EVENTS)
		return PMCD_REASON_EVENT_UNLISTED;
	return test_bit(number, list) ? PMCD_REASON_NONE : PMCD_REASON_EVENT_MISSING;
}

static int arm_resolve(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	const struct pmcd_event *event = &counter->event;
	bool raw = event->type == PMCD_TYPE_RAW;
	enum pmcd_reason reason;
	unsigned int number;
	int err;

	if (raw && event->config > PMEVTYPER_EVENT)
		return pmcd_refuse(why, PMCD_REASON_EVENT_INVALID);
	if (event->type == PMCD_TYPE_CLOCK)
		return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);

	err = pmcd_lease_encode(counter->cpu, event, counter->code);
	if (err == -ENOENT || err == -EOPNOTSUPP || err == -EINVAL)
		return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);
	if (err)
		return err;

	number = counter->code[0] & PMEVTYPER_EVENT;
	if (number == EVENT_SW_INCR)
		counter->access = PMCD_ACCESS_INCREMENT;

	/* Where the driver chose an unlisted code, it knows this core. */
	reason = check_event(per_cpu(arm_cpus, counter->cpu).pmu, number);
	if (reason == PMCD_REASON_EVENT_UNLISTED && (!raw || event->flags & PMCD_EVENT_FORCE))
		return 0;
	return reason ? pmcd_refuse(why, reason) : 0;
}

static void update_lease(struct arm_cpu *cpu)
{
	pmcd_lease_hide(cpu->exclusive ? slots_of(cpu->pmu) : cpu->taken);
}

/**
 * struct claim - a request to a CPU, and its answer
 * @counter: what a slot is wanted for, or NULL if all of them are
 * @refused: there is none to be had
 * @occupied: it is ours now, but perf's event is still on it
 */
struct claim {
	struct pmcd_counter *counter;
	bool refused;
	bool occupied;
};

static unsigned long best_slots(struct arm_cpu *cpu, const struct pmcd_counter *counter)
{
	unsigned long slots = slots_of(cpu->pmu) & ~cpu->taken & ~pmcd_lease_pinned_slots(cpu->pmu);

	/* Even if perf is there: it is wide, and of no use for anything else. */
	if ((counter->code[0] & PMEVTYPER_EVENT) == EVENT_CPU_CYCLES &&
	    slots & BIT(CYCLE_SLOT) && !arm_pmu_avoids_pmccntr(cpu->pmu))
		return BIT(CYCLE_SLOT);

	slots &= GENERAL_SLOTS;
	slots = slots & common_slots ?: slots;
	return slots & ~pmcd_lease_perf_slots(cpu->pmu) ?: slots;
}

static void take_slots(void *data)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);
	struct claim *claim = data;
	unsigned long slots;

	if (claim->counter)
		slots = best_slots(cpu, claim->counter);
	else
		slots = pmcd_lease_pinned_slots(cpu->pmu) ? 0 : slots_of(cpu->pmu);
	claim->refused = !slots;
	if (claim->refused)
		return;

	if (claim->counter) {
		claim->counter->slot = __ffs(slots);
		slots = BIT(claim->counter->slot);
		cpu->taken |= slots;
	} else {
		cpu->exclusive = true;
	}
	update_lease(cpu);
	claim->occupied = slots & pmcd_lease_perf_slots(cpu->pmu);
}

static void program_slot(void *data)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);
	struct pmcd_counter *counter = data;
	unsigned int slot = counter->slot;

	WARN_ON_ONCE(pmcd_lease_perf_slots(cpu->pmu) & BIT(slot));
	stop_slots(BIT(slot));
	mask_interrupts(BIT(slot));
	cpu->slots[slot].found_type = read_type(slot);
	cpu->slots[slot].found_count = read_count(slot);
	cpu->slots[slot].type = counter->code[0];
	cpu->programmed |= BIT(slot);

	write_type(slot, counter->code[0]);
	write_count(slot, 0);
	clear_overflowed(BIT(slot));
	start_slots(BIT(slot));
	set_pmu_enabled(true);
}

static void give_slots_back(void *data)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);
	struct pmcd_counter *counter = data;

	if (counter && cpu->programmed & BIT(counter->slot)) {
		unsigned int slot = counter->slot;

		cpu->programmed &= ~BIT(slot);
		stop_slots(BIT(slot));
		write_type(slot, cpu->slots[slot].found_type);
		write_count(slot, cpu->slots[slot].found_count);
		clear_overflowed(BIT(slot));
		set_pmu_enabled(cpu->programmed || pmcd_lease_perf_slots(cpu->pmu));
	}

	if (counter)
		cpu->taken &= ~BIT(counter->slot);
	else
		cpu->exclusive = false;
	update_lease(cpu);
}

/* Returns -EBUSY if pinned events or our own are in the way. */
static int lease(int cpu, struct pmcd_counter *counter)
{
	struct claim claim = { .counter = counter };
	int err;

	smp_call_function_single(cpu, take_slots, &claim, true);
	if (claim.refused)
		return -EBUSY;

	err = claim.occupied ? pmcd_lease_evict(cpu) : 0;
	if (err)
		smp_call_function_single(cpu, give_slots_back, counter, true);
	return err;
}

static int arm_claim(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	struct arm_pmu *pmu = per_cpu(arm_cpus, counter->cpu).pmu;
	int err = lease(counter->cpu, counter);

	if (err)
		return err == -EBUSY ? pmcd_refuse(why, PMCD_REASON_NO_COUNTER) : err;

	counter->mask = counter->slot == CYCLE_SLOT || general_bits(pmu) == 64 ? U64_MAX : U32_MAX;
	counter->resource = BIT(counter->slot);
	counter->user_readable = common_slots & BIT(counter->slot);
	smp_call_function_single(counter->cpu, program_slot, counter, true);
	return 0;
}

static void arm_release(struct pmcd_counter *counter)
{
	smp_call_function_single(counter->cpu, give_slots_back, counter, true);
}

static int arm_claim_all(int cpu, struct pmcd_refusal *why)
{
	int err = lease(cpu, NULL);

	return err == -EBUSY ? pmcd_refuse(why, PMCD_REASON_PMU_SHARED) : err;
}

static void arm_release_all(int cpu)
{
	smp_call_function_single(cpu, give_slots_back, NULL, true);
}

static void arm_fold(struct pmcd_counter *counter)
{
	pmcd_counter_advance(counter, read_count(counter->slot));
}

static bool arm_wrapped(const struct pmcd_counter *counter)
{
	unsigned long flag;

	isb();	/* the flag must be no older than the value just read */
	flag = overflowed_slots() & BIT(counter->slot);
	clear_overflowed(flag);
	return flag;
}

const struct pmcd_backend pmcd_backend = {
	.init		= arm_init,
	.exit		= arm_exit,
	.describe	= arm_describe,
	.holders	= arm_holders,
	.engage		= arm_engage,
	.disengage	= pmcd_lease_unhook,
	.resolve	= arm_resolve,
	.claim		= arm_claim,
	.release	= arm_release,
	.claim_all	= arm_claim_all,
	.release_all	= arm_release_all,
	.fold		= arm_fold,
	.wrapped	= arm_wrapped,
	.set_access	= arm_set_access,
};
