// SPDX-License-Identifier: GPL-2.0
/* Hardware counters: shared by all who want the same event, and widened to 64 bits. */
#include <linux/sched/clock.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "core.h"

#define LONGEST_EXCUSED_NS	(10ULL * PMCD_WRAP_NS)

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
	if (wrapped || elapsed > PMCD_WRAP_NS)
		wrapped |= pmcd_backend.wrapped(counter);
	return elapsed > (wrapped ? PMCD_WRAP_NS : LONGEST_EXCUSED_NS);
}

/* Brings @counter->total up to date. */
void pmcd_counter_fold(struct pmcd_counter *counter)
{
	u64 value = pmcd_backend.read(counter);

	lockdep_assert_irqs_disabled();

	if (pmcd_counter_is_narrow(counter) && may_have_missed_wrap(counter, value))
		counter->gaps++;
	counter->total += (value - counter->prev) & counter->mask;
	counter->prev = value;
}

static void list_on_cpu(void *data)
{
	struct pmcd_cpu *cpu = this_cpu_ptr(&pmcd_cpus);
	struct pmcd_counter *counter = data;

	list_add_tail(&counter->node, &cpu->counters);
	cpu->nr_narrow += pmcd_counter_is_narrow(counter);
}

static void unlist_on_cpu(void *data)
{
	struct pmcd_cpu *cpu = this_cpu_ptr(&pmcd_cpus);
	struct pmcd_counter *counter = data;

	list_del(&counter->node);
	cpu->nr_narrow -= pmcd_counter_is_narrow(counter);
	if (!cpu->nr_narrow)
		hrtimer_try_to_cancel(&cpu->timer);
}

struct pmcd_counter *pmcd_counter_get(int cpu, const struct pmcd_event *event,
				      struct pmcd_refusal *why)
{
	struct pmcd_counter wanted = { .cpu = cpu, .users = 1 };
	struct pmcd_counter *counter;
	int err;

	lockdep_assert_held(&pmcd_mutex);

	err = pmcd_backend.resolve(&wanted, event, why);
	if (err)
		return ERR_PTR(err);

	list_for_each_entry(counter, &per_cpu(pmcd_cpus, cpu).counters, node) {
		if (counter->code == wanted.code) {
			counter->users++;
			return counter;
		}
	}

	counter = kmalloc_node(L1_CACHE_ALIGN(sizeof(*counter)), GFP_KERNEL, cpu_to_node(cpu));
	if (!counter)
		return ERR_PTR(-ENOMEM);
	*counter = wanted;
	err = pmcd_backend.claim(counter, why);
	if (err) {
		kfree(counter);
		return ERR_PTR(err);
	}
	smp_call_function_single(cpu, list_on_cpu, counter, true);
	return counter;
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
