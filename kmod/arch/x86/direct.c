// SPDX-License-Identifier: GPL-2.0
/* Counters that we program ourselves, when perf is locked out or has no driver. */
#include <linux/delay.h>
#include <linux/smp.h>

#include "arch/x86/cpuid.h"
#include "arch/x86/direct.h"
#include "arch/x86/method.h"
#include "arch/x86/msrs.h"
#include "arch/x86/regs.h"
#include "base/counter.h"
#include "base/refusal.h"
#include "core/cpu.h"
#include "core/moves.h"
#include "core/wraps.h"

/* Four bits for each counter in MSR_INTEL_FIXED_CONTROL. */
#define FIXED_KERNEL		BIT(0)
#define FIXED_USER		BIT(1)
#define FIXED_ANY_THREAD	BIT(2)
#define FIXED_INTERRUPT		BIT(3)
#define FIXED_BITS		0xfULL

/* Like jiffies, counters start close to their wrap, so that no fault there can hide. */
#define FIRST_VALUE		(-1000000LL)

static int update_msr(u32 msr, u64 mask, u64 bits)
{
	u64 value;

	return rdmsrq_safe(msr, &value) ?: wrmsrq_safe(msr, (value & ~mask) | bits);
}

static int read_select(const struct x86_core *core, unsigned int number, u64 *select)
{
	int err;

	if (number < FIRST_FIXED)
		return rdmsrq_safe(select_msr(core, number), select);
	err = rdmsrq_safe(MSR_INTEL_FIXED_CONTROL, select);
	*select = *select >> 4 * (number - FIRST_FIXED) & FIXED_BITS;
	return err;
}

static int write_select(const struct x86_core *core, unsigned int number, u64 select)
{
	unsigned int shift = 4 * (number - FIRST_FIXED);

	if (number < FIRST_FIXED)
		return wrmsrq_safe(select_msr(core, number), select);
	return update_msr(MSR_INTEL_FIXED_CONTROL, FIXED_BITS << shift, select << shift);
}

static int write_global(const struct x86_core *core, unsigned int number, u64 bit)
{
	return core->version < 2 ? 0 : update_msr(global_msr(core), BIT_ULL(number), bit);
}

/* The counters that are running, for us, for firmware, or for a tool that writes the registers. */
static u64 running_counters(const struct x86_core *core)
{
	u64 left = core->counters & (GENERAL_COUNTERS | GENMASK_ULL(FIRST_FIXED + 2, FIRST_FIXED));
	u64 running = 0, select;

	for (; left; left &= left - 1) {
		unsigned int number = __ffs64(left);

		if (read_select(core, number, &select) ||
		    select & (number < FIRST_FIXED ? SELECT_ENABLE : FIXED_KERNEL | FIXED_USER))
			running |= BIT_ULL(number);
	}
	return running;
}

/*
 * Finds out whether a running counter is perf's. perf asks for the interrupt with each of its
 * events, and clears a fixed counter's bits when the event leaves it.
 */
static void find_perfs(void *found)
{
	const struct x86_core *core = this_cpu_ptr(&pmcd_x86_cores);
	u64 left, select;

	for (left = running_counters(core); left; left &= left - 1) {
		unsigned int number = __ffs64(left);

		if (!read_select(core, number, &select) &&
		    select & (number < FIRST_FIXED ? SELECT_INTERRUPT : FIXED_INTERRUPT))
			*(bool *)found = true;
	}
}

bool pmcd_x86_perf_is_counting(int cpu)
{
	bool found = false;

	smp_call_function_single(cpu, find_perfs, &found, true);
	return found;
}

static u64 fixed_counter_for(const struct x86_core *core, u64 select)
{
	static const u64 events[] = { INSTRUCTIONS_RETIRED, INTEL_CYCLES, INTEL_FIXED_REFERENCE };
	int i;

	for (i = 0; core->intel && i < ARRAY_SIZE(events); i++)
		if ((select & ~(SELECT_USER | SELECT_KERNEL | SELECT_ANY_THREAD)) == events[i])
			return BIT_ULL(FIRST_FIXED + i);
	return 0;
}

/* Where programs look for the cycles of open access. */
static u64 standard_counter(const struct x86_core *core)
{
	return core->intel && core->version >= 2 ? BIT_ULL(FIRST_FIXED + 1) : BIT_ULL(0);
}

static bool is_standard(const struct pmcd_counter *counter)
{
	return counter->open && counter->event.type == PMCD_TYPE_HARDWARE &&
	       counter->event.config == PERF_COUNT_HW_CPU_CYCLES &&
	       pmcd_counts_both_modes(&counter->event);
}

static u64 best_counters(const struct pmcd_counter *counter, u64 unwanted)
{
	const struct x86_core *core = x86_core(counter->cpu);
	u64 free = core->counters & ~running_counters(core) & ~unwanted;
	u64 fixed = fixed_counter_for(core, counter->code[0] & ~CODE_OPEN);

	if (is_standard(counter))
		return free & standard_counter(core);
	if (free & fixed || fixed == BIT_ULL(FIRST_FIXED + 2))
		return free & fixed;
	/* An erratum lets transactions corrupt this one. */
	if (boot_cpu_has(X86_FEATURE_TSX_FORCE_ABORT))
		free &= ~BIT_ULL(3);
	return free & GENERAL_COUNTERS;
}

static unsigned int number_of(const struct pmcd_counter *counter)
{
	return ((const struct x86_counter *)counter->data)->number;
}

/* The event select of a general counter, or the bits of a fixed one, with no interrupt. */
static u64 select_of(const struct pmcd_counter *counter)
{
	u64 code = counter->code[0] & ~CODE_OPEN;

	if (number_of(counter) < FIRST_FIXED)
		return code | SELECT_ENABLE;
	return (code & SELECT_KERNEL ? FIXED_KERNEL : 0) | (code & SELECT_USER ? FIXED_USER : 0) |
	       (code & SELECT_ANY_THREAD ? FIXED_ANY_THREAD : 0);
}

static int start(struct pmcd_counter *counter)
{
	const struct x86_core *core = x86_core(counter->cpu);
	unsigned int number = number_of(counter);

	/* Programs take the counters of open access for clocks, which carry on after a sleep. */
	if (!counter->open)
		counter->prev = FIRST_VALUE & counter->mask;
	return wrmsrq_safe(count_msr(core, number), counter->prev) ?:
	       write_select(core, number, select_of(counter)) ?:
	       write_global(core, number, BIT_ULL(number));
}

static void restore(void *data)
{
	struct pmcd_counter *counter = data;
	const struct x86_core *core = x86_core(counter->cpu);
	struct x86_counter *ours = counter->data;

	write_select(core, ours->number, ours->found_select);
	write_global(core, ours->number, ours->found_enabled);
	wrmsrq_safe(count_msr(core, ours->number), ours->found_count);
	/* perf would take our wrap for an overflow of its next event. */
	if (core->version >= 2)
		wrmsrq_safe(core->intel ? MSR_INTEL_CLEAR : MSR_AMD_CLEAR, BIT_ULL(ours->number));
}

/* On Nehalem and Westmere a general counter can miscount unless all four are first reset. */
static bool needs_perfs_care(const struct x86_core *core)
{
	static const u8 models[] = { 0x1a, 0x1e, 0x1f, 0x25, 0x2c, 0x2e, 0x2f };

	return core->intel && boot_cpu_data.x86 == 6 &&
	       memchr(models, boot_cpu_data.x86_model, sizeof(models));
}

static enum pmcd_reason take(struct pmcd_counter *counter, u64 unwanted)
{
	const struct x86_core *core = x86_core(counter->cpu);
	u64 usable = best_counters(counter, unwanted | core->unbacked);
	struct x86_counter *ours = counter->data;

	if (!usable)
		return PMCD_REASON_NO_COUNTER;
	if (usable & GENERAL_COUNTERS && needs_perfs_care(core) &&
	    !(counter->event.flags & PMCD_EVENT_FORCE))
		return PMCD_REASON_EVENT_UNPLACED;
	ours->number = __ffs64(usable);
	x86_place(counter, ours->number);

	if (read_select(core, ours->number, &ours->found_select) ||
	    rdmsrq_safe(count_msr(core, ours->number), &ours->found_count) ||
	    (core->version >= 2 && rdmsrq_safe(global_msr(core), &ours->found_enabled)))
		return PMCD_REASON_NO_PMU;
	ours->found_enabled &= BIT_ULL(ours->number);

	if (!start(counter))
		return PMCD_REASON_NONE;
	restore(counter);
	return PMCD_REASON_NO_PMU;
}

/* Moves a set's event off the counter of open access, unless it may not suit any other. */
static void make_way(struct x86_counter *ours)
{
	struct pmcd_counter *counter = ours->counter;
	u64 standard = standard_counter(x86_core(counter->cpu));

	if (ours->method != &pmcd_x86_direct || counter->used_mask != standard || counter->lost ||
	    counter->open || counter->event.flags & PMCD_EVENT_FORCE ||
	    !best_counters(counter, standard) || needs_perfs_care(x86_core(counter->cpu)))
		return;

	pmcd_cpu_begin_moves();
	ours->method->update(counter);
	restore(counter);
	counter->lost = take(counter, standard);
	pmcd_counter_moved(counter);
	pmcd_cpu_end_moves();
}

struct attempt {
	struct pmcd_counter *counter;
	enum pmcd_reason reason;
};

static void take_on_cpu(void *data)
{
	struct attempt *attempt = data;
	struct x86_counter *other;

	/* Notice any of our counters that was turned off, before we reuse its register. */
	list_for_each_entry(other, this_cpu_ptr(&pmcd_x86_counters), node) {
		other->method->update(other->counter);
		if (is_standard(attempt->counter))
			make_way(other);
	}
	pmcd_cpu_notify();
	attempt->reason = take(attempt->counter, 0);
}

static int direct_claim(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	struct attempt attempt = { counter };

	/* Nobody wants the total of open access, so it needs no timer. */
	counter->widened = counter->open;
	smp_call_function_single(counter->cpu, take_on_cpu, &attempt, true);
	return attempt.reason ? pmcd_refuse(why, attempt.reason) : 0;
}

/* A counter that someone turned off may since have gone to another client. Then leave it be. */
static void release_on_cpu(void *counter)
{
	struct x86_counter *other;

	list_for_each_entry(other, this_cpu_ptr(&pmcd_x86_counters), node) {
		if (other->method == &pmcd_x86_direct && !other->counter->lost &&
		    other->number == number_of(counter))
			return;
	}
	restore(counter);
}

static void direct_release(struct pmcd_counter *counter)
{
	smp_call_function_single(counter->cpu, release_on_cpu, counter, true);
}

static bool is_as_we_left_it(const struct pmcd_counter *counter)
{
	const struct x86_core *core = x86_core(counter->cpu);
	u64 select, enabled;

	if (read_select(core, number_of(counter), &select) || select != select_of(counter))
		return false;
	return core->version < 2 ||
	       (!rdmsrq_safe(global_msr(core), &enabled) && enabled & BIT_ULL(number_of(counter)));
}

static void direct_update(struct pmcd_counter *counter)
{
	/* The reservation binds neither MSR tools nor a guest that is lent the PMU. */
	if (counter->lost || !is_as_we_left_it(counter)) {
		counter->lost = true;
		pmcd_counter_gap(counter, PMCD_GAP_COUNTER);
		counter->user_readable = false;
		counter->kernel_readable = false;
	}
	pmcd_counter_advance(counter, native_read_pmc(counter->slot));
}

static void direct_resume(struct pmcd_counter *counter)
{
	if (counter->lost || start(counter))
		pmcd_counter_gap(counter, PMCD_GAP_COUNTER);
}

const struct x86_method pmcd_x86_direct = {
	.claim		= direct_claim,
	.release	= direct_release,
	.update		= direct_update,
	.resume		= direct_resume,
};

static int rdpmc_safe(u32 slot, u32 *low)
{
	int err = -EIO;
	u32 high;

	asm volatile("1: rdpmc; xor %0, %0\n2:\n" _ASM_EXTABLE(1b, 2b)
		     : "+r" (err), "=a" (*low), "=d" (high) : "c" (slot));
	return err;
}

static bool advances(const struct pmcd_counter *counter)
{
	u32 first, second;

	if (rdpmc_safe(counter->slot, &first))
		return false;
	udelay(1);
	return !rdpmc_safe(counter->slot, &second) && first != second;
}

/*
 * Some hypervisors fault, some ignore writes, and some take them and count nothing. KVM may do
 * that with one counter while the others are in use, so each stays on while the next is tried.
 */
static bool try_counters(u64 tried)
{
	struct x86_counter ours = { };
	struct pmcd_counter counter = {
		.cpu		= smp_processor_id(),
		.event.flags	= PMCD_EVENT_FORCE,	/* it need not count exactly */
		.code[0]	= INSTRUCTIONS_RETIRED | SELECT_KERNEL,
		.data		= &ours,
	};
	bool works;

	if (take(&counter, tried))
		return false;
	works = advances(&counter);
	if (!works)
		x86_core(counter.cpu)->unbacked |= counter.used_mask;
	if (boot_cpu_has(X86_FEATURE_HYPERVISOR))
		works |= try_counters(tried | counter.used_mask);
	restore(&counter);
	return works;
}

static void try_on_cpu(void *works)
{
	*(bool *)works = try_counters(0);
}

bool pmcd_x86_direct_works(int cpu)
{
	bool works = false;

	smp_call_function_single(cpu, try_on_cpu, &works, true);
	return works;
}

static void find_strangers(void *slots)
{
	u64 running = running_counters(this_cpu_ptr(&pmcd_x86_cores));
	struct x86_counter *ours;

	list_for_each_entry(ours, this_cpu_ptr(&pmcd_x86_counters), node)
		running &= ~ours->counter->used_mask;
	*(u64 *)slots = running;
}

int pmcd_x86_direct_holders(int cpu, struct pmcd_holder *holders)
{
	holders->kind = PMCD_HOLDER_OTHER;
	smp_call_function_single(cpu, find_strangers, &holders->slots, true);
	return !!holders->slots;
}
