/* SPDX-License-Identifier: MIT */
/* The library's side of a set. All but opening and closing is safe in a signal handler. */
#ifndef PMCD_SETS_H
#define PMCD_SETS_H

#include "lib/shim/part/part.h"

/* Those for counters, for time, for the kernel's events, and for those of the whole machine. */
#define MOST_PARTS	4

/* The parts go from the inside of a measurement outwards, and their terms are numbered in turn. */
struct pmcd {
	struct pmcd__head head;			/* what the inline code sees of the first part */
	unsigned int nr_parts;
	struct pmcd_part *parts[MOST_PARTS];
	unsigned int first_term[MOST_PARTS + 1];
	struct pmcd_part *time;			/* the part that counts time, or NULL */
	unsigned int time_term;
	struct pmcd_part *machine;		/* the last part, if that is for the machine */
	bool is_plain;				/* whether it has neither of these, nor a sum */
	bool is_simple;				/* whether it has one part, whose words tell all */
	bool is_one_part;			/* whether its events are the first part's terms */
	unsigned int nr_direct;			/* how many first events are that part's counters */
	enum pmcd_scope scope;
	unsigned int properties;
	uint64_t id;				/* no other set of this process has it */
	uint8_t term_of[PMCD_MAX_EVENTS];	/* for each of @events.all */
	struct pmcd_event_list events;
};

int pmcd_make_config(const struct pmcd_options *given, bool needs_counters,
		     uint8_t cpus[MAX_CPUS / 8], struct pmcd_config *config);
bool pmcd_inline_read_agrees(const struct pmcd *set, struct pmcd_part *part);

/* read.c */
void pmcd_add_up(const struct pmcd_event_list *list, unsigned int n, const uint64_t *all,
		 uint64_t *counts);

/* invalid.c */
extern const char pmcd_lost_file[], pmcd_foreign_reader[];
const char *pmcd_explain_gap(uint32_t gap);
const char *pmcd_explain_state(uint32_t state);

#endif
