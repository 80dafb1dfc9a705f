// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the live pages of the running thread up to date. reader.c chooses which pages those
 * are. All of this runs on the thread's CPU, with interrupts off.
 */
#include <linux/pid_namespace.h>

#include "compat/compat.h"
#include "internals/sched.h"
#include "task/context_read.h"
#include "task/live_pages.h"
#include "task/running.h"
#include "task/set.h"
#include "task/target.h"
#include "task/user_page.h"

/* The inner loop runs once, or not at all for an empty slot. */
#define for_each_live_set(set, reader, slot)						\
	for ((slot) = (reader)->sets; (slot) < (reader)->sets + (reader)->nr_sets; (slot)++) \
		for ((set) = READ_ONCE(*(slot)); (set); (set) = NULL)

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
	struct pmcd_set *set, **slot;

	for_each_live_set(set, reader, slot)
		pmcd_revoke_user_page(set);
}

static __always_inline void add_deltas(struct pmcd_set *set, bool gaps)
{
	struct pmcd_cpu_context *context = this_cpu_ptr(set->contexts);
	const struct pmcd_context_event *ours = context->events;
	u64 *total = set->totals, *end = total + set->nr_events;

	if (set->scope != PMCD_SCOPE_THREAD)
		return;
	if (unlikely(gaps || !context->attached))
		pmcd_context_find_gaps(context);
	if (unlikely(!context->attached))
		return;
	do {
		*total += ours++->count->counter->delta;
	} while (++total < end);
}

/* Adds the counters' latest deltas, which are for the running thread. */
void pmcd_live_pages_accumulate(struct pmcd_reader *reader, bool gaps)
{
	struct pmcd_set *set, **slot;

	for_each_live_set(set, reader, slot)
		add_deltas(set, gaps);
}

/* Like pmcd_live_pages_accumulate(), for a thread that leaves the CPU: it revokes the pages too. */
void pmcd_live_pages_leave(struct pmcd_reader *reader, bool gaps)
{
	struct pmcd_set *set, **slot;

	for_each_live_set(set, reader, slot) {
		pmcd_revoke_user_page(set);
		add_deltas(set, gaps);
	}
}

/* See pmcd_update_user_page() for @disturbed. */
void pmcd_live_pages_update(struct pmcd_reader *reader, bool disturbed)
{
	bool updated_everything = false;
	struct pmcd_set *set, **slot;

	if (unlikely(is_ambiguous(reader))) {
		pmcd_live_pages_revoke(reader);
		return;
	}

	for_each_live_set(set, reader, slot) {
		if (likely(disturbed && set->scope == PMCD_SCOPE_THREAD)) {
			pmcd_renew_user_page(set);
			continue;
		}
		if (set->scope == PMCD_SCOPE_CPUS) {
			if (!updated_everything)
				pmcd_accumulate_cpu_scope();
			updated_everything = true;
			pmcd_context_find_gaps(this_cpu_ptr(set->contexts));
		}
		pmcd_update_user_page(set, disturbed);
	}
}
