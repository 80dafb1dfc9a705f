// SPDX-License-Identifier: GPL-2.0
/*
 * The common part of the hooks that show switches, but no fork, exec or exit. Switches are
 * enough for thread scope, because a thread that has exec'd or exited no longer has the memory
 * that it had.
 */
#include <linux/sched/task.h>

#include "base/assumptions.h"
#include "core/cpu.h"
#include "hooks/threads.h"
#include "internals/sched.h"
#include "task/binding.h"
#include "task/membership.h"
#include "task/running.h"
#include "task/switch.h"

#define TRIALS	10

static struct task_struct *awaited;

/* Returns whether the running thread has left its target. Interrupts must be off. */
static bool end_if_gone(void)
{
	struct pmcd_reader *reader = __this_cpu_read(pmcd_running.reader);
	struct pmcd_task_binding *binding;
	struct pmcd_target *target;

	/* perf may end its events before an exit gives up the memory. */
	if (!reader || (reader->task->mm == reader->mm && !(reader->task->flags & PF_EXITING)))
		return false;

	target = container_of(reader, struct pmcd_target, reader);
	/* The new program may have run already, and have rights that the opener lacks. */
	if (pmcd_task_execs(reader->task) != reader->execs)
		this_cpu_ptr(target->cpus)->denied = true;
	for_each_binding(binding, reader->task) {
		if (binding->target == target && binding->state != PMCD_BINDING_ENDED) {
			binding->state = PMCD_BINDING_ENDED;
			pmcd_target_note_end_in_switch(target);
		}
	}
	return true;
}

void pmcd_threads_catch_up(void)
{
	if (end_if_gone())
		pmcd_refresh_current();
}

static void note_arrival(const struct task_struct *task)
{
	if (task == READ_ONCE(awaited))
		WRITE_ONCE(awaited, NULL);
}

/* For a hook that shows every switch. */
void pmcd_threads_switch_to(struct task_struct *next)
{
	note_arrival(next);
	if (!__this_cpu_read(pmcd_cpus.task_is_counted) && !pmcd_binding_first(next))
		return;
	end_if_gone();
	pmcd_switch_to(next);
}

/* These two are for a hook that shows only a watched thread's own switches. */
void pmcd_thread_leaves(void)
{
	/* No set counts the idle task. */
	pmcd_threads_switch_to(&init_task);
}

void pmcd_thread_arrives(void)
{
	note_arrival(current);
	pmcd_refresh_current();
}

/* Checks, once, that the hook works: the caller sleeps, and the hook has to show it waking. */
void pmcd_threads_check_hook(void)
{
	static bool checked;
	int trial;

	if (checked)
		return;
	checked = true;
	WRITE_ONCE(awaited, current);
	for (trial = 0; trial < TRIALS && READ_ONCE(awaited); trial++)
		schedule_timeout_uninterruptible(2);
	pmcd_assume(PMCD_ASSUME_HOOK, !xchg(&awaited, NULL));
}
