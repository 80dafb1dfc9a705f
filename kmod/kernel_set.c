// SPDX-License-Identifier: GPL-2.0
/* Sets for kernel code. Each CPU has a view of its own, which is what a page is to user space. */
#include <linux/module.h>
#include <linux/pmcdirect.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "common/event_list.h"
#include "common/event_name.h"
#include "core.h"

/**
 * struct part - a set on one CPU
 * @set: that set
 * @attached: whether it has @counters, and is in the CPU's list
 * @attachments: how often it has been; the counters' totals start afresh each time
 * @counters: one for each event
 * @node: in the CPU's list
 */
struct part {
	struct pmcd *set;
	bool attached;
	unsigned int attachments;
	struct pmcd_counter *counters[PMCD_MAX_KERNEL_EVENTS];
	struct list_head node;
};

struct pmcd {
	struct pmcd__head head;
	struct part __percpu *parts;
	struct pmcd_event events[PMCD_MAX_KERNEL_EVENTS];
	unsigned int properties;
	const char *owner;
	struct pmcd_user user;
	struct cpumask cpus;
};

DEFINE_PER_CPU(unsigned int, pmcd__unsettled);
EXPORT_PER_CPU_SYMBOL_GPL(pmcd__unsettled);
DEFINE_PER_CPU(unsigned int, pmcd__callbacks);
EXPORT_PER_CPU_SYMBOL_GPL(pmcd__callbacks);

/* Returns the new terms. Interrupts are off, so only an NMI can read meanwhile. */
static const struct pmcd__terms *publish(const struct part *part)
{
	struct pmcd__view *view = this_cpu_ptr(part->set->head.views);
	struct pmcd__terms *terms = &view->terms[~view->seq & 1];
	bool readable = part->attached;
	unsigned int i;

	terms->deadline = 0;
	terms->gaps = part->attachments << 16;
	for (i = 0; part->attached && i < part->set->head.nr_events; i++) {
		struct pmcd_counter *counter = part->counters[i];

		pmcd_counter_fold(counter);
		if (counter->wrap_ns)
			terms->deadline = min_not_zero(terms->deadline,
						       counter->folded_at + counter->wrap_ns);
		terms->gaps += counter->gaps;
		terms->of[i].base = counter->total;
		terms->of[i].prev = counter->prev;
		terms->of[i].mask = counter->mask;
		/* An interrupted read may yet load the slot, so leave a safe one. */
		if (pmcd_counter_is_readable(counter))
			terms->of[i].place = pmcd__place(counter->slot);
		else
			readable = false;
	}
	terms->readable = readable;
	barrier();
	WRITE_ONCE(view->seq, view->seq + 1);
	return terms;
}

void pmcd_kernel_sets_publish(void)
{
	struct part *part;

	list_for_each_entry(part, &this_cpu_ptr(&pmcd_cpus)->kernel_parts, node)
		publish(part);
}

/* The NMI's earlier handlers may have reloaded a counter. */
bool pmcd__settled_in_nmi(void)
{
	return !pmcd_backend.moved || !pmcd_backend.moved();
}
EXPORT_SYMBOL_GPL(pmcd__settled_in_nmi);

static bool has_lost_counter(const struct part *part)
{
	unsigned int i;

	for (i = 0; i < part->set->head.nr_events; i++) {
		if (part->counters[i]->lost)
			return true;
	}
	return false;
}

/* An NMI may have interrupted a fold, and cannot make one of its own. */
void pmcd__snapshot_slowly(const struct pmcd *set, struct pmcd_snapshot *snapshot)
{
	const struct part *part = this_cpu_ptr(set->parts);
	const struct pmcd__terms *terms = this_cpu_ptr(set->head.views)->terms;
	unsigned long flags;
	unsigned int i;
	bool valid;

	local_irq_save(flags);
	valid = !in_nmi() && part->attached && !pmcd_cpu_is_moving();
	if (valid)
		terms = publish(part);
	pmcd__note(set, terms, snapshot);
	if (valid && has_lost_counter(part))
		pmcd_cpu_republish();
	local_irq_restore(flags);

	snapshot->valid = valid;
	for (i = 0; i < set->head.nr_events; i++)
		snapshot->terms[i].value = snapshot->terms[i].prev;
}
EXPORT_SYMBOL_GPL(pmcd__snapshot_slowly);

static u64 count_at(const struct pmcd_snapshot *snapshot, unsigned int i)
{
	return snapshot->terms[i].base +
	       ((snapshot->terms[i].value - snapshot->terms[i].prev) & snapshot->terms[i].mask);
}

/* Two reads are some instructions apart, unless the counter stood still. */
static u64 least_count(const struct pmcd_event *event)
{
	return event->flags & PMCD_EVENT_KERNEL && event->type == PMCD_TYPE_HARDWARE &&
	       (event->config == PERF_COUNT_HW_CPU_CYCLES ||
		event->config == PERF_COUNT_HW_INSTRUCTIONS);
}

static bool is_sound(const struct pmcd *set, const struct pmcd_snapshot *before,
		     const struct pmcd_snapshot *after)
{
	bool stood_still = before->callback == after->callback && before->callback & 1;
	unsigned int i;

	if (before->set != set || after->set != set || !before->valid || !after->valid ||
	    before->gaps != after->gaps)
		return false;
	for (i = 0; i < set->head.nr_events; i++) {
		/* That is an event of another kind of core. */
		if (!before->terms[i].mask)
			continue;
		if (count_at(after, i) < count_at(before, i) + least_count(&set->events[i]))
			return false;
		stood_still &= count_at(after, i) == count_at(before, i);
	}
	return !stood_still;
}

unsigned int pmcd_delta(const struct pmcd *set, const struct pmcd_snapshot *before,
			const struct pmcd_snapshot *after, u64 *counts)
{
	bool same_task = before->task == after->task;
	unsigned int flags = is_sound(set, before, after) ? 0 : PMCD_INVALID, i;

	if (!same_task || before->switches != after->switches)
		flags |= PMCD_SWITCHED;
	if (before->cpu != after->cpu || (same_task && before->migrations != after->migrations))
		flags |= PMCD_MIGRATED | PMCD_INVALID;

	for (i = 0; i < set->head.nr_events; i++)
		counts[i] = flags & PMCD_INVALID ? 0 : count_at(after, i) - count_at(before, i);
	return flags;
}
EXPORT_SYMBOL_GPL(pmcd_delta);

unsigned int pmcd_properties(const struct pmcd *set)
{
	return READ_ONCE(set->properties);
}
EXPORT_SYMBOL_GPL(pmcd_properties);

static void attach_on_cpu(void *data)
{
	struct pmcd_cpu *cpu = this_cpu_ptr(&pmcd_cpus);
	struct part *part = data;

	part->attached = true;
	part->attachments++;
	list_add(&part->node, &cpu->kernel_parts);
	if (!publish(part)->readable)
		part->set->properties |= PMCD_READS_BY_SYSCALL;
	cpu->nr_watchers++;
	pmcd_cpu_update();
}

static void detach_on_cpu(void *data)
{
	struct part *part = data;

	part->attached = false;
	list_del(&part->node);
	publish(part);
	__this_cpu_dec(pmcd_cpus.nr_watchers);
}

static struct part *part_of(struct pmcd_user *user, int cpu)
{
	return per_cpu_ptr(container_of(user, struct pmcd, user)->parts, cpu);
}

static int kernel_attach(struct pmcd_user *user, int cpu, struct pmcd_refusal *why)
{
	struct part *part = part_of(user, cpu);
	struct pmcd *set = part->set;
	unsigned int i;
	int err = pmcd_cpu_refuse_if_taken(cpu, why) ?:
		  pmcd_counters_get(cpu, set->events, set->head.nr_events, part->counters, why);

	if (err)
		return err;

	for (i = 0; i < set->head.nr_events; i++)
		set->properties |= pmcd_counter_properties(part->counters[i], &set->events[i]);
	smp_call_function_single(cpu, attach_on_cpu, part, true);
	return 0;
}

static void kernel_detach(struct pmcd_user *user, int cpu)
{
	struct part *part = part_of(user, cpu);
	unsigned int count = part->set->head.nr_events;

	if (!part->attached)
		return;
	smp_call_function_single(cpu, detach_on_cpu, part, true);
	while (count--)
		pmcd_counter_put(part->counters[count]);
}

static bool kernel_holds(struct pmcd_user *user, int cpu, struct pmcd_holder *holder)
{
	struct part *part = part_of(user, cpu);
	unsigned int i;

	holder->kind = PMCD_HOLDER_KERNEL;
	strscpy(holder->comm, part->set->owner, sizeof(holder->comm));
	for (i = 0; part->attached && i < part->set->head.nr_events; i++)
		holder->slots |= READ_ONCE(part->counters[i]->resource);
	return part->attached;
}

static const struct pmcd_user_ops kernel_ops = {
	.attach	= kernel_attach,
	.detach	= kernel_detach,
	.holds	= kernel_holds,
};

static int parse_event(const char *text, struct pmcd_event *event, struct pmcd_refusal *why)
{
	struct pmcd_name name;
	int err;

	switch (pmcd_name_parse(text, PMCD_EVENT_KERNEL, &name)) {
	case PMCD_NAME_GOOD:
		err = pmcd_pmu_select(&name, why);
		*event = name.event;
		return err;
	case PMCD_NAME_NOT_INTEL:
		return pmcd_refuse(why, PMCD_REASON_EVENT_MISSING);
	default:
		return pmcd_refuse(why, PMCD_REASON_NAME_UNKNOWN);
	}
}

static int parse_list(struct pmcd *set, struct pmcd_name_list list, char *name, size_t size,
		      struct pmcd_refusal *why)
{
	unsigned int count;
	int err;

	for (count = 0; pmcd_name_list_next(&list, name, size) != PMCD_LIST_END; count++) {
		why->event = count;
		if (count == PMCD_MAX_KERNEL_EVENTS)
			return pmcd_refuse(why, PMCD_REASON_TOO_MANY_EVENTS);
		err = parse_event(name, &set->events[count], why);
		if (err)
			return err;
	}
	why->event = -1;
	set->head.nr_events = count;
	return 0;
}

static int parse_events(struct pmcd *set, const char *events, struct pmcd_refusal *why)
{
	struct pmcd_name_list list = { events ?: "" };
	/* No name is longer than the list. */
	size_t size = strlen(list.rest) + 1;
	char *name = kmalloc(size, GFP_KERNEL);
	int err = name ? parse_list(set, list, name, size, why) : -ENOMEM;

	kfree(name);
	return err;
}

static void free_set(struct pmcd *set)
{
	free_percpu(set->head.views);
	free_percpu(set->parts);
	kfree(set);
}

static struct pmcd *alloc_set(const char *owner)
{
	struct pmcd *set = kzalloc(sizeof(*set), GFP_KERNEL);
	int cpu;

	if (!set)
		return NULL;
	set->head.views = alloc_percpu(struct pmcd__view);
	set->parts = alloc_percpu(struct part);
	if (!set->head.views || !set->parts) {
		free_set(set);
		return NULL;
	}

	set->owner = owner;
	set->user.ops = &kernel_ops;
	set->user.cpus = &set->cpus;
	for_each_possible_cpu(cpu)
		per_cpu_ptr(set->parts, cpu)->set = set;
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
	err = parse_events(set, events, why) ?: pmcd_choose_cpus(&set->cpus, cpus, why) ?:
	      pmcd_engage(why) ?: pmcd_vet(set->events, set->head.nr_events, &set->cpus, why) ?:
	      pmcd_user_add(&set->user, why);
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
	pmcd_user_remove(&set->user);
	pmcd_unlock();
	free_set(set);
}
EXPORT_SYMBOL_GPL(pmcd_close);
