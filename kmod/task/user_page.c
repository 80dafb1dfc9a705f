// SPDX-License-Identifier: GPL-2.0
/* Writes the page that tells a set's reader where its counters are, and what to add to them. */
#include <linux/mm.h>

#include "base/counter.h"
#include "task/set.h"
#include "task/user_page.h"

#define SEQ_DISTURBED	(PMCD_SEQ_REBASE + 1)

static_assert(sizeof(struct pmcd_page) <= PAGE_SIZE);

/*
 * Runs on the reader's CPU, while the reader does not. @disturbed says that the
 * terms do not just carry on: the reader has been away, or counters have moved.
 */
void pmcd_update_user_page(struct pmcd_set *set, bool disturbed)
{
	u64 visible = set->flags & PMCD_READER_32_BITS ? U32_MAX : U64_MAX;
	const struct pmcd_cpu_context *context = this_cpu_ptr(set->contexts);
	bool whole = set->scope == PMCD_SCOPE_THREAD;
	struct pmcd_page *page = set->page;
	bool readable = context->attached && READ_ONCE(set->counting);
	unsigned int i;

	for (i = 0; readable && i < set->nr_events; i++) {
		const struct pmcd_counter *counter = context->events[i].count->counter;
		u64 base = counter->total + (whole ? set->totals[i] - counter->accumulated :
						     context->events[i].offset);
		struct pmcd_term *term = &page->terms[i];

		/* A read in progress may yet load the slot, so leave a safe one. */
		readable = pmcd_set_can_read(set, counter);
		if (!readable)
			break;
		term->mask = counter->mask & visible;
		if (base - term->base > term->mask / 2)
			disturbed = true;
		term->base = base;
		term->prev = counter->prev;
		term->place = set->table + set->stride * counter->slot;
	}

	pmcd_set_marks(set, set->opener, &page->marks);
	page->window_reader = readable ? set->reader : 0;
	page->totals_reader = whole && !page->marks.last_gap ? page->window_reader : 0;
	page->seq += disturbed ? SEQ_DISTURBED : PMCD_SEQ_REBASE;
}

/* Sends every reader to the ioctl, until the page is next updated. */
void pmcd_revoke_user_page(struct pmcd_set *set)
{
	set->page->window_reader = 0;
	set->page->totals_reader = 0;
	set->page->seq += SEQ_DISTURBED;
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
