// SPDX-License-Identifier: GPL-2.0
/* Hands out hardware counters. All clients that want the same event share one. */
#include <linux/slab.h>
#include <linux/smp.h>

#include "base/backend.h"
#include "base/counter.h"
#include "base/refusal.h"
#include "core/core_kinds.h"
#include "core/counters.h"
#include "core/cpu.h"
#include "core/lock.h"
#include "core/wraps.h"

/* Finds out whether someone has taken the counter from us, which only an update can notice. */
static void update_on_cpu(void *counter)
{
	pmcd_counter_update(counter);
	if (((struct pmcd_counter *)counter)->lost)
		pmcd_cpu_notify();
}

/* Until its event is mapped, @wanted has an impossible code, so only equal events match. */
static bool is_alike(const struct pmcd_counter *counter, const struct pmcd_counter *wanted)
{
	if (counter->absent || wanted->absent)
		return counter->absent == wanted->absent;
	return !memcmp(counter->code, wanted->code, sizeof(wanted->code)) ||
	       (!memcmp(&counter->event, &wanted->event, sizeof(wanted->event)) &&
		counter->open == wanted->open);
}

static struct pmcd_counter *share_existing(const struct pmcd_counter *wanted)
{
	struct pmcd_counter *counter;

	list_for_each_entry(counter, &per_cpu(pmcd_cpus, wanted->cpu).counters, node) {
		if (!is_alike(counter, wanted))
			continue;
		smp_call_function_single(counter->cpu, update_on_cpu, counter, true);
		if (!READ_ONCE(counter->lost)) {
			counter->users++;
			return counter;
		}
	}
	return NULL;
}

/* Fills in what is known of a counter before the backend has seen it. */
static int init_counter(struct pmcd_counter *counter, int cpu, const struct pmcd_event *event,
			struct pmcd_refusal *why)
{
	int covers = pmcd_pmu_covers(event, cpu, why);

	*counter = (struct pmcd_counter){
		.cpu = cpu, .event = *event, .absent = !covers, .code = { U64_MAX },
	};
	counter->event.flags &= ~PMCD_EVENT_PMU_MASK;
	return min(covers, 0);
}

static int map_event(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	return counter->absent ? 0 : pmcd_backend.map_event(counter, why);
}

/* Returns 0 if @cpu has the event, or if the event is meant for another kind of core. */
int pmcd_counter_check(int cpu, const struct pmcd_event *event, struct pmcd_refusal *why)
{
	struct pmcd_counter counter;

	return init_counter(&counter, cpu, event, why) ?: map_event(&counter, why);
}

static int claim(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	struct pmcd_counter *other;
	u64 used = 0;

	if (counter->absent) {
		/* Readers need some slot to read. The mask of 0 turns its value into zero. */
		counter->slot = pmcd_backend.common_slot;
		counter->user_readable = true;
		counter->widened = true;
		return 0;
	}

	list_for_each_entry(other, &per_cpu(pmcd_cpus, counter->cpu).counters, node)
		used |= other->bit;
	if (used == U64_MAX)
		return pmcd_refuse(why, PMCD_REASON_NO_COUNTER);
	counter->bit = BIT_ULL(__ffs64(~used));
	return pmcd_backend.claim(counter, why);
}

static struct pmcd_counter *get(int cpu, const struct pmcd_event *event, void (*displaced)(void),
				struct pmcd_refusal *why)
{
	struct pmcd_counter wanted, *counter;
	int err = init_counter(&wanted, cpu, event, why);

	lockdep_assert_held(&pmcd_mutex);

	if (err)
		return ERR_PTR(err);
	wanted.open = displaced;

	/* Mapping may mean asking perf, which is slow. */
	counter = share_existing(&wanted);
	if (counter)
		return counter;
	err = map_event(&wanted, why);
	if (err)
		return ERR_PTR(err);
	counter = share_existing(&wanted);
	if (counter)
		return counter;

	counter = kmalloc_node(L1_CACHE_ALIGN(sizeof(*counter)), GFP_KERNEL, cpu_to_node(cpu));
	if (!counter)
		return ERR_PTR(-ENOMEM);
	*counter = wanted;
	counter->users = 1;
	counter->displaced = displaced;
	err = claim(counter, why);
	if (err) {
		kfree(counter);
		return ERR_PTR(err);
	}
	smp_call_function_single(cpu, pmcd_counter_enlist, counter, true);
	return counter;
}

/* Gets a counter for each event, in the given @order. After a failure it holds none. */
static int get_in_order(int cpu, const struct pmcd_event *events, unsigned int nr_events,
			const u8 *order, struct pmcd_counter **counters, struct pmcd_refusal *why)
{
	unsigned int i;

	for (i = 0; i < nr_events; i++) {
		struct pmcd_counter *counter = get(cpu, &events[order[i]], NULL, why);

		if (IS_ERR(counter)) {
			why->event = order[i];
			while (i--)
				pmcd_counter_put(counters[order[i]]);
			return PTR_ERR(counter);
		}
		counters[order[i]] = counter;
	}
	return 0;
}

static void move_to_front(u8 *order, u8 index)
{
	u8 carried = index;

	do {
		swap(carried, *order);
		order++;
	} while (carried != index);
}

/* Gets a counter on @cpu for each event. After a failure it holds none. */
int pmcd_counters_get(int cpu, const struct pmcd_event *events, unsigned int nr_events,
		      struct pmcd_counter **counters, struct pmcd_refusal *why)
{
	u8 order[PMCD_MAX_EVENTS];
	u32 moved = 0;
	unsigned int i;
	int err;

	for (i = 0; i < nr_events; i++)
		order[i] = i;

	for (;;) {
		err = get_in_order(cpu, events, nr_events, order, counters, why);
		if (!pmcd_backend.places_in_order || (err != -EBUSY && err != -EOPNOTSUPP) ||
		    why->event == order[0] || moved & BIT(why->event))
			return err;
		/* Few counters may suit the event that found none, so let it choose first. */
		moved |= BIT(why->event);
		move_to_front(order, why->event);
		*why = PMCD_NO_REFUSAL;
	}
}

/* A counter for open access. See struct pmcd_counter for @displaced. */
struct pmcd_counter *pmcd_counter_get_open(int cpu, const struct pmcd_event *event,
					   void (*displaced)(void), struct pmcd_refusal *why)
{
	int err = pmcd_cpu_refuse_if_taken(cpu, why);

	return err ? ERR_PTR(err) : get(cpu, event, displaced, why);
}

void pmcd_counter_put(struct pmcd_counter *counter)
{
	lockdep_assert_held(&pmcd_mutex);

	if (--counter->users)
		return;
	smp_call_function_single(counter->cpu, pmcd_counter_unlist, counter, true);
	if (!counter->absent)
		pmcd_backend.release(counter);
	kfree(counter);
}
