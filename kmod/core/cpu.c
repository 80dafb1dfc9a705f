// SPDX-License-Identifier: GPL-2.0
/*
 * One CPU's state: who is told when its counters change, the running task's access, and the
 * timer that updates counters before they can wrap twice.
 */

#include "base/assumptions.h"
#include "base/backend.h"
#include "base/counter.h"
#include "base/refusal.h"
#include "compat/compat.h"
#include "core/cpu.h"
#include "internals/sched.h"

DEFINE_PER_CPU(struct pmcd_cpu, pmcd_cpus);

/* A rebase may move a term by less than half a wrap. A quarter leaves room to be late. */
static ktime_t timer_period(const struct pmcd_cpu *cpu)
{
	return ns_to_ktime(cpu->wrap_ns / 4);
}

static void notify_subscribers(struct pmcd_cpu *cpu, bool disturbed)
{
	struct pmcd_subscriber *subscriber;

	list_for_each_entry(subscriber, &cpu->subscribers, node)
		subscriber->notify(subscriber, disturbed);
}

/* Counters of this CPU were moved, reloaded or lost. Interrupts must be off. */
void pmcd_cpu_notify(void)
{
	notify_subscribers(this_cpu_ptr(&pmcd_cpus), true);
}

int pmcd_cpu_refuse_if_taken(int cpu, struct pmcd_refusal *why)
{
	return per_cpu(pmcd_cpus, cpu).exclusive ? pmcd_refuse(why, PMCD_REASON_PMU_TAKEN) : 0;
}

static bool needs_timer(const struct pmcd_cpu *cpu)
{
	return cpu->wrap_ns && (cpu->nr_watchers || cpu->task_is_counted);
}

/*
 * A timer and not the overflow interrupt, because perf's handler clears the
 * overflow flags and some boards have no such interrupt.
 */
static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	struct pmcd_cpu *cpu = container_of(timer, struct pmcd_cpu, timer);
	struct pmcd_counter *counter;

	if (!needs_timer(cpu))
		return HRTIMER_NORESTART;

	list_for_each_entry(counter, &cpu->counters, node)
		pmcd_counter_update(counter);
	notify_subscribers(cpu, false);
	hrtimer_forward_now(timer, timer_period(cpu));
	return HRTIMER_RESTART;
}

static __always_inline void apply(void)
{
	struct pmcd_cpu *cpu = this_cpu_ptr(&pmcd_cpus);

	lockdep_assert_irqs_disabled();

	cpu->access = cpu->open_access | cpu->task_access;
	if (pmcd_backend.set_user_access)
		pmcd_backend.set_user_access(cpu->access);

	/* The timer stops by itself, which is cheaper than cancelling it at every switch. */
	if (!hrtimer_is_queued(&cpu->timer) && needs_timer(cpu))
		hrtimer_start(&cpu->timer, timer_period(cpu), HRTIMER_MODE_REL_PINNED_HARD);
}

/* Makes the user access and the timer agree with this CPU's struct pmcd_cpu. */
void pmcd_cpu_apply(void)
{
	apply();
}

/* What &pmcd_backend.set_user_access was last given on this CPU. */
unsigned int pmcd_cpu_access(void)
{
	return __this_cpu_read(pmcd_cpus.access);
}

/* After a guest, KVM may put an old value back into the access register, so write it again. */
static __always_inline void apply_and_restore(void)
{
	apply();
	if (pmcd_backend.restore_user_access)
		pmcd_backend.restore_user_access();
}

/* @counted says whether a set counts either of the two tasks. */
void pmcd_cpu_apply_at_switch(bool counted)
{
	if (!counted &&
	    !(pmcd_backend.restore_user_access && __this_cpu_read(pmcd_cpus.open_access)))
		return;
	/* KVM may have the user-access register, and would undo our work by giving it back. */
	if (unlikely(pmcd_task_runs_guest()) && pmcd_backend.restore_user_access &&
	    !(pmcd_failed_assumptions() & PMCD_ASSUME_NOTIFIERS))
		pmcd_call_after_kvm(apply_and_restore);
	else
		apply_and_restore();
}

void __init pmcd_cpu_init(void)
{
	int i;

	for_each_possible_cpu(i) {
		struct pmcd_cpu *cpu = per_cpu_ptr(&pmcd_cpus, i);

		INIT_LIST_HEAD(&cpu->subscribers);
		INIT_LIST_HEAD(&cpu->counters);
		hrtimer_setup(&cpu->timer, on_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	}
}
