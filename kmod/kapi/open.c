// SPDX-License-Identifier: GPL-2.0
/* Opens and closes sets for kernel code. */
#include <linux/export.h>
#include <linux/slab.h>

#include "base/counter.h"
#include "base/refusal.h"
#include "core/clients.h"
#include "core/counters.h"
#include "core/cpu.h"
#include "core/lock.h"
#include "core/validate.h"
#include "kapi/event_names.h"
#include "kapi/kernel_set.h"
#include "kapi/snapshot.h"

static void on_counters_changed(struct pmcd_subscriber *subscriber, bool disturbed)
{
	pmcd_update_view(container_of(subscriber, struct pmcd_kernel_context, subscriber));
}

static void attach_on_cpu(void *data)
{
	struct pmcd_cpu *cpu = this_cpu_ptr(&pmcd_cpus);
	struct pmcd_kernel_context *context = data;

	context->attached = true;
	context->attachments++;
	context->subscriber.notify = on_counters_changed;
	list_add_tail(&context->subscriber.node, &cpu->subscribers);
	if (!pmcd_update_view(context)->readable)
		context->set->properties |= PMCD_READS_BY_SYSCALL;
	cpu->nr_watchers++;
	pmcd_cpu_apply();
}

static void detach_on_cpu(void *data)
{
	struct pmcd_kernel_context *context = data;

	context->attached = false;
	list_del(&context->subscriber.node);
	pmcd_update_view(context);
	__this_cpu_dec(pmcd_cpus.nr_watchers);
}

static struct pmcd_kernel_context *context_of(struct pmcd_client *client, int cpu)
{
	return per_cpu_ptr(container_of(client, struct pmcd, client)->contexts, cpu);
}

static int kernel_attach(struct pmcd_client *client, int cpu, struct pmcd_refusal *why)
{
	struct pmcd_kernel_context *context = context_of(client, cpu);
	struct pmcd *set = context->set;
	unsigned int i;
	int err = pmcd_cpu_refuse_if_taken(cpu, why) ?:
		  pmcd_counters_get(cpu, set->events, set->head.nr_events, context->counters, why);

	if (err)
		return err;

	for (i = 0; i < set->head.nr_events; i++)
		set->properties |= pmcd_counter_properties(context->counters[i], &set->events[i]);
	smp_call_function_single(cpu, attach_on_cpu, context, true);
	return 0;
}

static void kernel_detach(struct pmcd_client *client, int cpu)
{
	struct pmcd_kernel_context *context = context_of(client, cpu);
	unsigned int count = context->set->head.nr_events;

	if (!context->attached)
		return;
	smp_call_function_single(cpu, detach_on_cpu, context, true);
	while (count--)
		pmcd_counter_put(context->counters[count]);
}

static bool kernel_describe(struct pmcd_client *client, int cpu, struct pmcd_holder *holder)
{
	struct pmcd_kernel_context *context = context_of(client, cpu);
	unsigned int i;

	holder->kind = PMCD_HOLDER_KERNEL;
	strscpy(holder->comm, context->set->owner, sizeof(holder->comm));
	for (i = 0; context->attached && i < context->set->head.nr_events; i++)
		holder->slots |= READ_ONCE(context->counters[i]->used_mask);
	return context->attached;
}

static const struct pmcd_client_ops kernel_ops = {
	.attach		= kernel_attach,
	.detach		= kernel_detach,
	.describe	= kernel_describe,
};

static void free_set(struct pmcd *set)
{
	free_percpu(set->head.views);
	free_percpu(set->contexts);
	kfree(set);
}

static struct pmcd *alloc_set(const char *owner)
{
	struct pmcd *set = kzalloc(sizeof(*set), GFP_KERNEL);
	int cpu;

	if (!set)
		return NULL;
	set->head.views = alloc_percpu(struct pmcd__view);
	set->contexts = alloc_percpu(struct pmcd_kernel_context);
	if (!set->head.views || !set->contexts) {
		free_set(set);
		return NULL;
	}

	set->owner = owner;
	set->client.ops = &kernel_ops;
	set->client.cpus = &set->cpus;
	for_each_possible_cpu(cpu)
		per_cpu_ptr(set->contexts, cpu)->set = set;
	return set;
}

int pmcd__open(struct pmcd **result, const char *events, const struct cpumask *cpus,
	       struct pmcd_refusal *why, const char *owner)
{
	struct pmcd *set = alloc_set(owner);
	struct pmcd_refusal unwanted;
	int err;

	why = why ?: &unwanted;
	*why = PMCD_NO_REFUSAL;
	*result = NULL;
	if (!set)
		return -ENOMEM;

	pmcd_lock();
	err = pmcd_parse_kernel_events(set, events, why) ?:
	      pmcd_choose_cpus(&set->cpus, cpus, why) ?:
	      pmcd_prepare_cpus(why) ?:
	      pmcd_validate_events(set->events, set->head.nr_events, &set->cpus, why) ?:
	      pmcd_client_add(&set->client, why);
	pmcd_unlock();

	if (err)
		free_set(set);
	else
		*result = set;
	return err;
}
EXPORT_SYMBOL_GPL(pmcd__open);

void pmcd_close(struct pmcd *set)
{
	if (!set)
		return;
	pmcd_lock();
	pmcd_client_remove(&set->client);
	pmcd_unlock();
	free_set(set);
}
EXPORT_SYMBOL_GPL(pmcd_close);
