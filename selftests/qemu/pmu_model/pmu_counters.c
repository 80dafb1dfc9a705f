// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns the instructions and branches that have retired into counts and interrupts. */
#include "qemu/osdep.h"
#include "pmu_state.h"
#include "qemu/main-loop.h"
#include "hw/i386/apic_internal.h"

#define WHOLE_EVENT		(8 * BILLION)

/* The instructions after which to look again at a sibling, or at the noise. */
#define SHORT_STRETCH		50000

/* How much of each base some instructions amount to, in eighths. */
struct stretch {
	uint64_t eighths[NR_BASES];
};

/* A fixed counter's four control bits, as the event select that they amount to. */
uint64_t pmu_select_of(const struct pmu *pmu, int n)
{
	uint64_t bits;

	if (n < FIXED)
		return pmu->counters[n].select;
	bits = pmu->fixed_control >> 4 * (n - FIXED);
	return SEL_ENABLE | (bits & 1 ? SEL_KERNEL : 0) | (bits & 2 ? SEL_USER : 0) |
	       (bits & 4 ? SEL_ANY : 0) | (bits & 8 ? SEL_INTERRUPT : 0) |
	       (bits & FIXED_HIDDEN ? SEL_HIDDEN : 0) | (n - FIXED + 1) << 8;
}

void pmu_update_rate(CPUX86State *env, int n)
{
	struct pmu *pmu = pmu_of(env);
	uint64_t select = pmu_select_of(pmu, n);
	bool counts = select & SEL_ENABLE && select & (SEL_USER | SEL_KERNEL);

	pmu->counters[n].rate = counts ? pmu_find_rate(env, n, select) : (struct rate){ };
}

/* The program's shares of the slots never change, so the register needs no state. */
uint64_t pmu_metrics(CPUX86State *env)
{
	const struct pmu *pmu = pmu_of(env);
	uint64_t metrics = 0;

	if (!pmu->counters[FIXED + 3].count)
		return 0;
	for (int i = 0; i < NR_METRICS; i++) {
		struct rate share = pmu_find_rate(env, METRICS, (0x80 + i) << 8);

		metrics |= (share.per_billion * 0xff + BILLION / 2) / BILLION << 8 * i;
	}
	return metrics;
}

static struct stretch stretch_of(CPUX86State *env, uint64_t instructions, uint64_t branches,
				 uint64_t eighths, bool shared)
{
	uint64_t cycles = eighths * pmu_model->scale;
	uint64_t reference = eighths * REFERENCE_RATIO / pmu_of(env)->ratio * pmu_model->scale;

	return (struct stretch){ {
		[INSTRUCTIONS]	= 8 * instructions,
		[BRANCHES]	= 8 * branches,
		[CYCLES]	= cycles,
		[REFERENCE]	= reference,
		[ALONE]		= shared ? 0 : reference,
		[SLOTS]		= cycles * pmu_slots_per_cycle(core_of(env)) >> shared,
	} };
}

/* What a stretch adds to a counter, in the units of its fraction. */
static __uint128_t amount_of(const struct pmu *pmu, int n, int ring, const struct stretch *stretch)
{
	const struct rate *rate = &pmu->counters[n].rate;
	uint64_t select = pmu_select_of(pmu, n) & ~rate->applied;
	unsigned int threshold = extract64(select, 24, 8);
	__uint128_t amount, cycles;

	if (!(select & SEL_ENABLE) || !(select & (ring == USER ? SEL_USER : SEL_KERNEL)) ||
	    !(pmu->global_control & ~(uint64_t)pmu_model->unbacked & BIT_ULL(n)))
		return 0;
	amount = (__uint128_t)stretch->eighths[rate->base] * rate->per_billion;
	cycles = (__uint128_t)stretch->eighths[CYCLES] * BILLION;

	/* Events are spread evenly, and at most one falls into a cycle. */
	if (threshold && select & SEL_EQUAL && select & SEL_INVERT) {
		/* The cycles with some events, but fewer than that. */
		amount = threshold > 1 ? MIN(amount, cycles) : 0;
	} else if (threshold) {
		amount = threshold == 1 ? MIN(amount, cycles) : 0;
		if (select & SEL_INVERT)
			amount = cycles - amount;
	}
	if (select & SEL_EDGE)
		amount = MIN(amount, cycles - MIN(amount, cycles));
	/* For AnyThread, the other thread is imagined to do the same as this one. */
	return select & SEL_ANY ? 2 * amount : amount;
}

static void interrupt(CPUX86State *env)
{
	APICCommonState *apic = APIC_COMMON(env_archcpu(env)->apic_state);
	uint32_t *entry = &apic->lvt[APIC_LVT_PERFORM];
	bool locked = qemu_mutex_iothread_locked();
	CPUState *cpu = env_cpu(env);
	uint32_t could_do_io = cpu->can_do_io;

	if (*entry & APIC_LVT_MASKED)
		return;

	/* It is taken at the end of the block, which is the skid. */
	if (!locked)
		qemu_mutex_lock_iothread();
	cpu->can_do_io = 1;
	apic_deliver_irq(apic->id, 0, extract32(*entry, 8, 3), *entry & 0xff, APIC_TRIGGER_EDGE);
	cpu->can_do_io = could_do_io;
	if (is_intel(env))
		*entry |= APIC_LVT_MASKED;
	if (!locked)
		qemu_mutex_unlock_iothread();
}

/* Lets each ring run until just before a counter that interrupts could overflow. */
void pmu_grant(CPUX86State *env)
{
	struct pmu *pmu = pmu_of(env);
	struct stretch one = stretch_of(env, 1, 1, pmu->ratio, false);

	for (int ring = 0; ring < NR_RINGS; ring++) {
		uint64_t instructions = pmu->noise.random ? SHORT_STRETCH : INT32_MAX;

		for_each_counter(n, env) {
			const struct counter *counter = &pmu->counters[n];
			__uint128_t most = amount_of(pmu, n, ring, &one);
			__uint128_t room = (__uint128_t)(COUNT_MASK - counter->count) * WHOLE_EVENT;

			if (!most)
				continue;
			if (pmu_select_of(pmu, n) & SEL_INTERRUPT)
				instructions = MIN(instructions, room / most / NR_RINGS + 1);
			if (pmu->sibling &&
			    (counter->rate.base == ALONE || counter->rate.base == SLOTS))
				instructions = MIN(instructions, SHORT_STRETCH);
		}
		pmu->granted[ring] = instructions;
		env->pmu_left[ring] = instructions;
	}
}

/* Returns whether the counter has overflowed. */
static bool advance(struct counter *counter, __uint128_t amount)
{
	uint64_t count;

	if (!amount)
		return false;
	amount += counter->fraction;
	count = counter->count + amount / WHOLE_EVENT;
	counter->fraction = amount % WHOLE_EVENT;
	counter->count = count & COUNT_MASK;
	return count > COUNT_MASK;
}

/* Adds to the counters what has retired since the last time. */
void pmu_settle(CPUX86State *env)
{
	struct pmu *pmu = pmu_of(env);
	bool shared = pmu->sibling && !qatomic_read(&pmu->sibling->halted);
	bool interrupts = false;

	for (int ring = 0; ring < NR_RINGS; ring++) {
		int64_t retired = pmu->granted[ring] - env->pmu_left[ring];
		struct stretch stretch;
		uint64_t eighths;

		/* Below zero, an instruction that was settled has faulted after all. */
		if (retired <= 0)
			continue;
		eighths = pmu_noise_vary(&pmu->noise, retired, retired * pmu->ratio);
		stretch = stretch_of(env, retired, env->pmu_branches[ring], eighths, shared);
		env->pmu_branches[ring] = 0;
		pmu->granted[ring] = env->pmu_left[ring];
		pmu->aperf_eighths += stretch.eighths[CYCLES];
		pmu->mperf_eighths += stretch.eighths[REFERENCE];

		for_each_counter(n, env) {
			if (advance(&pmu->counters[n], amount_of(pmu, n, ring, &stretch))) {
				pmu->global_status |= BIT_ULL(n);
				interrupts |= !!(pmu_select_of(pmu, n) & SEL_INTERRUPT);
			}
		}
	}
	if (interrupts)
		interrupt(env);
}
