// SPDX-License-Identifier: GPL-2.0
/*
 * The backend for Arm's PMUv2 and PMUv3. It programs its slots itself, and leases
 * them from perf if that has a driver.
 */
#include <linux/bitfield.h>
#include <linux/cpu_pm.h>
#include <linux/delay.h>
#include <linux/kprobes.h>
#include <linux/smp.h>

#include "arm_lease.h"
#include "arm_regs.h"

/**
 * struct arm_cpu - our part of one CPU's PMU
 * @core: what it has, once @core.slots is set
 * @pmu: perf's driver for it, if there is one
 * @found_control: PMCR before we had any slot
 * @taken: the slots that we count on, or are about to
 * @programmed: those of them that perf has left and we have set up
 * @tampered: those whose users have yet to learn that a reader changed them
 * @exclusive: whether all others are hidden from perf as well
 * @access: the PMCD_ACCESS_* in force
 * @perf_access: while there are any, what PMUSERENR would hold without us
 * @asleep: whether @before_sleep is in use
 * @before_sleep: what a deep idle state or suspend loses
 * @slots: for each programmed slot, its event, what was there before, and an
 *	overflow flag that the register has lost
 */
struct arm_cpu {
	struct arm_core core;
	struct arm_pmu *pmu;
	unsigned long found_control;
	unsigned long taken;
	unsigned long programmed;
	unsigned long tampered;
	bool exclusive;
	unsigned int access;
	unsigned long perf_access;
	bool asleep;
	struct pmcd_arm_saved before_sleep;
	struct {
		u64 type;
		u64 found_type;
		u64 found_count;
		bool found_started;
		bool overflowed;
	} slots[NR_SLOTS];
};

static DEFINE_PER_CPU(struct arm_cpu, arm_cpus);

/* The slots that every kind of core has. Reading one that is absent is undefined. */
static unsigned long common_slots = ULONG_MAX;

/* perf's NMI may do this too at any point, but leaves things as it found them. */
static void arm_set_access(unsigned int access)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);

	if (access == cpu->access)
		return;
	if (!cpu->access)
		cpu->perf_access = read_pmu(PMUSERENR);
	barrier();
	cpu->access = access;
	barrier();
	/* The return to user mode synchronises it. */
	write_pmu(user_access_for(access, cpu->perf_access), PMUSERENR);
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
	unsigned long overflowed;
	unsigned int slot;

	saved->access = cpu->access;
	arm_set_access(0);
	if (!cpu->programmed)
		return;

	saved->started = read_pmu(PMCNTENSET) & cpu->programmed;
	stop_slots(saved->started);
	overflowed = read_pmu(PMOVS);
	for_each_set_bit(slot, &cpu->programmed, NR_SLOTS) {
		saved->counts[slot] = read_count(slot);
		if (overflowed & BIT(slot))
			cpu->slots[slot].overflowed = true;
	}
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
	write_pmu(cpu->programmed, PMOVSCLR);
	start_slots(saved->started);
	/* perf leaves the PMU off when it has no event of its own. */
	enable_pmu();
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

	err = IS_ENABLED(CONFIG_ARM64) ? register_kretprobe(&revoke_probe) : -ENOENT;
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

static void identify_on_cpu(void *data)
{
	struct arm_core *core = data;

	identify_core(core);
	if (core->version)
		core->slots = (BIT(FIELD_GET(PMCR_COUNTERS, read_pmu(PMCR))) - 1) | BIT(CYCLE_SLOT);
}

static int identify(int number, struct pmcd_refusal *why)
{
	struct arm_cpu *cpu = per_cpu_ptr(&arm_cpus, number);
	struct arm_core core = { };
	struct arm_pmu *pmu;

	if (cpu->core.slots)
		return 0;

	smp_call_function_single(number, identify_on_cpu, &core, true);
	if (!core.version)
		return pmcd_refuse(why, PMCD_REASON_NO_PMU);

	pmu = pmcd_lease_find_pmu(number);
	if (!IS_ERR(pmu)) {
		cpu->pmu = pmu;
		core.slots &= pmcd_lease_usable_slots(pmu);
	} else if (pmu != ERR_PTR(-ENOENT)) {
		return PTR_ERR(pmu);
	}
	cpu->core = core;
	common_slots &= core.slots;
	return 0;
}

static int arm_describe(int cpu, struct pmcd_info *info)
{
	const struct arm_core *core = &per_cpu(arm_cpus, cpu).core;
	int err = identify(cpu, &info->refusal);

	if (err)
		return err;

	snprintf(info->pmu, sizeof(info->pmu), "arm_pmuv%u", core->version);
	info->general_counters = hweight_long(core->slots & GENERAL_SLOTS);
	info->general_bits = core->general_bits;
	info->fixed_counters = !!(core->slots & BIT(CYCLE_SLOT));
	info->fixed_bits = core->cycle_bits;
	return 0;
}

static void get_pinned(void *slots)
{
	*(u64 *)slots = pmcd_lease_pinned_slots(__this_cpu_read(arm_cpus.pmu));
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

	if (err || !per_cpu(arm_cpus, cpu).pmu)
		return err;
	return pmcd_lease_hook(per_cpu(arm_cpus, cpu).pmu);
}

static int arm_resolve(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	const struct arm_cpu *cpu = per_cpu_ptr(&arm_cpus, counter->cpu);

	return pmcd_arm_resolve(counter, &cpu->core, cpu->pmu, why);
}

static void update_lease(struct arm_cpu *cpu)
{
	pmcd_lease_hide(cpu->pmu, cpu->taken, cpu->exclusive);
}

/**
 * struct claim - a request to a CPU, and its answer
 * @counter: what a slot is wanted for, or NULL if all of them are
 * @refused: there is none to be had, or it does not count
 * @occupied: it is ours now, but perf's event is still on it
 */
struct claim {
	struct pmcd_counter *counter;
	bool refused;
	bool occupied;
};

static unsigned long best_slots(struct arm_cpu *cpu, const struct pmcd_counter *counter)
{
	unsigned long slots = cpu->core.slots & ~cpu->taken & ~pmcd_lease_pinned_slots(cpu->pmu);
	bool cycles = (counter->code[0] & PMEVTYPER_EVENT) == EVENT_CPU_CYCLES;
	unsigned long fixed = cycles ? slots & BIT(CYCLE_SLOT) : 0;

	/* Even if perf is there. */
	if (fixed && PREFER_CYCLE_SLOT)
		return fixed;

	slots &= GENERAL_SLOTS;
	slots = slots & common_slots ?: slots;
	return slots & ~pmcd_lease_perf_slots(cpu->pmu) ?: slots ?: fixed;
}

static void take_slots(void *data)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);
	struct claim *claim = data;
	unsigned long slots;

	if (claim->counter)
		slots = best_slots(cpu, claim->counter);
	else
		slots = pmcd_lease_pinned_slots(cpu->pmu) ? 0 : ULONG_MAX;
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

static void start_slot(unsigned int slot, u64 type)
{
	stop_slots(BIT(slot));
	write_type(slot, type);
	write_count(slot, 0);
	write_pmu(BIT(slot), PMOVSCLR);
	start_slots(BIT(slot));
	enable_pmu();
}

/* Firmware can forbid counting, and no register tells. Some events are sure to happen. */
static bool seems_to_count(unsigned int slot, unsigned int event)
{
	if (event != EVENT_CPU_CYCLES && event != EVENT_INST_RETIRED)
		return true;
	start_slot(slot, event | kernel_mode_filter());
	udelay(1);
	return read_count(slot);
}

static void program_slot(void *data)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);
	struct claim *claim = data;
	unsigned int slot = claim->counter->slot;
	u64 type = claim->counter->code[0];

	WARN_ON_ONCE(pmcd_lease_perf_slots(cpu->pmu) & BIT(slot));
	if (!cpu->programmed)
		cpu->found_control = read_pmu(PMCR);
	cpu->slots[slot].found_started = read_pmu(PMCNTENSET) & BIT(slot);
	stop_slots(BIT(slot));
	write_pmu(BIT(slot), PMINTENCLR);
	cpu->slots[slot].found_type = read_type(slot);
	cpu->slots[slot].found_count = read_count(slot);
	cpu->slots[slot].type = type;
	cpu->slots[slot].overflowed = false;

	claim->refused = !seems_to_count(slot, type & PMEVTYPER_EVENT);
	start_slot(slot, type);
	cpu->programmed |= BIT(slot);
}

static void unprogram_slot(struct arm_cpu *cpu, unsigned int slot)
{
	cpu->programmed &= ~BIT(slot);
	stop_slots(BIT(slot));
	write_type(slot, cpu->slots[slot].found_type);
	write_count(slot, cpu->slots[slot].found_count);
	write_pmu(BIT(slot), PMOVSCLR);
	if (cpu->slots[slot].found_started)
		start_slots(BIT(slot));

	/* perf keeps the PMU on just while it has events, and they may have changed. */
	if (!cpu->programmed && !pmcd_lease_perf_slots(cpu->pmu))
		write_control(cpu->found_control & ~(cpu->pmu ? PMCR_ENABLE : 0));
}

static void give_slots_back(void *data)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);
	struct pmcd_counter *counter = data;

	if (counter && cpu->programmed & BIT(counter->slot))
		unprogram_slot(cpu, counter->slot);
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

static void arm_release(struct pmcd_counter *counter)
{
	smp_call_function_single(counter->cpu, give_slots_back, counter, true);
}

static int arm_claim(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	const struct arm_core *core = &per_cpu(arm_cpus, counter->cpu).core;
	struct claim claim = { .counter = counter };
	int err = lease(counter->cpu, counter);
	unsigned int bits;

	if (err)
		return err == -EBUSY ? pmcd_refuse(why, PMCD_REASON_NO_COUNTER) : err;

	bits = counter->slot == CYCLE_SLOT ? core->cycle_bits : core->general_bits;
	counter->mask = GENMASK_ULL(bits - 1, 0);
	counter->resource = BIT(counter->slot);
	counter->user_readable = common_slots & BIT(counter->slot);

	smp_call_function_single(counter->cpu, program_slot, &claim, true);
	if (!claim.refused)
		return 0;
	arm_release(counter);
	return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);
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

/* A write to the count alone leaves no trace. */
static bool was_tampered_with(unsigned int slot, u64 type)
{
	u64 compared = slot == CYCLE_SLOT ? ~(u64)PMEVTYPER_EVENT : U64_MAX;

	return (read_pmu(PMCR) & (PMCR_ENABLE | PMCR_DIVIDE)) != PMCR_ENABLE ||
	       !(read_pmu(PMCNTENSET) & BIT(slot)) || (read_type(slot) ^ type) & compared;
}

static void arm_fold(struct pmcd_counter *counter)
{
	struct arm_cpu *cpu = this_cpu_ptr(&arm_cpus);
	unsigned int slot;

	/* Mending the PMU would hide the harm from the other counters, so all learn of it. */
	if (READERS_CAN_WRITE && was_tampered_with(counter->slot, counter->code[0])) {
		cpu->tampered = cpu->programmed;
		for_each_set_bit(slot, &cpu->programmed, NR_SLOTS)
			write_type(slot, cpu->slots[slot].type);
		start_slots(cpu->programmed);
		enable_pmu();
	}
	if (READERS_CAN_WRITE && __test_and_clear_bit(counter->slot, &cpu->tampered))
		pmcd_counter_gap(counter, PMCD_GAP_COUNTER);
	pmcd_counter_advance(counter, read_count(counter->slot));
}

static bool arm_wrapped(const struct pmcd_counter *counter)
{
	bool *earlier = this_cpu_ptr(&arm_cpus.slots[counter->slot].overflowed);
	unsigned long flag;
	bool wrapped;

	isb();	/* the flag must be no older than the value just read */
	flag = read_pmu(PMOVS) & BIT(counter->slot);
	write_pmu(flag, PMOVSCLR);
	wrapped = flag || *earlier;
	*earlier = false;
	return wrapped;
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
