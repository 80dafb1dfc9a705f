// SPDX-License-Identifier: MIT
/*
 * Makes the terms by which a thread reads perf's counters inline. An event's page changes its lock
 * whenever the event's counter or offset changes, so the terms hold for as long as the locks do.
 * Only here does anything look at times, kinds of core and gaps. It is safe in a signal handler.
 */
#define _GNU_SOURCE
#include <sched.h>

#include "lib/shim/perf/perf.h"

/* After so many ticks without a look at "tsc", the kernel is asked whether perf still runs. */
#define TICKS_ON_TRUST	(1 << 21)

/* Terms that are being made, with the word that each was made from. */
struct draft {
	struct pmcd_term terms[PMCD_MAX_EVENTS];
	const struct pmcd__word *words[PMCD_MAX_EVENTS];
	uint32_t seqs[PMCD_MAX_EVENTS];
	uint32_t switches;
	bool has_moved;
};

static void note_word(struct draft *draft, unsigned int i, const volatile void *word)
{
	draft->words[i] = (const struct pmcd__word *)word;
	pmcd__barrier();
	draft->seqs[i] = draft->words[i]->seq;
	pmcd__barrier();
}

/* RISC-V's driver grants the access only once an event has been mapped and then started. */
static const struct pmcd_group *group_on_counters(const struct pmcd_perf_part *perf)
{
	for (unsigned int kind = 0; kind < perf->plan.nr_kinds; kind++) {
		const struct pmcd_group *group = &perf->groups[kind];

		if (group->events[0].page->index && group->events[0].page->cap_user_rdpmc)
			return group->plan->covered ? group : NULL;
	}
	return NULL;
}

/* Asks the kernel only if @group has been off the counters while its thread ran. */
static bool count_elsewhere(struct pmcd_perf_part *perf, const struct pmcd_group *group)
{
	const volatile struct perf_event_mmap_page *leader = group->events[0].page;
	uint64_t idle = leader->time_enabled - leader->time_running;
	struct pmcd_terms *terms = &perf->terms;
	struct pmcd_totals others SAME_COST;

	if (group == terms->group && idle == terms->idle && !pmcd_tripwire_has_moved(perf))
		return true;
	if (pmcd_read_groups(perf, PMCD_ALL_CPUS, FOR_START, group, &others) || others.state ||
	    others.marks.gaps != perf->gaps)
		return false;
	memcpy(terms->elsewhere, others.counts, perf->part.nr_terms * sizeof(*others.counts));
	terms->group = group;
	terms->idle = idle;
	return true;
}

/* An event that does not count on this kind of core reads the leader's counter, and masks it. */
static const volatile struct perf_event_mmap_page *page_for(const struct pmcd_group *group, int i)
{
	return group->events[group->plan->members[i] < 0 ? 0 : group->plan->members[i]].page;
}

/* A switch in the middle of this outdates the first word, and with it the whole draft. */
static bool draft_counters(struct pmcd_perf_part *perf, struct draft *draft)
{
	const struct pmcd_group *group = group_on_counters(perf);

	if (!group)
		return false;
	for (unsigned int i = 0; i < perf->part.nr_terms; i++)
		note_word(draft, i, &page_for(group, i)->lock);
	draft->switches = pmcd_leader_locks(perf);
	if (!count_elsewhere(perf, group))
		return false;

	for (unsigned int i = 0; i < perf->part.nr_terms; i++) {
		const volatile struct perf_event_mmap_page *page = page_for(group, i);
		uint32_t slot = page->index - 1;
		uint64_t mask = UINT64_MAX >> -page->pmc_width % 64U, half = mask / 2 + 1;

		if (slot == UINT32_MAX || (perf->plan.nr_kinds > 1 &&
					   !pmcd_every_kind_has_slot(slot, perf->terms.fewest)))
			return false;
		/* perf adds its offset to the counter's value as a signed number. */
		draft->terms[i] = group->plan->members[i] < 0 ? (struct pmcd_term){ } :
				  (struct pmcd_term){ page->offset - half, half, mask };
		draft->terms[i].base += perf->terms.elsewhere[i];
		draft->terms[i].place = pmcd_guarded_place(slot) + (i ? perf->part.guard_size : 0);
	}
	return true;
}

/* The clock runs with the thread until its next switch, so perf's count is read only once. */
static bool draft_tsc(struct pmcd_perf_part *perf, struct draft *draft)
{
	struct pmcd_totals totals SAME_COST;

	for (unsigned int i = 0; i < perf->part.nr_terms; i++)
		note_word(draft, i, &perf->terms.switches.events[0].page->data_head);
	draft->switches = pmcd_switch_mark(perf);
	if (pmcd_read_groups(perf, PMCD_ALL_CPUS, FOR_START, NULL, &totals) || totals.state)
		return false;
	perf->terms.last_tick = pmcd__read_clock();
	for (unsigned int i = 0; i < perf->part.nr_terms; i++)
		draft->terms[i] = (struct pmcd_term){
			totals.counts[i], perf->terms.last_tick, UINT64_MAX, PMCD_X86_TSC_SLOT
		};
	/* These terms say nothing of a value that was read before them. */
	draft->has_moved = true;
	return true;
}

/* A page's places never change while it is in use, since an interrupted read may have them. */
static void publish(struct pmcd_perf_part *perf, struct draft *draft)
{
	struct pmcd__watched_page *pages = perf->own->pages;
	struct pmcd__watched_page *to = &pages[perf->part.view.page == &pages[1].page];
	uint32_t gaps = __atomic_load_n(&perf->gaps, __ATOMIC_SEQ_CST), sum = 0;
	unsigned int count = perf->part.nr_terms;

	for (unsigned int i = 0; i < count; i++)
		draft->has_moved |= to->page.terms[i].place != draft->terms[i].place ||
				    to->words[i] != draft->words[i];
	if (draft->has_moved)
		to = &pages[to == pages];

	for (unsigned int i = 0; i < count; i++) {
		to->page.terms[i] = draft->terms[i];
		to->words[i] = draft->words[i];
		sum += i ? draft->seqs[i] : 0;
		to->sums[i + 1] = sum;
	}
	for (unsigned int i = count; i < PMCD__UNROLLED; i++)
		to->words[i] = pmcd_blank_view.word;
	to->sums[0] = sum;
	to->page.seq = draft->seqs[0];
	to->page.nr_events = count;
	to->page.marks = (struct pmcd_marks){ .switches = draft->switches, .gaps = gaps,
					      .migrations = sched_getcpu() };
	to->page.marks.last_gap = perf->last_gap;
	if (draft->has_moved)
		pmcd_change_view(&perf->part, (struct pmcd__view){ &to->page, draft->words[0] });

	pmcd__barrier();
	to->page.window_reader = perf->token;
	to->page.totals_reader = gaps ? 0 : perf->token;
	/* Another thread may have found a gap meanwhile. */
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	if (gaps != __atomic_load_n(&perf->gaps, __ATOMIC_SEQ_CST))
		pmcd_revoke_terms(perf);
}

/* Sends the next inline read to pmcd_renew_terms(). */
void pmcd_revoke_terms(struct pmcd_perf_part *perf)
{
	for (size_t i = 0; i < ARRAY_SIZE(perf->own->pages); i++) {
		perf->own->pages[i].page.window_reader = 0;
		perf->own->pages[i].page.totals_reader = 0;
	}
	pmcd__barrier();
}

bool pmcd_renew_terms(struct pmcd_part *part)
{
	struct pmcd_perf_part *perf = (struct pmcd_perf_part *)part;
	struct draft draft;
	bool is_made;

	/* A signal handler that has interrupted this function reads by system call. */
	if (part->properties & PMCD_READS_BY_SYSCALL || !perf->own->is_original ||
	    !pmcd__is_me(perf->token) || perf->terms.is_busy)
		return false;
	perf->terms.is_busy = true;
	pmcd__barrier();
	pmcd_revoke_terms(perf);
	draft.has_moved = false;
	is_made = perf->has_pages ? draft_counters(perf, &draft) : draft_tsc(perf, &draft);
	if (is_made)
		publish(perf, &draft);
	pmcd__barrier();
	perf->terms.is_busy = false;
	return is_made;
}

/* Events that the program has stopped write no record of a switch, so a long step needs a look. */
static enum pmcd_trust confirm_tsc(struct pmcd_part *part, uint64_t tick)
{
	struct pmcd_perf_part *perf = (struct pmcd_perf_part *)part;
	uint64_t step = tick - perf->terms.last_tick;
	struct pmcd_totals totals SAME_COST;

	perf->terms.last_tick = tick;
	if (step < TICKS_ON_TRUST)
		return TERMS_HELD;
	pmcd_read_groups(perf, PMCD_ALL_CPUS, FOR_STOP, NULL, &totals);
	return totals.state || totals.marks.gaps != part->view.page->marks.gaps ? TERMS_FAILED :
										  KERNEL_CONFIRMS;
}

/* A thread that moved to a CPU of no known kind in the middle of a read would get a signal. */
static bool can_read_counters(struct pmcd_perf_part *perf)
{
	uint8_t online[MAX_CPUS / 8];

	if (!perf->has_pages || !perf->groups->events[0].page->cap_bit0_is_deprecated ||
	    pmcd_online_cpus(online))
		return false;
	for_each_cpu(cpu, online)
		if (!pmcd_has_cpu(pmcd_plan_for_cpu(&perf->plan, cpu)->kind->cpus, cpu))
			return false;

	/* Each kind has a counter for every event of its group. */
	perf->terms.fewest = PMCD_MAX_EVENTS;
	for (unsigned int kind = 0; kind < perf->plan.nr_kinds; kind++)
		if (perf->groups[kind].nr_events < perf->terms.fewest)
			perf->terms.fewest = perf->groups[kind].nr_events;
	return PMCD__READS_PERF && pmcd_prepare_guards(&perf->part);
}

/* The buffer is mapped read-only, so perf writes over old records, and its head never stops. */
static bool can_read_tsc(struct pmcd_perf_part *perf)
{
	const struct pmcd_events *events = &perf->plan.request.events;
	struct perf_event_attr attr = { .context_switch = 1, .task = 1 };

	for (unsigned int i = 0; i < events->count; i++)
		if (events->events[i].type != PMCD_TYPE_CLOCK ||
		    events->events[i].config != PMCD_CLOCK_TSC)
			return false;
	perf->terms.switches.cpu = -1;
	return !pmcd_group_add(&perf->terms.switches, &attr, &pmcd_perf_dummy, 0) &&
	       pmcd_group_map(&perf->terms.switches, 1, 2);
}

/* For a part in thread scope. This comes before it counts, as it takes thousands of events. */
bool pmcd_prepare_inline_reads(struct pmcd_perf_part *perf)
{
	return perf->plan.request.software ? can_read_tsc(perf) : can_read_counters(perf);
}

/*
 * Only a trial shows whether Arm's kernel.perf_user_access allows inline reads, and whether the
 * events are on counters that every kind of core has.
 */
void pmcd_try_inline_reads(struct pmcd_perf_part *perf)
{
	struct pmcd_part *part = &perf->part;

	part->properties &= ~PMCD_READS_BY_SYSCALL;
	part->is_watched = part->nr_terms > 1;
	part->confirm = perf->has_pages ? NULL : confirm_tsc;
	/* The thread may be switched out in a trial. */
	for (int trials = 0; trials < MOST_ATTEMPTS; trials++) {
		if (pmcd_renew_terms(part)) {
			/* The open's check of an inline read is to have terms of its own. */
			pmcd_revoke_terms(perf);
			return;
		}
	}
	part->properties |= PMCD_READS_BY_SYSCALL;
}
