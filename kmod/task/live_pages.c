// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the live pages of the running thread up to date. reader.c chooses which pages those
 * are. All of this runs on the thread's CPU, with interrupts off.
 */
#include <linux/pid_namespace.h>

#include "internals/sched.h"
#include "task/context_read.h"
#include "task/live_pages.h"
#include "task/running.h"
#include "task/set.h"
#include "task/target.h"
#include "task/user_page.h"

/* The next live set from *@index on, or NULL. */
static __always_inline struct pmcd_set *next_set(struct pmcd_reader *reader, unsigned int *index)
{
	struct pmcd_set *set = NULL;

	while (!set && *index < reader->nr_sets)
		set = READ_ONCE(reader->sets[(*index)++]);
	return set;
}

#define for_each_live_set(set, reader, index) \
	for ((index) = 0; ((set) = next_set(reader, &(index)));)

/* The child of vfork() has its parent's memory, and so its token. */
static noinline bool borrower_may_run(const struct pmcd_reader *reader)
{
	struct task_struct *child;
	bool may_run;

	rcu_read_lock();
	child = pid_task(find_pid_ns(reader->borrower, &init_pid_ns), PIDTYPE_PID);
	may_run = child && pmcd_task_may_run_in(child, reader->task->mm);
	rcu_read_unlock();
	return may_run;
}

/* Whether another task may have the thread's token. A new thread can get that of an exiting one. */
static bool is_ambiguous(struct pmcd_reader *reader)
{
	if (unlikely(reader->borrower) && !borrower_may_run(reader))
		reader->borrower = 0;
	return reader->borrower || reader->task->flags & PF_EXITING;
}

bool pmcd_reader_is_ambiguous(struct pmcd_reader *reader)
{
	return is_ambiguous(reader);
}

/* The thread has made a process that shares its memory, and has not yet run. */
void pmcd_reader_lend_memory(struct pmcd_reader *reader, const struct task_struct *child)
{
	if (!is_ambiguous(reader))
		reader->borrower = child->pid;
	pmcd_live_pages_revoke(reader);
}

void pmcd_live_pages_revoke(struct pmcd_reader *reader)
{
	struct pmcd_set *set;
	unsigned int slot;

	for_each_live_set(set, reader, slot)
		pmcd_revoke_user_page(set);
}

/* Adds the counters' latest deltas, which are for the running thread. */
void pmcd_live_pages_accumulate(struct pmcd_reader *reader, bool gaps)
{
	struct pmcd_set *set;
	unsigned int slot, i;

	for_each_live_set(set, reader, slot) {
		struct pmcd_cpu_context *context = this_cpu_ptr(set->contexts);

		if (set->scope != PMCD_SCOPE_THREAD)
			continue;
		if (gaps || !context->attached)
			pmcd_context_find_gaps(context);
		for (i = 0; context->attached && i < set->nr_events; i++)
			set->totals[i] += context->events[i].count->counter->delta;
	}
}

/* See pmcd_update_user_page() for @disturbed. */
void pmcd_live_pages_update(struct pmcd_reader *reader, bool disturbed)
{
	bool updated_everything = false;
	struct pmcd_set *set;
	unsigned int slot;

	if (is_ambiguous(reader)) {
		pmcd_live_pages_revoke(reader);
		return;
	}

	for_each_live_set(set, reader, slot) {
		if (set->scope == PMCD_SCOPE_CPUS) {
			if (!updated_everything)
				pmcd_accumulate_cpu_scope();
			updated_everything = true;
			pmcd_context_find_gaps(this_cpu_ptr(set->contexts));
		}
		pmcd_update_user_page(set, disturbed);
	}
}
