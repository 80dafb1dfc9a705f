// SPDX-License-Identifier: GPL-2.0
/* Writes the page that tells a set's reader where its counters are, and what to add to them. */
#include <linux/mm.h>

#include "base/counter.h"
#include "task/set.h"
#include "task/user_page.h"

static_assert(sizeof(struct pmcd_page) <= PAGE_SIZE);

/* Returns whether the reader may use the terms, which it may not if a counter is unreadable. */
static __always_inline bool write_terms(const struct pmcd_set *set,
					const struct pmcd_cpu_context *context, bool whole,
					bool *disturbed)
{
	u64 visible = set->flags & PMCD_READER_32_BITS ? U32_MAX : U64_MAX;
	const struct pmcd_context_event *ours = context->events;
	struct pmcd_term *term = set->page->terms, *end = term + set->nr_events;
	u64 table = set->table, stride = set->stride;
	const u64 *total = set->totals;

	do {
		const struct pmcd_counter *counter = ours->count->counter;
		u64 base = counter->total + (whole ? *total - counter->accumulated : ours->offset);

		/* A read in progress may yet load the slot, so leave a safe one. */
		if (unlikely(!pmcd_set_can_read(set, counter)))
			return false;
		term->mask = counter->mask & visible;
		*disturbed = *disturbed || base - term->base > term->mask / 2;
		term->base = base;
		term->prev = counter->prev;
		term->place = table + stride * counter->slot;
		ours++;
		total++;
	} while (++term < end);
	return true;
}

static __always_inline void update(struct pmcd_set *set, bool whole, bool disturbed)
{
	const struct pmcd_cpu_context *context = this_cpu_ptr(set->contexts);
	bool readable = likely(context->attached && READ_ONCE(set->counting)) &&
			write_terms(set, context, whole, &disturbed);
	struct pmcd_page *page = set->page;

	pmcd_set_marks(set, set->opener, &page->marks);
	page->window_reader = readable ? set->reader : 0;
	page->totals_reader = whole && !page->marks.last_gap ? page->window_reader : 0;
	page->seq += disturbed ? PMCD_SEQ_DISTURBED : PMCD_SEQ_REBASE;
}

/*
 * Runs on the reader's CPU, while the reader does not. @disturbed says that the
 * terms do not just carry on: the reader has been away, or counters have moved.
 */
void pmcd_update_user_page(struct pmcd_set *set, bool disturbed)
{
	update(set, set->scope == PMCD_SCOPE_THREAD, disturbed);
}

/* A faster pmcd_update_user_page() for the usual case at a switch: thread scope, and disturbed. */
void pmcd_renew_user_page(struct pmcd_set *set)
{
	update(set, true, true);
}

/* All sets have one inode, so each maps its page at an offset of its own. */
pgoff_t pmcd_user_page_index(const struct pmcd_set *set)
{
	/* Some kernels keep the offset in a long. Two sets that collide get a spare fault. */
	return set->id & (ULONG_MAX >> (PAGE_SHIFT + 1));
}

/* The next use of the page is a fault. */
void pmcd_unmap_user_page(const struct pmcd_set *set)
{
	unmap_mapping_range(set->mapped_file->f_mapping,
			    (loff_t)pmcd_user_page_index(set) << PAGE_SHIFT, PAGE_SIZE, true);
}
