// SPDX-License-Identifier: GPL-2.0
/* Allocates and frees a set. */
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "compat/compat.h"
#include "task/membership.h"
#include "task/set.h"
#include "task/set_client.h"
#include "task/set_memory.h"

struct pmcd_set *pmcd_set_alloc(unsigned int nr_events)
{
	static atomic64_t last_id;
	struct pmcd_cpu_context *context;
	struct pmcd_set *set;
	int cpu;

	set = kzalloc(struct_size(set, events, nr_events) + nr_events * sizeof(*set->totals) +
		      2 * cpumask_size(), GFP_KERNEL_ACCOUNT);
	if (!set)
		return NULL;
	set->nr_events = nr_events;
	set->totals = (u64 *)&set->events[nr_events];
	set->cpus = (void *)&set->totals[nr_events];
	set->extra_cpus = (void *)set->cpus + cpumask_size();
	set->id = atomic64_inc_return(&last_id);
	set->followed.set = set;
	set->owner.set = set;
	set->siblings.set = set;

	set->opener = get_task_struct(current);
	set->pid = get_pid(task_tgid(current));
	get_task_comm(set->comm, current);
	set->mm = current->mm;
	mmgrab(set->mm);

	set->page = (void *)get_zeroed_page(GFP_MAPPABLE);
	set->contexts = __alloc_percpu_gfp(struct_size(context, events, nr_events),
					   __alignof__(*context), GFP_KERNEL_ACCOUNT);
	if (!set->page || !set->contexts) {
		pmcd_set_free(set);
		return NULL;
	}

	set->client.ops = &pmcd_set_client_ops;
	set->client.cpus = set->cpus;
	set->client.extra_cpus = set->extra_cpus;
	set->page->nr_events = nr_events;
	set->page->marks.set = set->id;
	for_each_possible_cpu(cpu) {
		context = per_cpu_ptr(set->contexts, cpu);
		context->set = set;
		context->cpu = cpu;
		seqcount_init(&context->seq);
	}
	return set;
}

static void free_memory(struct rcu_head *rcu)
{
	struct pmcd_set *set = container_of(rcu, struct pmcd_set, rcu);

	free_percpu(set->contexts);
	free_page((unsigned long)set->page);
	kfree(set);
}

void pmcd_set_free(struct pmcd_set *set)
{
	bool reader_may_run = set->target && set->reader && current != set->opener;

	if (set->mapped_file)
		fput(set->mapped_file);
	mmdrop(set->mm);
	put_pid(set->pid);
	/* A switch may still use the opener, but the reader's target has its own reference. */
	put_task_struct(set->opener);
	if (set->attached_to)
		put_task_struct(set->attached_to);
	if (set->target)
		pmcd_target_put(set->target);

	if (reader_may_run)
		call_rcu(&set->rcu, free_memory);
	else
		free_memory(&set->rcu);
}
