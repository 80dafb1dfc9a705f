// SPDX-License-Identifier: MIT
/* Measures what a begin and an end cost, by calling them as a program does. */
#include "lib/regions/regions.h"
#include "lib/results/statistics.h"

/* A read by system call is slow, and the first region would be too. */
#define TRIALS		9
#define SLOW_TRIALS	5

/* The counts of each term in each trial. */
struct trials {
	double outer[MOST_TERMS][TRIALS];
	double inner[MOST_TERMS][TRIALS];
};

static NOINLINE void count_calls(struct pmcd_region_thread *thread, const char *name,
				 uint64_t *before, uint64_t *after)
{
	pmcd_thread_read_terms(thread, before);
	pmcd_region_begin(name);
	pmcd_region_end(name);
	pmcd_thread_read_terms(thread, after);
}

static NOINLINE void count_no_calls(struct pmcd_region_thread *thread, const char *name,
				    uint64_t *before, uint64_t *after)
{
	pmcd_thread_read_terms(thread, before);
	__asm__ __volatile__("" : : "r" (name) : "memory");
	pmcd_thread_read_terms(thread, after);
}

static void run_trial(struct pmcd_region_thread *thread, enum pmcd_call_kind kind, const char *name,
		      struct trials *trials, int number)
{
	uint64_t before[MOST_TERMS] = { }, after[MOST_TERMS] = { }, spent[MOST_TERMS];
	struct pmcd_region *probe = thread->probe, **slot, *cached;

	thread->current = kind == CALL_RECURSION ? probe : probe->parent;
	slot = pmcd_cache_slot(thread, name);
	cached = *slot;
	*slot = kind == CALL_USUAL ? probe : &pmcd_no_region;
	for_each_term(i) {
		spent[i] = thread->spent[i];
		probe->terms[i] = (struct pmcd_region_term){ };
	}

	(kind == CALL_NONE ? count_no_calls : count_calls)(thread, name, before, after);

	*slot = cached;
	for_each_term(i) {
		trials->outer[i][number] = (int64_t)(after[i] - before[i] -
						     (thread->spent[i] - spent[i]));
		trials->inner[i][number] = (int64_t)probe->terms[i].sum;
		thread->spent[i] = spent[i];
	}
}

/*
 * Fills in the outer and inner cost of each term, and its spread unless @spreads is NULL. Returns
 * false if the set was lost meanwhile.
 */
static bool measure(struct pmcd_region_thread *thread, enum pmcd_call_kind kind, const char *name,
		    struct pmcd_region_term *costs, uint64_t *spreads)
{
	int count = thread->costs.properties & PMCD_READS_BY_SYSCALL ? SLOW_TRIALS : TRIALS;
	struct trials trials = { };

	thread->suspended = thread->current;
	pmcd__barrier();
	for (int i = 0; i < count && thread->set; i++)
		run_trial(thread, kind, name, &trials, i);
	thread->probe->state = 0;
	thread->current = thread->suspended;
	pmcd__barrier();
	thread->suspended = NULL;
	if (!thread->set)
		pmcd_thread_lose_set(thread);

	for_each_term(i) {
		double *outer = trials.outer[i];

		costs[i].outer = (int64_t)pmcd_median(outer, count) - thread->costs.measuring[i];
		costs[i].inner = (int64_t)pmcd_median(trials.inner[i], count);
		if (spreads)
			spreads[i] = outer[count - 1 - count / 4] - outer[count / 4];
	}
	return thread->set;
}

/* A begin or an end causes no page fault and no switch. */
static bool counts_calls(void)
{
	const struct pmcd_plan *plan = &pmcd_region_settings.plan;

	for_each_shown(i, plan)
		if (!plan->columns[i].is_of_machine &&
		    (pmcd_needs_counter(&plan->columns[i]) || pmcd_is_timing(&plan->columns[i])))
			return true;
	return false;
}

/* Call this during a pause, before the cost of that kind of call is taken off. */
void pmcd_need_cost(struct pmcd_region_thread *thread, enum pmcd_call_kind kind)
{
	struct pmcd_region_term found[MOST_TERMS];
	struct pmcd_costs *costs = &thread->costs;
	uint64_t *figures[] = { costs->measuring, costs->outer, costs->recursion, costs->miss };

	if (costs->known & 1U << kind || !thread->set || thread->suspended || !counts_calls())
		return;
	if (kind == CALL_USUAL)
		pmcd_need_cost(thread, CALL_NONE);
	thread->probe->literal = thread->probe->name;
	thread->probe->frame_stack = UINTPTR_MAX;
	if (!measure(thread, kind, thread->probe->name, found,
		     kind == CALL_USUAL ? costs->spread : NULL))
		return;
	for_each_term(i) {
		figures[kind][i] = found[i].outer - (kind == CALL_MISS ? costs->outer[i] : 0);
		if (kind == CALL_USUAL)
			costs->inner[i] = found[i].inner;
	}
	costs->known |= 1U << kind;
	if (kind == CALL_NONE)
		return;
	pmcd_region_lock();
	pmcd_region_settings.groups[thread->group].costs = *costs;
	pmcd_region_unlock();
}

static void set_costs(struct pmcd_region_thread *thread, struct pmcd_region *region,
		      const struct pmcd_region_term *costs)
{
	region->knows_surcharge = false;
	for_each_term(i) {
		struct pmcd_region_term *term = &region->terms[i];
		uint64_t inner = costs ? costs[i].inner : thread->costs.inner[i];
		uint64_t shift = region->tally.samples * (inner - term->inner);

		/* The report takes the new cost off every sample, so adjust the earlier ones. */
		term->sum += shift;
		term->start -= shift;
		term->inner = inner;
		term->outer = costs ? costs[i].outer : thread->costs.outer[i];
	}
}

/* Beside a system call, the comparison of a name is lost in the noise of any time. */
static bool shows_comparison(const struct pmcd_region_thread *thread)
{
	return !(thread->costs.properties & PMCD_READS_BY_SYSCALL) ||
	       pmcd_region_settings.has_counters;
}

/* As measure(), for calls in which @name has to be compared with that of @region. */
static bool measure_compared(struct pmcd_region_thread *thread, enum pmcd_call_kind kind,
			     const struct pmcd_region *region, const char *name,
			     struct pmcd_region_term *costs)
{
	bool is_measured;

	thread->probe->literal = pmcd_no_literal;
	thread->probe->compared = region->name;
	is_measured = shows_comparison(thread) && measure(thread, kind, name, costs, NULL);
	thread->probe->compared = NULL;
	return is_measured;
}

/*
 * Lets later calls find @region by @name without a detour. A name in lasting, read-only memory
 * cannot change, so its address is enough. A name in other memory, or one that comes from a second
 * address, has to be compared at each call, and the cost of that comparison is measured here.
 */
void pmcd_learn_name(struct pmcd_region_thread *thread, struct pmcd_region *region,
		     const char *name)
{
	struct pmcd_region_term costs[MOST_TERMS];
	bool is_measured;

	if (name == region->literal || region->compared || !thread->set)
		return;
	if (region->catches_all || (region->literal == pmcd_no_literal && pmcd_is_lasting(name))) {
		region->literal = region->catches_all ? pmcd_no_literal : name;
		set_costs(thread, region, NULL);
		return;
	}

	is_measured = measure_compared(thread, CALL_USUAL, region, name, costs);
	if (!thread->set)
		return;
	region->literal = pmcd_no_literal;
	region->compared = region->name;
	set_costs(thread, region, is_measured ? costs : NULL);
}

/*
 * After a detour the name is compared by other instructions than usual. The difference is small,
 * but adds up where every call takes a detour. Call this during the pause of such a begin.
 */
void pmcd_pay_surcharge(struct pmcd_region_thread *thread, struct pmcd_region *region,
			const char *name)
{
	struct pmcd_region_term costs[MOST_TERMS];

	if (!region->compared || !region->parent->parent || !thread->set)
		return;
	if (!region->knows_surcharge && measure_compared(thread, CALL_MISS, region, name, costs))
		for_each_term(i)
			region->terms[i].surcharge = costs[i].outer - region->terms[i].outer;
	region->knows_surcharge = true;
	for_each_term(i)
		thread->spent[i] += region->terms[i].surcharge;
}
