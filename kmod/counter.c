// SPDX-License-Identifier: GPL-2.0
/* Hardware counters: shared by all who want the same event, and widened to 64 bits. */
#include <linux/sched/clock.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "core.h"

/* The busiest events known fill 32 bits in 0.2 s. */
#define WRAP_32_NS		(200 * NSEC_PER_MSEC)
#define MOST_WRAPS_EXCUSED	10

/*
 * A late look loses nothing unless the counter has wrapped, and then nobody can
 * tell how often. The overflow flag may be a hypervisor's imitation, so it
 * excuses only the short stalls that a busy host causes.
 */
static bool may_have_missed_wrap(struct pmcd_counter *counter, u64 value)
{
	u64 now = local_clock(), elapsed = now - counter->folded_at;
	bool wrapped = value < counter->prev;

	counter->folded_at = now;
	/* Asking at each wrap that we do see keeps the flag about the present interval. */
	if (wrapped || elapsed > counter->wrap_ns)
		wrapped |= !pmcd_backend.wrapped || pmcd_backend.wrapped(counter);
	return elapsed > counter->wrap_ns * (wrapped ? 1 : MOST_WRAPS_EXCUSED);
}

void pmcd_counter_advance(struct pmcd_counter *counter, u64 value)
{
	lockdep_assert_irqs_disabled();

	if (counter->wrap_ns && may_have_missed_wrap(counter, value))
		pmcd_counter_gap(counter, PMCD_GAP_WRAP);
	counter->total += (value - counter->prev) & counter->mask;
	counter->prev = value;
}

static void retime(struct pmcd_cpu *cpu)
{
	struct pmcd_counter *counter;
	u64 least = 0;

	list_for_each_entry(counter, &cpu->counters, node)
		least = min_not_zero(least, counter->narrow_reader ? (u64)WRAP_32_NS :
								     counter->wrap_ns);
	if (least != cpu->wrap_ns) {
		cpu->wrap_ns = least;
		hrtimer_try_to_cancel(&cpu->timer);
		pmcd_cpu_update();
	}
}

static void note_width(struct pmcd_counter *counter)
{
	bool wraps = !counter->widened && counter->mask != U64_MAX;

	counter->wrap_ns = wraps ? WRAP_32_NS * ((counter->mask >> 32) + 1) : 0;
}

void pmcd_counter_moved(struct pmcd_counter *counter)
{
	note_width(counter);
	counter->folded_at = local_clock();
	retime(this_cpu_ptr(&pmcd_cpus));
	pmcd_cpu_republish();
}

static void list_on_cpu(void *data)
{
	struct pmcd_cpu *cpu = this_cpu_ptr(&pmcd_cpus);
	struct pmcd_counter *counter = data;

	note_width(counter);
	list_add_tail(&counter->node, &cpu->counters);
	retime(cpu);
}

static void unlist_on_cpu(void *data)
{
	struct pmcd_counter *counter = data;

	list_del(&counter->node);
	retime(this_cpu_ptr(&pmcd_cpus));
}

static void narrow_on_cpu(void *data)
{
	((struct pmcd_counter *)data)->narrow_reader = true;
	retime(this_cpu_ptr(&pmcd_cpus));
}

void pmcd_counter_narrow(struct pmcd_counter *counter)
{
	if (!counter->narrow_reader && counter->mask > U32_MAX)
		smp_call_function_single(counter->cpu, narrow_on_cpu, counter, true);
}

/* Nobody may have looked at it since it was taken from us. */
static void fold_on_cpu(void *counter)
{
	pmcd_counter_fold(counter);
	if (((struct pmcd_counter *)counter)->lost)
		pmcd_cpu_republish();
}

/* Before it is resolved, @wanted has no code that any counter has. */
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
		smp_call_function_single(counter->cpu, fold_on_cpu, counter, true);
		if (!READ_ONCE(counter->lost)) {
			counter->users++;
			return counter;
		}
	}
	return NULL;
}

/* What is known of a counter before the backend has seen it. */
static int describe(struct pmcd_counter *counter, int cpu, const struct pmcd_event *event,
		    struct pmcd_refusal *why)
{
	int covers = pmcd_pmu_covers(event, cpu, why);

	*counter = (struct pmcd_counter){
		.cpu = cpu, .event = *event, .absent = !covers, .code = { U64_MAX },
	};
	counter->event.flags &= ~PMCD_EVENT_PMU_MASK;
	return min(covers, 0);
}

static int resolve(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	return counter->absent ? 0 : pmcd_backend.resolve(counter, why);
}

/* Whether @cpu has the event, or has no need of it. */
int pmcd_counter_check(int cpu, const struct pmcd_event *event, struct pmcd_refusal *why)
{
	struct pmcd_counter counter;

	return describe(&counter, cpu, event, why) ?: resolve(&counter, why);
}

static int claim(struct pmcd_counter *counter, struct pmcd_refusal *why)
{
	struct pmcd_counter *other;
	u64 used = 0;

	if (counter->absent) {
		/* Readers read some counter, and its mask of 0 makes nothing of that. */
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

static struct pmcd_counter *get(int cpu, const struct pmcd_event *event, bool open,
				struct pmcd_refusal *why)
{
	struct pmcd_counter wanted, *counter;
	int err = describe(&wanted, cpu, event, why);

	lockdep_assert_held(&pmcd_mutex);

	if (err)
		return ERR_PTR(err);
	wanted.open = open;

	/* Resolving may mean asking perf, which is slow. */
	counter = share_existing(&wanted);
	if (counter)
		return counter;
	err = resolve(&wanted, why);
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
	err = claim(counter, why);
	if (err) {
		kfree(counter);
		return ERR_PTR(err);
	}
	smp_call_function_single(cpu, list_on_cpu, counter, true);
	return counter;
}

/* Gets all of them or none, in the given @order. */
static int get_in_order(int cpu, const struct pmcd_event *events, unsigned int nr_events,
			const u8 *order, struct pmcd_counter **counters, struct pmcd_refusal *why)
{
	unsigned int i;

	for (i = 0; i < nr_events; i++) {
		struct pmcd_counter *counter = get(cpu, &events[order[i]], false, why);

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

/* A counter on @cpu for each event, or none at all. */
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
		/* The one that found no counter may be the choosiest. */
		moved |= BIT(why->event);
		move_to_front(order, why->event);
		*why = PMCD_NO_REFUSAL;
	}
}

struct pmcd_counter *pmcd_counter_get_open(int cpu, const struct pmcd_event *event,
					   struct pmcd_refusal *why)
{
	int err = pmcd_cpu_refuse_if_taken(cpu, why);

	return err ? ERR_PTR(err) : get(cpu, event, true, why);
}

void pmcd_counter_put(struct pmcd_counter *counter)
{
	lockdep_assert_held(&pmcd_mutex);

	if (--counter->users)
		return;
	smp_call_function_single(counter->cpu, unlist_on_cpu, counter, true);
	if (!counter->absent)
		pmcd_backend.release(counter);
	kfree(counter);
}
