// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses which pages of a thread are live. A switch rewrites each live page with
 * interrupts off, so there are only a few. The others are unmapped, and the fault at their
 * next use brings them back, without the program noticing.
 */

#include "task/context_read.h"
#include "task/live_pages.h"
#include "task/reader.h"
#include "task/running.h"
#include "task/set.h"
#include "task/switch.h"
#include "task/target.h"
#include "task/user_page.h"

/* Returns the slot that has @set, or NULL if none has. With a @set of NULL it finds a free slot. */
static struct pmcd_set **find_slot(struct pmcd_reader *reader, const struct pmcd_set *set)
{
	unsigned int i;

	lockdep_assert_held(&reader->mutex);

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
	pmcd_revoke_user_page(old);
	pmcd_unmap_user_page(old);
	return slot;
}

/*
 * Makes the page live, with totals from all CPUs. The parts of other CPUs cannot change
 * meanwhile, because the thread stays on this one.
 */
static void catch_up_and_add(struct pmcd_reader *reader, struct pmcd_set *set)
{
	struct pmcd_set **slot = make_room(reader);
	int cpu, here = get_cpu();

	memset(set->totals, 0, set->nr_events * sizeof(*set->totals));
	for_each_possible_cpu(cpu) {
		if (cpu != here)
			pmcd_context_read(per_cpu_ptr(set->contexts, cpu), set->totals);
	}

	local_irq_disable();
	pmcd_accumulate_and_notify();
	pmcd_context_read(this_cpu_ptr(set->contexts), set->totals);
	WRITE_ONCE(*slot, set);
	reader->nr_sets = max_t(unsigned int, reader->nr_sets, slot - reader->sets + 1);
	local_irq_enable();
	put_cpu();
}

static void update_if_behind(struct pmcd_reader *reader, struct pmcd_set *set)
{
	const struct pmcd_page *page = set->page;

	local_irq_disable();
	/* A thread that has exec'd is still the opener, but is no longer the running reader. */
	if (__this_cpu_read(pmcd_running.reader) == reader && !pmcd_reader_is_ambiguous(reader) &&
	    (!page->window_reader || page->marks.gaps != atomic_read(&set->gaps))) {
		if (set->scope == PMCD_SCOPE_CPUS)
			pmcd_accumulate_cpu_scope();
		pmcd_context_find_gaps(this_cpu_ptr(set->contexts));
		pmcd_update_user_page(set, true);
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
		update_if_behind(reader, set);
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
