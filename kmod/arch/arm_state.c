// SPDX-License-Identifier: GPL-2.0
/* Keeps the PMU as we set it up, against perf, sleep, and programs that may write to it. */
#include <linux/cpu_pm.h>
#include <linux/kprobes.h>

#include "arm.h"

/* While a guest runs, KVM sets all of these. */
#define KVMS_ACCESS	GENMASK(3, 0)

/* Then the access register may be KVM's, and ours is renewed at the next switch. */
static bool runs_guest(void)
{
#ifdef CONFIG_PREEMPT_NOTIFIERS
	return !hlist_empty(&current->preempt_notifiers);
#else
	return false;
#endif
}

/*
 * 32-bit code reads the selected counter before it can check the selection. If
 * perf or a reset has left one there that is not an event counter, it would trap.
 */
static void select_something_safe(void)
{
	if (!(pmcd_arm_common_slots & GENERAL_SLOTS & BIT(read_pmu(PMSELR) % NR_SLOTS)))
		write_pmu(0, PMSELR);
}

/* perf's NMI may do this too at any point, but leaves things as it found them. */
void pmcd_arm_set_access(unsigned int access)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);

	if (access == cpu->access)
		return;
	if (!cpu->access)
		cpu->perf_access = read_pmu(PMUSERENR) & ~(runs_guest() ? KVMS_ACCESS : 0);
	if (access & PMCD_ACCESS_READ)
		select_something_safe();
	barrier();
	cpu->access = access;
	barrier();
	/* The return to user mode synchronises it. */
	write_pmu(user_access_for(access, cpu->perf_access), PMUSERENR);
}

void pmcd_arm_renew_access(void)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);
	unsigned long wanted = user_access_for(cpu->access, cpu->perf_access);

	if (cpu->access && read_pmu(PMUSERENR) != wanted)
		write_pmu(wanted, PMUSERENR);
}

/* Without a driver, nobody has given a defined value to the divider, or to the bits that freeze. */
static unsigned long running_control(u32 open_flags, unsigned long control)
{
	control &= PMCR_OLD_CONTROLS;
	/* A long cycle counter does not divide. */
	if (open_flags & PMCD_OPEN_DIVIDE)
		return (control & ~PMCR_LONG_CYCLES) | PMCR_DIVIDE | PMCR_ENABLE;
	if (open_flags && IS_ENABLED(CONFIG_ARM64))
		control |= PMCR_LONG_CYCLES;
	return (control & ~PMCR_DIVIDE) | PMCR_ENABLE;
}

/* While programs may write, the cycle counter is theirs to set up. */
void pmcd_arm_enable(const struct arm_cpu *cpu)
{
	unsigned long control = read_pmu(PMCR);

	write_control(is_writable(cpu) ? control | PMCR_ENABLE :
					 running_control(cpu->open_flags, control));
}

static unsigned long unused_slots(struct arm_cpu *cpu)
{
	return cpu->core.slots & ~cpu->programmed & ~pmcd_lease_perf_slots(cpu->pmu);
}

/*
 * When perf starts the PMU it rewrites the user access, and for a task that
 * reads its counters it zeroes all others. Its interrupt handler clears every
 * overflow flag. Ours stand still meanwhile, so that putting back what was
 * saved takes nothing away.
 */
void pmcd_arm_save(struct pmcd_arm_saved *saved)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);
	unsigned long overflowed;
	unsigned int slot;

	saved->access = cpu->access;
	if (!runs_guest())
		pmcd_arm_set_access(0);
	saved->slots = cpu->programmed;
	if (!saved->slots)
		return;

	if (is_writable(cpu))
		saved->slots |= unused_slots(cpu);
	saved->started = read_pmu(PMCNTENSET) & saved->slots;
	stop_slots(saved->started);
	overflowed = read_pmu(PMOVS);
	for_each_set_bit(slot, &saved->slots, NR_SLOTS) {
		saved->counts[slot] = read_count(slot);
		if (overflowed & BIT(slot))
			cpu->slots[slot].overflowed = true;
	}
}

void pmcd_arm_restore(const struct pmcd_arm_saved *saved)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);
	unsigned int slot;

	pmcd_arm_set_access(saved->access);
	if (!saved->slots)
		return;

	/* In a guest, each write costs the host a new perf event. */
	for_each_set_bit(slot, &saved->slots, NR_SLOTS)
		if (read_count(slot) != saved->counts[slot])
			write_count(slot, saved->counts[slot]);
	if (IS_ENABLED(CONFIG_ARM))
		select_something_safe();
	write_pmu(cpu->programmed, PMOVSCLR);
	start_slots(saved->started);
	/* perf leaves the PMU off when it has no event of its own. */
	pmcd_arm_enable(cpu);
}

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

/* Last, because on waking perf's notifier resets the whole PMU. */
static struct notifier_block power_notifier = {
	.notifier_call	= on_power_change,
	.priority	= INT_MIN,
};

void pmcd_arm_note_found(struct arm_cpu *cpu, unsigned int slot)
{
	cpu->slots[slot].found_started = read_pmu(PMCNTENSET) & BIT(slot);
	cpu->slots[slot].found_type = read_type(slot);
	cpu->slots[slot].found_count = read_count(slot);
}

void pmcd_arm_put_back(struct arm_cpu *cpu, unsigned int slot)
{
	stop_slots(BIT(slot));
	write_type(slot, cpu->slots[slot].found_type);
	write_count(slot, cpu->slots[slot].found_count);
	write_pmu(BIT(slot), PMOVSCLR);
	if (cpu->slots[slot].found_started)
		start_slots(BIT(slot));
}

static bool was_tampered_with(const struct pmcd_counter *counter)
{
	unsigned int slot = counter->slot;
	u64 compared = slot == CYCLE_SLOT ? ~(u64)PMEVTYPER_EVENT : U64_MAX;
	unsigned long control = PMCR_ENABLE | (slot == CYCLE_SLOT ? PMCR_DIVIDE : 0);

	return (read_pmu(PMCR) & control) != PMCR_ENABLE || !(read_pmu(PMCNTENSET) & BIT(slot)) ||
	       (read_type(slot) ^ counter->code[0]) & compared;
}

static void mend(struct arm_cpu *cpu, unsigned long slots)
{
	unsigned int slot;

	for_each_set_bit(slot, &slots, NR_SLOTS)
		write_type(slot, cpu->slots[slot].counter->code[0]);
	start_slots(slots);
	pmcd_arm_enable(cpu);
}

/* Mending the PMU would hide the harm from the other counters, so all learn of it. */
static void check_for_tampering(struct arm_cpu *cpu, const struct pmcd_counter *counter)
{
	if (was_tampered_with(counter)) {
		cpu->tampered = cpu->programmed & ~cpu->open;
		mend(cpu, cpu->tampered);
	}
}

/* Folds come four to a wrap at least, so only a write can take it back from lower down. */
static bool was_rewound(const struct pmcd_counter *counter, u64 value)
{
	return value < counter->prev && counter->prev < counter->mask / 2;
}

void pmcd_arm_fold(struct pmcd_counter *counter)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);
	bool exposed = READERS_CAN_WRITE || is_writable(cpu);
	u64 value;

	/* Nobody wants its total. */
	if (counter->open)
		return;

	if (exposed)
		check_for_tampering(cpu, counter);
	value = read_count(counter->slot);
	if (__test_and_clear_bit(counter->slot, &cpu->tampered) ||
	    (exposed && was_rewound(counter, value)))
		pmcd_counter_gap(counter, PMCD_GAP_COUNTER);
	pmcd_counter_advance(counter, value);
}

bool pmcd_arm_wrapped(const struct pmcd_counter *counter)
{
	bool *earlier = this_cpu_ptr(&pmcd_arm_cpus.slots[counter->slot].overflowed);
	unsigned long flag;
	bool wrapped;

	isb();	/* the flag must be no older than the value just read */
	flag = read_pmu(PMOVS) & BIT(counter->slot);
	write_pmu(flag, PMOVSCLR);
	wrapped = flag || *earlier;
	*earlier = false;
	return wrapped;
}

bool pmcd_arm_set_open(u32 flags)
{
	struct arm_cpu *cpu = this_cpu_ptr(&pmcd_arm_cpus);
	unsigned long unused = unused_slots(cpu);
	unsigned int slot;

	if (is_writable(cpu)) {
		for_each_set_bit(slot, &cpu->programmed, NR_SLOTS)
			pmcd_arm_fold(cpu->slots[slot].counter);
		stop_slots(unused);
		write_pmu(unused, PMOVSCLR);
		cpu->lent &= unused;
		for_each_set_bit(slot, &cpu->lent, NR_SLOTS)
			pmcd_arm_put_back(cpu, slot);
	}

	cpu->open_flags = flags;
	cpu->lent = is_writable(cpu) ? unused : 0;
	for_each_set_bit(slot, &cpu->lent, NR_SLOTS)
		pmcd_arm_note_found(cpu, slot);
	if (cpu->programmed) {
		write_control(running_control(flags, cpu->found_control));
		mend(cpu, cpu->open);
	}
	/* A core without AArch32 has no divider. */
	return !(flags & PMCD_OPEN_DIVIDE) ||
	       (read_pmu(PMCR) & (PMCR_DIVIDE | PMCR_LONG_CYCLES)) == PMCR_DIVIDE;
}

static int before_perf_revokes(struct kretprobe_instance *call, struct pt_regs *regs)
{
	pmcd_arm_set_access(0);
	return 0;
}

static int after_perf_revokes(struct kretprobe_instance *call, struct pt_regs *regs)
{
	pmcd_arm_set_access(pmcd_cpu_access());
	return 0;
}

static int after_bare_revoke(struct kprobe *probe, struct pt_regs *regs)
{
	this_cpu_ptr(&pmcd_arm_cpus)->perf_access = 0;
	pmcd_arm_renew_access();
	return 0;
}

/*
 * Writing 0 to kernel.perf_user_access clears PMUSERENR_EL0 on every CPU, under
 * the feet of running readers, and through no operation that we could wrap.
 */
#define REVOKE_FUNCTION	"armv8pmu_disable_user_access_ipi"

static struct kretprobe revoke_probe = {
	.kp.symbol_name	= REVOKE_FUNCTION,
	.entry_handler	= before_perf_revokes,
	.handler	= after_perf_revokes,
};

/* With no prologue for ftrace or BTI, it starts with the write, which takes no probe. */
static struct kprobe bare_revoke_probe = {
	.symbol_name	= REVOKE_FUNCTION,
	.offset		= 4,
	.pre_handler	= after_bare_revoke,
};

static bool revoke_probed, bare_revoke_probed;

int pmcd_arm_state_init(void)
{
	int err = cpu_pm_register_notifier(&power_notifier);

	if (err || !PERF_SETS_ACCESS)
		return err;

	err = register_kretprobe(&revoke_probe);
	revoke_probed = !err;
	if (err == -EINVAL) {
		err = register_kprobe(&bare_revoke_probe);
		bare_revoke_probed = !err;
	}
	if (err && err != -ENOENT)
		pr_info("no kprobe (%d): do not clear kernel.perf_user_access while counting\n",
			err);
	return 0;
}

void pmcd_arm_state_exit(void)
{
	if (revoke_probed)
		unregister_kretprobe(&revoke_probe);
	if (bare_revoke_probed)
		unregister_kprobe(&bare_revoke_probe);
	cpu_pm_unregister_notifier(&power_notifier);
	/* Unregistering does not wait for notifiers that are running. */
	synchronize_rcu();
}
