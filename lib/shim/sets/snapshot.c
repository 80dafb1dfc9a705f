// SPDX-License-Identifier: MIT
/*
 * All of a snapshot but the inline reads of its first part. The other parts are read before those
 * at the start, and after them at the stop, so that their system calls are in no counter's count.
 */
#include "lib/base/clock.h"
#include "lib/shim/sets/sets.h"

static void clear(const struct pmcd *set, struct pmcd_snapshot *snapshot)
{
	snapshot->marks = (struct pmcd_marks){ .set = set->id };
	snapshot->state = 0;
	snapshot->retried = 0;
}

/* Through perf the mark of migrations is a CPU's number, which must not cancel another's change. */
static void add_marks(const struct pmcd *set, const struct pmcd_part *part,
		      const struct pmcd_marks *marks, struct pmcd_snapshot *snapshot)
{
	snapshot->marks.switches += marks->switches;
	snapshot->marks.migrations += marks->migrations << (part == set->parts[0] ? 0 : 16);
	snapshot->marks.gaps += marks->gaps;
	snapshot->marks.last_gap = snapshot->marks.last_gap ?: marks->last_gap;
}

static inline void copy_terms(const struct pmcd_part *part, const struct pmcd_page *page,
			      struct pmcd__reading *readings)
{
	unsigned int i = 0;

	do {
		readings[i].base = page->terms[i].base;
		readings[i].prev = page->terms[i].prev;
		readings[i].mask = page->terms[i].mask;
	} while (++i < part->nr_terms);
}

static void take_from_kernel(const struct pmcd *set, struct pmcd_part *part,
			     enum pmcd_purpose purpose, struct pmcd_snapshot *snapshot,
			     struct pmcd__reading *readings)
{
	uint64_t began = part == set->machine ? pmcd_clock_now() : 0;
	struct pmcd_totals totals SAME_COST;

	part->way->read(part, set->scope == PMCD_SCOPE_CPUS ? PMCD_THIS_CPU : PMCD_ALL_CPUS,
			purpose, &totals);
	add_marks(set, part, &totals.marks, snapshot);
	snapshot->state |= totals.state;
	for (unsigned int i = 0; i < part->nr_terms; i++)
		readings[i] = (struct pmcd__reading){ .base = totals.counts[i] };
	/* With no mask, these fields are free for the times that pmcd_delta() wants. */
	if (part == set->machine) {
		readings->prev = began;
		readings->value = pmcd_clock_now();
	}
	/* Where that is the exception, the sample has more than its usual overhead. */
	if (!(part->properties & (PMCD_READS_BY_SYSCALL | PMCD_TIME_ONLY)) &&
	    !pmcd_explain_state(totals.state))
		snapshot->retried = true;
}

/* Returns whether it could do without the kernel. */
static bool take(const struct pmcd *set, struct pmcd_part *part, enum pmcd_purpose purpose,
		 struct pmcd_snapshot *snapshot, struct pmcd__reading *readings)
{
	struct pmcd_marks marks;
	bool has_read = pmcd_try_page(part, purpose, readings, &marks);

	if (has_read)
		add_marks(set, part, &marks, snapshot);
	else
		take_from_kernel(set, part, purpose, snapshot, readings);
	return has_read;
}

static void take_outer_parts(const struct pmcd *set, enum pmcd_purpose purpose,
			     struct pmcd_snapshot *snapshot)
{
	for (unsigned int step = 1; step < set->nr_parts; step++) {
		unsigned int index = purpose == FOR_START ? set->nr_parts - step : step;

		take(set, set->parts[index], purpose, snapshot,
		     &snapshot->terms[set->first_term[index]]);
	}
}

/* Makes the snapshot that of the first part alone. */
static inline void copy_page(const struct pmcd *set, const struct pmcd_page *page,
			     struct pmcd_snapshot *snapshot)
{
	snapshot->marks = page->marks;
	snapshot->marks.set = set->id;
	snapshot->state = 0;
	snapshot->retried = 0;
	copy_terms(set->parts[0], page, snapshot->terms);
}

/* In the order of the inline code, so that these events all count alike. */
static inline void read_watched(const struct pmcd_page *page, struct pmcd_snapshot *snapshot)
{
	unsigned int i = page->nr_events - 1;

	do
		snapshot->terms[i].value = pmcd__read_any(page->terms[i].place);
	while (--i);
}

/* If any of them has changed meanwhile, the ticket fails the inline code's check too. */
static NOINLINE int start_watched(struct pmcd_snapshot *snapshot, struct pmcd__ticket *ticket)
{
	pmcd__fence();
	read_watched(ticket->view.page, snapshot);
	if (pmcd_sum_words(ticket->view.page) != ticket->sum)
		ticket->seq--;
	return true;
}

static NOINLINE int begin_slowly(const struct pmcd *set, struct pmcd_snapshot *snapshot,
				 unsigned int failed, struct pmcd__ticket *ticket)
{
	struct pmcd_part *part = set->parts[0];

	clear(set, snapshot);
	take_outer_parts(set, FOR_START, snapshot);
	if (failed == MOST_ATTEMPTS || !pmcd_take_ticket(part, ticket)) {
		take_from_kernel(set, part, FOR_START, snapshot, snapshot->terms);
		return false;
	}
	add_marks(set, part, &ticket->view.page->marks, snapshot);
	copy_terms(part, ticket->view.page, snapshot->terms);
	return part->is_watched ? start_watched(snapshot, ticket) : true;
}

int pmcd__begin_start(const struct pmcd *set, struct pmcd_snapshot *snapshot,
		      struct pmcd__ticket *ticket)
{
	unsigned int failed = ticket->attempts;

	if (pmcd__unlikely(!set->is_simple || failed || set->parts[0]->is_watched ||
			   !pmcd_try_ticket(set->parts[0], ticket)))
		return begin_slowly(set, snapshot, failed, ticket);
	copy_page(set, ticket->view.page, snapshot);
	return true;
}

/* Finds the terms for the values that pmcd_stop() has read. Reading again would count this too. */
static bool find_terms(const struct pmcd *set, struct pmcd_snapshot *snapshot,
		       const struct pmcd_page *page, uint32_t seq, uint32_t sum)
{
	struct pmcd_part *part = set->parts[0];
	struct pmcd__ticket ticket;

	do {
		if (!pmcd_take_ticket(part, &ticket) || ticket.view.page != page ||
		    ticket.seq - seq > PMCD_SEQ_REBASE || ticket.sum != sum)
			return false;
		copy_page(set, page, snapshot);
	} while (!pmcd_is_unchanged(part, ticket.view, ticket.seq, sum));

	/* A counter may have been read just before a rebase, so its term goes back half a wrap. */
	for (unsigned int i = 0; ticket.seq != seq && i < part->nr_terms; i++) {
		snapshot->terms[i].base -= snapshot->terms[i].mask / 2;
		snapshot->terms[i].prev -= snapshot->terms[i].mask / 2;
	}
	return !part->confirm || part->confirm(part, snapshot->terms->value) != TERMS_FAILED;
}

static NOINLINE void finish_slowly(const struct pmcd *set, struct pmcd_snapshot *snapshot,
				   const struct pmcd_page *page, uint32_t seq, uint32_t sum)
{
	if (!page || !find_terms(set, snapshot, page, seq, sum)) {
		clear(set, snapshot);
		if (take(set, set->parts[0], FOR_STOP, snapshot, snapshot->terms))
			snapshot->retried = true;
	}
	take_outer_parts(set, FOR_STOP, snapshot);
}

static NOINLINE void finish_watched(const struct pmcd *set, struct pmcd_snapshot *snapshot,
				    const struct pmcd_page *page, uint32_t seq)
{
	uint32_t sum = pmcd_sum_words(page);
	bool may_read = !PMCD__HAS_GUARDS || pmcd__watched(page)->words[0]->has_counters;

	if (may_read)
		read_watched(page, snapshot);
	finish_slowly(set, snapshot, may_read ? page : NULL, seq, sum);
}

void pmcd__finish_stop(const struct pmcd *set, struct pmcd_snapshot *snapshot,
		       const struct pmcd_page *page, uint32_t seq)
{
	if (page && set->head.further & PMCD__WATCHED)
		return finish_watched(set, snapshot, page, seq);
	if (pmcd__likely(page && set->is_simple && page->seq == seq)) {
		pmcd__barrier();
		copy_page(set, page, snapshot);
		/* The inline code asked for the reader before loading @seq, and may have moved. */
		if (pmcd__is_me(page->window_reader) && pmcd__word_is(set->head.any.word, seq) &&
		    set->head.any.page == page)
			return;
	}
	finish_slowly(set, snapshot, page, seq, 0);
}

/*
 * A hypervisor or a CPU may answer a program's read with something else than the kernel gets.
 * So an inline read has to lie between two of the kernel's, unless something else explains that.
 */
bool pmcd_inline_read_agrees(const struct pmcd *set, struct pmcd_part *part)
{
	struct pmcd_snapshot reads[3];

	if (part->properties & PMCD_READS_BY_SYSCALL)
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(reads); i++)
		clear(set, &reads[i]);
	take_from_kernel(set, part, FOR_START, &reads[0], reads[0].terms);
	take(set, part, FOR_START, &reads[1], reads[1].terms);
	take_from_kernel(set, part, FOR_STOP, &reads[2], reads[2].terms);
	if (reads[0].marks.gaps != reads[2].marks.gaps ||
	    (set->scope == PMCD_SCOPE_CPUS &&
	     reads[0].marks.migrations != reads[2].marks.migrations))
		return true;

	for (unsigned int i = 0; i < part->nr_terms; i++) {
		uint64_t first = reads[0].terms[i].base;

		if (pmcd__count_at(&reads[1].terms[i]) - first > reads[2].terms[i].base - first)
			return false;
	}
	return true;
}
