/* SPDX-License-Identifier: MIT */
/* The library's own side of a set. Except for opening and closing, all is safe in a signal handler. */
#ifndef PMCD_SETS_H
#define PMCD_SETS_H

#include "lib/shim/part/part.h"

/* Those for counters, for time, and for the kernel's events. */
#define MOST_PARTS	3

/**
 * struct pmcd - a set
 * @head: what the inline reads see
 * @nr_parts: the length of @parts
 * @parts: from the inside of a measurement outwards. The inline code reads the first.
 * @time: the one of those that counts time, or NULL
 * @time_term: the index of its term
 * @nr_direct: how many of the first events are counters that have the term of the same index
 * @is_one_part: whether every event has the term of the same index, in the first part
 * @scope: as opened
 * @properties: those of all parts together
 * @id: a number that no other set of this process has
 * @term_of: the index of each event's term, where the parts' terms follow each other
 * @events: as opened
 */
struct pmcd {
	struct pmcd__head head;
	unsigned int nr_parts;
	struct pmcd_part *parts[MOST_PARTS];
	struct pmcd_part *time;
	unsigned int time_term;
	unsigned int nr_direct;
	bool is_one_part;
	enum pmcd_scope scope;
	unsigned int properties;
	uint64_t id;
	uint8_t term_of[PMCD_MAX_EVENTS];
	struct pmcd_event_list events;
};

int pmcd_make_config(const struct pmcd_options *given, uint8_t cpus[MAX_CPUS / 8],
		     struct pmcd_config *config);
bool pmcd_inline_read_agrees(const struct pmcd *set, struct pmcd_part *part);

/* invalid.c */
extern const char pmcd_lost_file[], pmcd_foreign_reader[];
const char *pmcd_explain_gap(uint32_t gap);
const char *pmcd_explain_state(uint32_t state);

#endif
