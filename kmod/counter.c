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

/* Before it is resolved, @wanted has no code that any counter has. */
static struct pmcd_counter *share_existing(const struct pmcd_counter *wanted)
{
	struct pmcd_counter *counter;

	list_for_each_entry(counter, &per_cpu(pmcd_cpus, wanted->cpu).counters, node) {
		if (!memcmp(counter->code, wanted->code, sizeof(wanted->code)) ||
		    (!memcmp(&counter->event, &wanted->event, sizeof(wanted->event)) &&
		     counter->open == wanted->open)) {
			counter->users++;
			return counter;
		}
	}
	return NULL;
}

static struct pmcd_counter *get(int cpu, const struct pmcd_event *event, bool open,
				struct pmcd_refusal *why)
{
	struct pmcd_counter wanted = { .cpu = cpu, .event = *event, .open = open,
				       .code = { U64_MAX } };
	struct pmcd_counter *counter;
	int err;

	lockdep_assert_held(&pmcd_mutex);

	/* Resolving may mean asking perf, which is slow. */
	counter = share_existing(&wanted);
	if (counter)
		return counter;
	err = pmcd_backend.resolve(&wanted, why);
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
	err = pmcd_backend.claim(counter, why);
	if (err) {
		kfree(counter);
		return ERR_PTR(err);
	}
	note_width(counter);
	smp_call_function_single(cpu, list_on_cpu, counter, true);
	return counter;
}

struct pmcd_counter *pmcd_counter_get(int cpu, const struct pmcd_event *event,
				      struct pmcd_refusal *why)
{
	return get(cpu, event, false, why);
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
	pmcd_backend.release(counter);
	kfree(counter);
}
