// SPDX-License-Identifier: GPL-2.0
/*
 * Which pages of a thread are live. A switch rewrites each of those with interrupts
 * off, so there are only a few. The others are unmapped, and the fault at their next
 * use brings them back, without the program noticing.
 */
#include <linux/pid_namespace.h>

#include "core.h"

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

/*
 * The child of vfork() has its parent's memory and so its token. The parent wakes
 * when the child starts to exec or exit, a little before it lets go of the memory.
 */
static noinline bool borrower_may_run(const struct pmcd_reader *reader)
{
	struct task_struct *child;
	bool may_run;

	rcu_read_lock();
	child = pid_task(find_pid_ns(reader->borrower, &init_pid_ns), PIDTYPE_PID);
	may_run = child && READ_ONCE(child->mm) == reader->task->mm &&
		  (READ_ONCE(child->vfork_done) ||
		   !(child->in_execve || READ_ONCE(child->flags) & PF_EXITING));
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

/* The thread has made a process that shares its memory, and has not yet run. */
void pmcd_reader_lend_memory(struct pmcd_reader *reader, const struct task_struct *child)
{
	if (!is_ambiguous(reader))
		reader->borrower = child->pid;
	pmcd_reader_revoke(reader);
}

void pmcd_reader_revoke(struct pmcd_reader *reader)
{
	struct pmcd_set *set;
	unsigned int slot;

	for_each_live_set(set, reader, slot)
		pmcd_page_revoke(set);
}

/* Adds the counters' latest steps, which are for the running thread. */
void pmcd_reader_advance(struct pmcd_reader *reader, bool gaps)
{
	struct pmcd_set *set;
	unsigned int slot, i;

	for_each_live_set(set, reader, slot) {
		struct pmcd_share *share = this_cpu_ptr(set->shares);

		if (set->scope != PMCD_SCOPE_THREAD)
			continue;
		if (gaps || !share->attached)
			pmcd_share_find_gaps(share);
		for (i = 0; share->attached && i < set->nr_events; i++)
			set->totals[i] += share->counts[i].tally->counter->step;
	}
}

/* See pmcd_page_publish() for @disturbed. */
void pmcd_reader_publish(struct pmcd_reader *reader, bool disturbed)
{
	bool updated_everything = false;
	struct pmcd_set *set;
	unsigned int slot;

	if (is_ambiguous(reader)) {
		pmcd_reader_revoke(reader);
		return;
	}

	for_each_live_set(set, reader, slot) {
		if (set->scope == PMCD_SCOPE_CPUS) {
			if (!updated_everything)
				pmcd_tallies_update_everything();
			updated_everything = true;
			pmcd_share_find_gaps(this_cpu_ptr(set->shares));
		}
		pmcd_page_publish(set, disturbed);
	}
}

/* Returns NULL if none has @set, which may be NULL too. */
static struct pmcd_set **find_slot(struct pmcd_reader *reader, const struct pmcd_set *set)
{
	unsigned int i;

	for (i = 0; i < PMCD_MAX_LIVE_PAGES; i++) {
		if (reader->sets[i] == set)
			return &reader->sets[i];
	}
	return NULL;
}

static struct pmcd_set **make_room(struct pmcd_reader *reader)
{
	struct pmcd_set **slot = find_slot(reader, NULL), *old;

	if (slot)
		return slot;
	slot = &reader->sets[reader->oldest++ % PMCD_MAX_LIVE_PAGES];
	old = *slot;
	WRITE_ONCE(*slot, NULL);
	barrier();
	pmcd_page_revoke(old);
	pmcd_page_unmap(old);
	return slot;
}

/* The thread counts nothing on other CPUs while it stays on this one. */
static void catch_up_and_add(struct pmcd_reader *reader, struct pmcd_set *set)
{
	struct pmcd_set **slot = make_room(reader);
	int cpu, here = get_cpu();

	memset(set->totals, 0, set->nr_events * sizeof(*set->totals));
	for_each_possible_cpu(cpu) {
		if (cpu != here)
			pmcd_share_read(per_cpu_ptr(set->shares, cpu), set->totals);
	}

	local_irq_disable();
	pmcd_tallies_sync();
	pmcd_share_read(this_cpu_ptr(set->shares), set->totals);
	WRITE_ONCE(*slot, set);
	reader->nr_sets = max_t(unsigned int, reader->nr_sets, slot - reader->sets + 1);
	local_irq_enable();
	put_cpu();
}

static void publish_if_behind(struct pmcd_reader *reader, struct pmcd_set *set)
{
	const struct pmcd_page *page = set->page;

	local_irq_disable();
	/* After an exec the thread is the same, but no longer the target. */
	if (__this_cpu_read(pmcd_cpus.reader) == reader && !is_ambiguous(reader) &&
	    (!page->window_reader || page->marks.gaps != atomic_read(&set->gaps))) {
		if (set->scope == PMCD_SCOPE_CPUS)
			pmcd_tallies_update_everything();
		pmcd_share_find_gaps(this_cpu_ptr(set->shares));
		pmcd_page_publish(set, true);
	}
	local_irq_enable();
}

/* Makes the page of @set live, if the caller is its reader. */
void pmcd_reader_add(struct pmcd_set *set)
{
	struct pmcd_reader *reader = &set->target->reader;

	if (!set->reader || current != set->opener)
		return;

	mutex_lock(&reader->mutex);
	if (READ_ONCE(set->counting)) {
		if (!find_slot(reader, set))
			catch_up_and_add(reader, set);
		publish_if_behind(reader, set);
	}
	mutex_unlock(&reader->mutex);
}

/* The set is no longer counting. A switch that is under way may still look at it. */
void pmcd_reader_remove(struct pmcd_set *set)
{
	struct pmcd_reader *reader = &set->target->reader;
	struct pmcd_set **slot;

	mutex_lock(&reader->mutex);
	slot = find_slot(reader, set);
	if (slot)
		WRITE_ONCE(*slot, NULL);
	mutex_unlock(&reader->mutex);
}
