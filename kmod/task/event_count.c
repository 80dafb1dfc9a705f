// SPDX-License-Identifier: GPL-2.0
/* Gives a target one event count for each counter that its sets use on a CPU. */
#include <linux/slab.h>
#include <linux/smp.h>

#include "base/counter.h"
#include "core/lock.h"
#include "task/event_count.h"
#include "task/running.h"
#include "task/switch.h"
#include "task/target.h"

struct change {
	struct pmcd_target_cpu *target_cpu;
	struct pmcd_event_count *count;
};

static void list_or_unlist_on_cpu(void *data)
{
	struct change *change = data;
	struct pmcd_event_count *count = change->count;

	pmcd_accumulate_and_notify();
	if (count->users)
		list_add_tail(&count->node, &change->target_cpu->counts);
	else
		list_del(&count->node);
	change->target_cpu->counters ^= count->counter->bit;
	pmcd_running_choose_counters(this_cpu_ptr(&pmcd_running));
}

/* Returns NULL if there is no memory. */
struct pmcd_event_count *pmcd_event_count_get(struct pmcd_target_cpu *target_cpu,
					      struct pmcd_counter *counter)
{
	struct pmcd_event_count *count;

	lockdep_assert_held(&pmcd_mutex);

	list_for_each_entry(count, &target_cpu->counts, node) {
		if (count->counter == counter) {
			count->users++;
			return count;
		}
	}

	/* A cache line to itself, since a switch writes it. */
	count = kzalloc_node(L1_CACHE_ALIGN(sizeof(*count)), GFP_KERNEL_ACCOUNT,
			     cpu_to_node(counter->cpu));
	if (!count)
		return NULL;
	count->counter = counter;
	count->users = 1;
	smp_call_function_single(counter->cpu, list_or_unlist_on_cpu,
				 &(struct change){ target_cpu, count }, true);
	return count;
}

void pmcd_event_count_put(struct pmcd_target_cpu *target_cpu, struct pmcd_event_count *count)
{
	lockdep_assert_held(&pmcd_mutex);

	if (--count->users)
		return;
	smp_call_function_single(count->counter->cpu, list_or_unlist_on_cpu,
				 &(struct change){ target_cpu, count }, true);
	kfree_rcu(count, rcu);
}
