// SPDX-License-Identifier: GPL-2.0
/* What follows from the targets on a CPU: the running task's access, and the timer. */
#include <linux/completion.h>
#include <linux/pmcdirect.h>
#include <linux/workqueue.h>

#include "core.h"

DEFINE_PER_CPU(struct pmcd_cpu, pmcd_cpus);

/* PMCD_SEQ_REBASE needs less than half a wrap for each period, with room to be late. */
static ktime_t fold_period(const struct pmcd_cpu *cpu)
{
	return ns_to_ktime(cpu->wrap_ns / 4);
}

static void publish_running(struct pmcd_cpu *cpu, bool disturbed)
{
	pmcd_tallies_update();
	if (cpu->reader)
		pmcd_reader_publish(cpu->reader, disturbed);
	pmcd_kernel_sets_publish();
}

void pmcd_cpu_republish(void)
{
	publish_running(this_cpu_ptr(&pmcd_cpus), true);
}

/* In pmcd__unsettled: one bit for terms that are out of date, above a count of the moves. */
#define STALE	BIT(7)

/* Only x86 does this from an NMI, and there each of these is one instruction. */
void pmcd_cpu_mark_stale(bool stale)
{
	if (stale)
		raw_cpu_or(pmcd__unsettled, STALE);
	else
		raw_cpu_add(pmcd__unsettled, -(raw_cpu_read(pmcd__unsettled) & STALE));
}

void pmcd_cpu_begin_moves(void)
{
	raw_cpu_inc(pmcd__unsettled);
	barrier();
}

void pmcd_cpu_end_moves(void)
{
	barrier();
	raw_cpu_dec(pmcd__unsettled);
}

bool pmcd_cpu_is_moving(void)
{
	return __this_cpu_read(pmcd__unsettled) & ~STALE;
}

struct errand {
	struct work_struct work;
	struct completion done;
	void (*function)(void *data);
	void *data;
};

static void run_errand(struct work_struct *work)
{
	struct errand *errand = container_of(work, struct errand, work);

	errand->function(errand->data);
	complete(&errand->done);
}

/* smp_call_on_cpu() would wait for ever on a CPU that a real-time task never leaves. */
bool pmcd_cpu_run(int cpu, void (*function)(void *data), void *data, unsigned long patience)
{
	struct errand errand = { .function = function, .data = data };
	bool cancelled;

	init_completion(&errand.done);
	INIT_WORK_ONSTACK(&errand.work, run_errand);
	queue_work_on(cpu, system_highpri_wq, &errand.work);
	wait_for_completion_timeout(&errand.done, patience);
	cancelled = cancel_work_sync(&errand.work);
	destroy_work_on_stack(&errand.work);
	return !cancelled;
}

int pmcd_cpu_refuse_if_taken(int cpu, struct pmcd_refusal *why)
{
	return per_cpu(pmcd_cpus, cpu).exclusive ? pmcd_refuse(why, PMCD_REASON_PMU_TAKEN) : 0;
}

static bool needs_timer(const struct pmcd_cpu *cpu)
{
	return cpu->wrap_ns && (cpu->nr_watchers || !hlist_empty(&cpu->running));
}

/*
 * A timer and not the overflow interrupt, because perf's handler clears the
 * overflow flags and some boards have no such interrupt.
 */
static enum hrtimer_restart fold_counters(struct hrtimer *timer)
{
	struct pmcd_cpu *cpu = container_of(timer, struct pmcd_cpu, timer);
	struct pmcd_counter *counter;

	if (!needs_timer(cpu))
		return HRTIMER_NORESTART;

	list_for_each_entry(counter, &cpu->counters, node)
		pmcd_counter_fold(counter);
	publish_running(cpu, false);
	hrtimer_forward_now(timer, fold_period(cpu));
	return HRTIMER_RESTART;
}

/* To be called after targets have entered or left this CPU, or users been attached. */
void pmcd_cpu_update(void)
{
	struct pmcd_cpu *cpu = this_cpu_ptr(&pmcd_cpus);
	unsigned int access = cpu->open_access;
	struct pmcd_target_cpu *part;

	lockdep_assert_irqs_disabled();

	/*
	 * A reader keeps its access on CPUs where it has no counters: it may
	 * have arrived in the middle of a read.
	 */
	hlist_for_each_entry(part, &cpu->running, node)
		access |= part->barred ? 0 : READ_ONCE(part->target->access);
	cpu->access = access;
	if (pmcd_backend.set_access)
		pmcd_backend.set_access(access);

	/* It stops by itself, which is cheaper than cancelling at every switch. */
	if (needs_timer(cpu) && !hrtimer_is_queued(&cpu->timer))
		hrtimer_start(&cpu->timer, fold_period(cpu), HRTIMER_MODE_REL_PINNED_HARD);
}

unsigned int pmcd_cpu_access(void)
{
	return __this_cpu_read(pmcd_cpus.access);
}

/* What KVM puts back after a guest need not be what it found. */
static void update_after_switch(void)
{
	pmcd_cpu_update();
	if (pmcd_backend.renew_access)
		pmcd_backend.renew_access();
}

#ifdef CONFIG_PREEMPT_NOTIFIERS
static void after_other_notifiers(struct preempt_notifier *notifier, struct task_struct *next)
{
	/* The scheduler is walking the list, so our own pointers must stay. */
	__hlist_del(&notifier->link);
	update_after_switch();
}

static struct preempt_ops last_ops = { .sched_out = after_other_notifiers };
static DEFINE_PER_CPU(struct preempt_notifier, last_notifier);

/*
 * While a thread runs a guest, KVM may have the user-access register. It gives
 * it back in a preempt notifier, after the tracepoint, and would undo our work.
 * So for this one switch we join the end of that thread's notifiers.
 */
static bool defer_update(void)
{
	struct preempt_notifier *ours = this_cpu_ptr(&last_notifier);
	struct hlist_node *last = current->preempt_notifiers.first;

	if (!last)
		return false;
	while (last->next)
		last = last->next;
	preempt_notifier_init(ours, &last_ops);
	hlist_add_behind(&ours->link, last);
	return true;
}
#else
static bool defer_update(void)
{
	return false;
}
#endif

/* @followed says whether a set follows either of the two tasks. */
void pmcd_cpu_update_at_switch(bool followed)
{
	bool renew = pmcd_backend.renew_access && __this_cpu_read(pmcd_cpus.open_access);

	if ((followed || renew) && !defer_update())
		update_after_switch();
}

void __init pmcd_cpu_init(void)
{
	int i;

	for_each_possible_cpu(i) {
		struct pmcd_cpu *cpu = per_cpu_ptr(&pmcd_cpus, i);

		INIT_LIST_HEAD(&cpu->everything.tallies);
		INIT_LIST_HEAD(&cpu->kernel_parts);
		INIT_LIST_HEAD(&cpu->counters);
		hrtimer_setup(&cpu->timer, fold_counters, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED_HARD);
	}
}
