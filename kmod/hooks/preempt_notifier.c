// SPDX-License-Identifier: GPL-2.0
/*
 * A hook for kernels that have KVM. Only a thread itself can remove its notifiers, so a watch
 * that another thread ends stays until the next switch, and keeps the module loaded meanwhile.
 */
#include <linux/irq_work.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "hooks/threads.h"
#include "hooks/watch.h"
#include "internals/sched.h"
#include "task/hook.h"

/**
 * struct notifier_watch - a watch with two notifiers, so that KVM's can lie between them
 * @watch: the rest
 * @arrival: comes before KVM borrows the register for user access
 * @departure: comes after KVM has given it back
 * @mm: the thread's memory, for comparison only
 * @owners: the thread while it has the notifiers, and the sets while they need them
 * @unowned: in the list of those to be freed
 */
struct notifier_watch {
	struct pmcd_watch watch;
	struct preempt_notifier arrival;
	struct preempt_notifier departure;
	const struct mm_struct *mm;
	atomic_t owners;
	struct llist_node unowned;
};

static LLIST_HEAD(unowned);

static void free_watch(struct notifier_watch *ours)
{
	kfree(ours);
	module_put(THIS_MODULE);
}

static void free_unowned(struct work_struct *work)
{
	struct notifier_watch *ours, *following;

	llist_for_each_entry_safe(ours, following, llist_del_all(&unowned), unowned)
		free_watch(ours);
}

static DECLARE_WORK(free_work, free_unowned);

static void free_soon(struct irq_work *work)
{
	schedule_work(&free_work);
}

static DEFINE_IRQ_WORK(free_irq_work, free_soon);

static void on_arrival(struct preempt_notifier *notifier, int cpu)
{
	pmcd_thread_arrives();
}

static void on_departure(struct preempt_notifier *notifier, struct task_struct *next)
{
	struct notifier_watch *ours = container_of(notifier, struct notifier_watch, departure);

	pmcd_thread_leaves();
	preempt_notifier_unregister(&ours->arrival);
	if (atomic_read(&ours->owners) > 1 && current->mm == ours->mm) {
		/* Registering it again puts it first in the list, ahead of KVM's notifier. */
		preempt_notifier_register(&ours->arrival);
		return;
	}
	pmcd_notifier_remove_self(notifier);
	if (atomic_dec_and_test(&ours->owners)) {
		/* The scheduler has yet to go on from this notifier to the next. */
		llist_add(&ours->unowned, &unowned);
		irq_work_queue(&free_irq_work);
	}
}

static struct preempt_ops arrival_ops = { on_arrival, pmcd_ignore_sched_out };
static struct preempt_ops departure_ops = { pmcd_ignore_sched_in, on_departure };
static bool enabled;

static int start(void)
{
	if (!enabled)
		preempt_notifier_inc();
	enabled = true;
	return 0;
}

static void disable(void)
{
	irq_work_sync(&free_irq_work);
	flush_work(&free_work);
	if (enabled)
		preempt_notifier_dec();
	/* Wait for any switch that has just given up its watch, and is still in our code. */
	synchronize_rcu();
}

static struct pmcd_watch *watch_caller(void)
{
	struct pmcd_watch *shared = pmcd_watch_share();
	struct notifier_watch *ours;

	if (shared)
		return shared;
	ours = kmalloc(sizeof(*ours), GFP_KERNEL_ACCOUNT);
	if (!ours)
		return ERR_PTR(-ENOMEM);

	__module_get(THIS_MODULE);
	ours->mm = current->mm;
	atomic_set(&ours->owners, 2);
	preempt_notifier_init(&ours->arrival, &arrival_ops);
	preempt_notifier_init(&ours->departure, &departure_ops);
	preempt_disable();
	preempt_notifier_register(&ours->departure);
	preempt_notifier_register(&ours->arrival);
	preempt_enable();
	return pmcd_watch_add(&ours->watch);
}

static void unwatch(struct pmcd_watch *watch)
{
	struct notifier_watch *ours = container_of(watch, struct notifier_watch, watch);
	bool is_callers = watch->task == current;

	if (!pmcd_watch_put(watch))
		return;

	preempt_disable();
	if (is_callers && atomic_read(&ours->owners) > 1) {
		preempt_notifier_unregister(&ours->arrival);
		preempt_notifier_unregister(&ours->departure);
		atomic_dec(&ours->owners);
	}
	preempt_enable();
	if (!atomic_dec_and_test(&ours->owners))
		return;
	/* The thread may have given up the watch a moment ago, and still be in that switch. */
	if (!is_callers)
		kick_all_cpus_sync();
	free_watch(ours);
}

const struct pmcd_hook_ops pmcd_hook = {
	.kind		= PMCD_HOOK_PREEMPT_NOTIFIER,
	.start		= start,
	.exit		= disable,
	.watch		= watch_caller,
	.unwatch	= unwatch,
	.catch_up	= pmcd_threads_catch_up,
};
