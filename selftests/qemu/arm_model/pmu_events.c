// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Included in QEMU's target/arm/helper.c: how the events of a real core advance. Each is a fixed
 * share of the CPU's instructions or cycles. QEMU itself applies the enables and the mode filters,
 * and raises the interrupt. A CPU that stands for no real core keeps QEMU's own events.
 */

/* QEMU sees an overflow only as a fall of the top bit, so it must look while that bit is set. */
#define MOST_EVENTS_UNSEEN	BIT_ULL(30)

/* Without exact counting, the time of an overflow is a guess, which is corrected when it comes. */
#define INSTRUCTIONS_PER_NS	2
#define SHORTEST_GUESS_NS	20000

static bool pmu_can_count(CPUARMState *env, unsigned int counter, uint16_t code)
{
	const struct pmu_core *core = env->pmu_core;

	if (!core)
		return event_supported(code);
	return counter < core->working_counters && core->events[code].source != FROM_NOTHING;
}

/* Returns how often the event has happened since the start, in any mode. */
static uint64_t pmu_events_so_far(CPUARMState *env, unsigned int counter, uint16_t code)
{
	const struct pmu_event *event;

	if (!env->pmu_core)
		return pm_events[supported_event_map[code]].get_count(env);

	event = &env->pmu_core->events[code];
	switch (event->source) {
	case FROM_INSTRUCTIONS:
		return muldiv64(env->pmu_retired, event->per_million, MILLION);
	case FROM_CYCLES:
		return muldiv64(cycles_get_count(env), event->per_million, MILLION);
	case FROM_OVERFLOWS:
		return counter & 1 ? env->pmu_overflows[counter - 1] : 0;
	default:
		/* QEMU adds software increments straight to the counter. */
		return 0;
	}
}

static int64_t ns_for_instructions(CPUARMState *env, uint64_t instructions)
{
	/* A CPU that wakes takes an exception, and at each of those QEMU asks again. */
	if (env_cpu(env)->halted)
		return -1;
	if (icount_enabled())
		return icount_to_ns(instructions);
	return MAX(instructions / INSTRUCTIONS_PER_NS, SHORTEST_GUESS_NS);
}

/* Returns when to look again at a counter that has @room for so many events, or -1 for never. */
static int64_t pmu_ns_to_overflow(CPUARMState *env, uint16_t code, uint64_t room)
{
	const struct pmu_event *event;
	uint64_t needed;

	if (!env->pmu_core)
		return pm_events[supported_event_map[code]].ns_per_count(room);

	event = &env->pmu_core->events[code];
	if (!event->per_million)
		return -1;
	needed = DIV_ROUND_UP((MIN(room, MOST_EVENTS_UNSEEN) + 1) * MILLION, event->per_million);
	switch (event->source) {
	case FROM_INSTRUCTIONS:
		return ns_for_instructions(env, needed);
	case FROM_CYCLES:
		return cycles_ns_per(needed);
	default:
		return -1;
	}
}

static bool pmu_is_chained(CPUARMState *env, unsigned int counter)
{
	uint16_t code = env->cp15.c14_pmevtyper[counter] & PMXEVTYPER_EVTCOUNT;

	return env->pmu_core && counter & 1 && env->pmu_core->events[code].source == FROM_OVERFLOWS;
}
