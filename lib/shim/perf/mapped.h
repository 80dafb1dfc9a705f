/* SPDX-License-Identifier: MIT */
/* Reads counters with no system call, by the protocol of perf's mapped pages. */
#ifndef PMCD_PERF_MAPPED_H
#define PMCD_PERF_MAPPED_H

#include "lib/shim/perf/part.h"
#include "lib/shim/perf/revoked.h"

/* Linux gives 32-bit Arm programs no such access. */
#ifdef __arm__
#define CAN_READ_PAGES	false
#else
#define CAN_READ_PAGES	true
#endif

/* In &perf_event_attr.config1, it asks for that access. */
#ifdef __aarch64__
#define PERF_USER_READ	2
#else
#define PERF_USER_READ	0
#endif

void pmcd_map_pages(struct pmcd_part *part);
void pmcd_check_pages(struct pmcd_part *part);
bool pmcd_read_pages(struct pmcd_part *part, struct pmcd_totals *totals);

/* Returns whether the event is on a counter that may be read. The caller checks @page->lock. */
PMCD_INLINE bool pmcd_add_count(const struct pmcd_mapping *mapping,
				const volatile struct perf_event_mmap_page *page, uint64_t *count)
{
	uint32_t slot = page->index - 1;
	unsigned int unused_bits;
	uint64_t value;

	/* An index of zero, for no counter, becomes bit 63. */
	if (!(mapping->safe_slots >> slot % 64 & 1) || !pmcd_try_counter(slot, &value))
		return false;
	unused_bits = -page->pmc_width % 64U;
	*count += ((int64_t)(value << unused_bits) >> unused_bits) + page->offset;
	return true;
}

PMCD_INLINE bool pmcd_missed_time(const struct pmcd_mapping *mapping,
				  const volatile struct perf_event_mmap_page *leader)
{
	return leader->time_enabled - leader->time_running != mapping->idle;
}

/*
 * One attempt, for the thread whose token is in *@reader. Returns whether it worked. Then
 * *@seq is a number that changes whenever the thread is switched out.
 */
PMCD_INLINE bool pmcd_try_pages(const struct pmcd_mapping *mapping, const unsigned long *reader,
				uint64_t *counts, uint32_t *seq)
{
	const volatile struct perf_event_mmap_page *leader;

	if (!CAN_READ_PAGES || !pmcd__is_me(*reader))
		return false;
	leader = mapping->leader;
	*seq = leader->lock;
	if (!leader->index || pmcd_missed_time(mapping, leader))
		return false;

	for (unsigned int i = 0; i < mapping->nr_terms; i++) {
		const volatile struct perf_event_mmap_page *page = mapping->terms[i].page;
		uint32_t lock = page ? page->lock : 0;

		counts[i] = mapping->terms[i].base;
		if (page && (!pmcd_add_count(mapping, page, &counts[i]) || page->lock != lock))
			return false;
	}
	return leader->lock == *seq;
}

/* The same for the total of a set whose only event is the leader, in fewer instructions. */
PMCD_INLINE bool pmcd_try_lone_page(const struct pmcd_mapping *mapping, uint64_t *count)
{
	const volatile struct perf_event_mmap_page *page = mapping->leader;
	uint64_t total;
	uint32_t lock;

	if (!CAN_READ_PAGES || !pmcd__is_me(mapping->totals_reader) || !mapping->is_lone)
		return false;
	lock = page->lock;
	total = mapping->terms[0].base;
	if (pmcd_missed_time(mapping, page) || !pmcd_add_count(mapping, page, &total))
		return false;
	*count = total;
	return page->lock == lock;
}

#endif
