// SPDX-License-Identifier: MIT
/* What the ways of counting share. */
#include "lib/shim/part/part.h"

static const struct pmcd_page blank_page;

const struct pmcd__view pmcd_blank_view = {
	&blank_page, (const struct pmcd__word *)&blank_page.seq
};

static void replace_view(struct pmcd__view *in_head, const struct pmcd_page *old,
			 struct pmcd__view view)
{
	if (in_head->page != old)
		return;
	in_head->word = view.word;
	pmcd__barrier();
	in_head->page = view.page;
}

/* The old page must name no reader, since a signal handler may find the change half done. */
void pmcd_change_view(struct pmcd_part *part, struct pmcd__view view)
{
	const struct pmcd_page *old = part->view.page;

	replace_view(&part->view, old, view);
	if (!part->head)
		return;
	replace_view(&part->head->any, old, view);
	replace_view(&part->head->no_clock_first, old, view);
	for (size_t n = 0; n < ARRAY_SIZE(part->head->totals); n++)
		replace_view(&part->head->totals[n], old, view);
}

/* Reads as the inline code does, but any number of terms, and clocks too. */
bool pmcd_try_page(struct pmcd_part *part, enum pmcd_purpose purpose,
		   struct pmcd__reading *readings, struct pmcd_marks *marks)
{
	struct pmcd__ticket ticket;

	for (int failed = 0; failed < MOST_ATTEMPTS && pmcd_take_ticket(part, &ticket); failed++) {
		const struct pmcd_page *page = ticket.view.page;
		enum pmcd_trust trust = TERMS_HELD;

		if (purpose == FOR_TOTALS && !pmcd__is_me(page->totals_reader))
			return false;
		*marks = page->marks;
		for (unsigned int i = 0; i < part->nr_terms; i++)
			readings[i] = (struct pmcd__reading){
				page->terms[i].base, page->terms[i].prev, page->terms[i].mask,
				pmcd__read_any(i ? page->terms[i].place : ticket.first_place)
			};
		if (!pmcd_is_unchanged(part, ticket.view, ticket.seq, ticket.sum))
			continue;
		if (part->confirm && purpose != FOR_START)
			trust = part->confirm(part, readings->value);
		/* Totals may be the start of a measurement, so no system call may follow them. */
		if (trust != KERNEL_CONFIRMS || purpose == FOR_STOP)
			return trust != TERMS_FAILED;
	}
	return false;
}

bool pmcd_try_totals(struct pmcd_part *part, uint64_t *counts)
{
	struct pmcd__reading readings[PMCD_MAX_EVENTS];
	struct pmcd_marks marks;

	if (!pmcd_try_page(part, FOR_TOTALS, readings, &marks))
		return false;
	for (unsigned int i = 0; i < part->nr_terms; i++)
		counts[i] = pmcd__count_at(&readings[i]);
	return true;
}
