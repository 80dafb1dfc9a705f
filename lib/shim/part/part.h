/* SPDX-License-Identifier: MIT */
/*
 * A set has one part for each way in which its events are counted: by the module, through perf,
 * or by the clock. Once a part is open, nothing but its table of operations knows which way it is.
 */
#ifndef PMCD_PART_H
#define PMCD_PART_H

#include "lib/base/extras.h"
#include "lib/shim/names/names.h"

/* How often a read is tried inline before it asks the kernel. A stepping debugger spoils each. */
#define MOST_ATTEMPTS		4

/* Beside enum pmcd_gap. */
#define GAP_OFF_COUNTERS	0x100	/* perf gave the counters to other events */
#define GAP_CPU_ENDED		0x101	/* perf has ended the events of a CPU */
#define GAP_UNWATCHED		0x102	/* a privileged exec could have gone unnoticed */
#define GAP_STOPPED		0x103	/* the program has stopped perf's events */
#define GAP_CLOCK		0x104	/* the CPU's clock has left Linux's */

/* Beside PMCD_STATE_*: the kernel could not be asked. */
#define STATE_UNREAD		(1U << 31)

/* What a part is to count. */
struct pmcd_request {
	struct pmcd_events events;	/* those of the set's that belong to this part */
	struct pmcd_config config;	/* the set's scope, flags, CPUs and task */
	struct pmcd_extras extras;
	int fd;				/* an open file of the device, or -1 */
	enum pmcd_why_not_module why_not;
};

enum pmcd_trust { TERMS_FAILED, TERMS_HELD, KERNEL_CONFIRMS };

/* The beginning of each way's own structure. */
struct pmcd_part {
	const struct pmcd_way *way;
	struct pmcd__view view;		/* see pmcd_change_view() */
	unsigned int nr_terms;		/* how many counts it gives */
	unsigned int properties;
	bool is_watched;		/* whether the page is a struct pmcd__watched_page */
	struct pmcd__head *head;	/* the set's, if the inline code reads this part */
	unsigned int guard_size;	/* in bytes, if the first term's place has a guard */
	struct pmcd_times times;	/* if it takes turns, as of its latest read */
	uint64_t rough_ns;		/* a shorter measurement of it is rough */
	/* If the word may fail to change, this says whether the terms held for a first value. */
	enum pmcd_trust (*confirm)(struct pmcd_part *part, uint64_t value);
};

enum pmcd_purpose { FOR_TOTALS, FOR_START, FOR_STOP };

/**
 * struct pmcd_way - the operations of a part. All but @close are safe in a signal handler.
 * @renew: makes terms for the calling thread, and returns whether it could. If any counter has
 *	changed its place, the view gets another page. It is NULL if the kernel keeps the terms.
 * @try_totals: gets the caller's totals in the quickest way, and returns whether that worked
 * @read: works as PMCD_IOC_READ does, and returns 0 or a negative errno. For totals it may leave
 *	out the marks of switches and migrations. errno is left alone.
 * @prepare_window: gets ready for a window of the calling thread, and returns PMCD_STATE_*
 * @is_cut_short: tells whether a privileged program has gone uncounted. It may be NULL.
 * @close: frees the part
 */
struct pmcd_way {
	bool (*renew)(struct pmcd_part *part);
	bool (*try_totals)(struct pmcd_part *part, uint64_t *counts);
	int (*read)(struct pmcd_part *part, int cpu, enum pmcd_purpose purpose,
		    struct pmcd_totals *totals);
	uint32_t (*prepare_window)(struct pmcd_part *part);
	bool (*is_cut_short)(struct pmcd_part *part);
	void (*close)(struct pmcd_part *part);
};

/* It names no reader, so it sends every inline read to the library. */
extern const struct pmcd__view pmcd_blank_view;

static inline struct pmcd__view pmcd_view_of(const struct pmcd_page *page)
{
	return (struct pmcd__view){ page, (const struct pmcd__word *)&page->seq };
}

/* What the further words of a watched page add up to now. */
static inline uint32_t pmcd_sum_words(const struct pmcd_page *page)
{
	const struct pmcd__word *const *words = pmcd__watched(page)->words;
	uint32_t sum, i;

	pmcd__barrier();
	sum = words[1]->seq + words[2]->seq + words[3]->seq;
	for (i = PMCD__UNROLLED; pmcd__unlikely(i < page->nr_events); i++)
		sum += words[i]->seq;
	pmcd__barrier();
	return sum;
}

/* Whether the kernel's words are as they were when the page had @seq and @sum. */
static inline bool pmcd_is_unchanged(const struct pmcd_part *part, struct pmcd__view view,
				     uint32_t seq, uint32_t sum)
{
	return pmcd__word_is(view.word, seq) &&
	       (!part->is_watched || pmcd_sum_words(view.page) == sum);
}

static inline uint32_t pmcd_kept_sum(const struct pmcd_part *part, const struct pmcd_page *page)
{
	return part->is_watched ? pmcd__watched(page)->sums[0] : 0;
}

/* Returns whether the page names the calling thread as its reader. */
static inline bool pmcd_fill_ticket(const struct pmcd_part *part, struct pmcd__ticket *ticket)
{
	struct pmcd__view view = pmcd__load_view(&part->view);
	uint32_t seq = view.page->seq, sum;

	pmcd__barrier();
	if (pmcd__unlikely(!pmcd__is_me(view.page->window_reader)))
		return false;
	sum = pmcd_kept_sum(part, view.page);
	pmcd__barrier();
	ticket->view = view;
	ticket->seq = seq;
	ticket->sum = sum;
	ticket->first_place = view.page->terms[0].place + part->guard_size;
	return true;
}

/* The same, and whether the terms are up to date. */
static inline bool pmcd_try_ticket(const struct pmcd_part *part, struct pmcd__ticket *ticket)
{
	return pmcd_fill_ticket(part, ticket) &&
	       pmcd__likely(pmcd_is_unchanged(part, ticket->view, ticket->seq, ticket->sum));
}

/* Returns whether the calling thread may read the part inline, by @ticket. */
static inline bool pmcd_take_ticket(struct pmcd_part *part, struct pmcd__ticket *ticket)
{
	return pmcd_try_ticket(part, ticket) ||
	       ((!part->way->renew || part->way->renew(part)) && pmcd_fill_ticket(part, ticket));
}

void pmcd_change_view(struct pmcd_part *part, struct pmcd__view view);
bool pmcd_try_page(struct pmcd_part *part, enum pmcd_purpose purpose,
		   struct pmcd__reading *readings, struct pmcd_marks *marks);
bool pmcd_try_totals(struct pmcd_part *part, uint64_t *counts);

/* time.c. As for each way, the caller closes *@part if that is not NULL, also after a failure. */
int pmcd_open_time_part(struct pmcd_part **part, const struct pmcd_config *config);
bool pmcd_time_between(struct pmcd_part *part, const struct pmcd__reading *before,
		       const struct pmcd__reading *after, uint64_t *ns);

#endif
