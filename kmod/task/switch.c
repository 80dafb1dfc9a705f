// SPDX-License-Identifier: GPL-2.0
/*
 * What a context switch does: it accumulates for the targets that leave the CPU, and starts
 * those that arrive. All of this runs on the CPU concerned, with interrupts off.
 */

#include "core/cpu.h"
#include "task/binding.h"
#include "task/hook.h"
#include "task/live_pages.h"
#include "task/running.h"
#include "task/switch.h"
#include "task/target.h"

/* Brings the running targets and live pages up to date. Returns whether events were missed. */
static __always_inline bool accumulate(struct pmcd_running *running)
{
	bool gaps = pmcd_running_accumulate(running);

	if (running->reader)
		pmcd_live_pages_accumulate(running->reader, gaps);
	return gaps;
}

static void catch_up(void)
{
	if (pmcd_hook.catch_up)
		pmcd_hook.catch_up();
}

/* Accumulates between two switches. If events were missed, the pages have to show that at once. */
void pmcd_accumulate_and_notify(void)
{
	catch_up();
	if (accumulate(this_cpu_ptr(&pmcd_running)))
		pmcd_cpu_notify();
}

static void on_counters_changed(struct pmcd_subscriber *subscriber, bool disturbed)
{
	struct pmcd_running *running = container_of(subscriber, struct pmcd_running, subscriber);

	catch_up();
	accumulate(running);
	if (running->reader)
		pmcd_live_pages_update(running->reader, disturbed);
}

static __always_inline void enter(struct pmcd_running *running,
				  const struct pmcd_task_binding *binding)
{
	struct pmcd_target *target = binding->target;
	struct pmcd_target_cpu *target_cpu = this_cpu_ptr(target->cpus);

	if (binding->state > PMCD_BINDING_DENIED || target_cpu->running)
		return;
	target_cpu->denied = binding->state == PMCD_BINDING_DENIED;
	WRITE_ONCE(target_cpu->running, true);
	hlist_add_head(&target_cpu->node, &running->targets);
	if (target->kind == PMCD_TARGET_THREAD)
		WRITE_ONCE(running->reader, &target->reader);
}

/*
 * The caller has to revoke the reader's pages first. A coroutine may go on in another thread,
 * and still hold this thread's token.
 */
static void forget_reader(struct pmcd_running *running)
{
	/* Pairs with revoke_exiting_readers(). */
	smp_store_release(&running->reader, NULL);
}

static __always_inline void leave(struct pmcd_target_cpu *target_cpu)
{
	__hlist_del(&target_cpu->node);
	/* From here on, another CPU may take the sums for final, or free the target. */
	smp_store_release(&target_cpu->running, false);
}

/*
 * Tells the core which access the running task is to have, and whether it is counted. A reader
 * keeps its access on CPUs where its set has no counters, because it may have arrived there in
 * the middle of a read.
 */
static __always_inline void note_task(struct pmcd_running *running)
{
	struct pmcd_cpu *cpu = this_cpu_ptr(&pmcd_cpus);
	struct pmcd_target_cpu *target_cpu;
	unsigned int access = 0;

	hlist_for_each_entry(target_cpu, &running->targets, node)
		access |= target_cpu->denied ? 0 : READ_ONCE(target_cpu->target->access);
	cpu->task_access = access;
	cpu->task_is_counted = !hlist_empty(&running->targets);
}

/* Returns whether any target was running, or is now. */
static __always_inline bool change_targets(struct task_struct *next)
{
	struct pmcd_running *running = this_cpu_ptr(&pmcd_running);
	bool was_counted = !hlist_empty(&running->targets);
	struct pmcd_target_cpu *target_cpu;
	struct hlist_node *following;
	struct pmcd_task_binding *binding;

	if (was_counted) {
		bool gaps = pmcd_running_accumulate(running);

		if (running->reader)
			pmcd_live_pages_leave(running->reader, gaps);
		forget_reader(running);
	}
	hlist_for_each_entry_safe(target_cpu, following, &running->targets, node)
		leave(target_cpu);

	for_each_binding(binding, next)
		enter(running, binding);
	for_each_binding(binding, next->signal)
		enter(running, binding);
	pmcd_running_choose_counters(running);
	note_task(running);
	if (running->reader)
		pmcd_live_pages_update(running->reader, true);
	return was_counted || !hlist_empty(&running->targets);
}

void pmcd_switch_to(struct task_struct *next)
{
	pmcd_cpu_apply_at_switch(change_targets(next));
}

/* By IPI: makes this CPU's idea of whether a target is running agree with its bindings. */
void pmcd_refresh_target(void *data)
{
	struct pmcd_running *running = this_cpu_ptr(&pmcd_running);
	struct pmcd_target *target = data;
	struct pmcd_target_cpu *target_cpu = this_cpu_ptr(target->cpus);
	const void *key = pmcd_target_key(target->kind, current);
	struct pmcd_task_binding *binding, *found = NULL;

	pmcd_accumulate_and_notify();
	for_each_binding(binding, key) {
		if (binding->target == target)
			found = binding;
	}

	if (found) {
		enter(running, found);
	} else if (target_cpu->running) {
		if (running->reader == &target->reader) {
			pmcd_live_pages_revoke(running->reader);
			forget_reader(running);
		}
		leave(target_cpu);
	}
	pmcd_running_choose_counters(running);
	note_task(running);
	pmcd_cpu_apply();
}

/* For when the running task's own bindings have changed. Interrupts may be on. */
void pmcd_refresh_current(void)
{
	unsigned long flags;

	local_irq_save(flags);
	if (change_targets(current))
		pmcd_cpu_apply();
	local_irq_restore(flags);
}

/* The running task opens the device, or closes it as it does in an exec and at its exit. */
void pmcd_switch_catch_up(void)
{
	unsigned long flags;

	local_irq_save(flags);
	catch_up();
	local_irq_restore(flags);
}

void __init pmcd_switch_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct pmcd_running *running = per_cpu_ptr(&pmcd_running, cpu);

		INIT_LIST_HEAD(&running->everything.counts);
		running->subscriber.notify = on_counters_changed;
		list_add(&running->subscriber.node, &per_cpu(pmcd_cpus, cpu).subscribers);
	}
}
