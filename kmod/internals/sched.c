// SPDX-License-Identifier: GPL-2.0
/* Joins the end of a thread's preempt notifiers, for one switch. */
#include <linux/percpu.h>
#include <linux/preempt.h>

#include "internals/sched.h"

struct last_notifier {
	struct preempt_notifier notifier;
	void (*function)(void);
};

static DEFINE_PER_CPU(struct last_notifier, last_notifier);

static void on_sched_out(struct preempt_notifier *notifier, struct task_struct *next)
{
	/* The scheduler is walking the list, so our own pointers must stay. */
	__hlist_del(&notifier->link);
	container_of(notifier, struct last_notifier, notifier)->function();
}

static struct preempt_ops last_ops = { .sched_out = on_sched_out };

/*
 * For the switch tracepoint, when the thread that leaves runs a guest. KVM's notifier comes
 * after the tracepoint. @function is called after that, and still before the switch.
 */
void pmcd_call_after_kvm(void (*function)(void))
{
	struct last_notifier *ours = this_cpu_ptr(&last_notifier);
	struct hlist_node *last = current->preempt_notifiers.first;

	while (last->next)
		last = last->next;
	ours->function = function;
	preempt_notifier_init(&ours->notifier, &last_ops);
	hlist_add_behind(&ours->notifier.link, last);
}
