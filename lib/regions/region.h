/* SPDX-License-Identifier: MIT */
/* The regions of one thread, as they are while it runs. */
#ifndef PMCD_REGIONS_REGION_H
#define PMCD_REGIONS_REGION_H

#include "lib/results/model.h"

#define MOST_DEPTH	256
/* A term for each event of a set, and one for the wall clock. */
#define MOST_TERMS	(PMCD_MAX_EVENTS + 1)

/**
 * struct pmcd_region_term - one event of one region
 * @start: in a call, the thread's count at its begin less @sum. So an end sets @sum anew, and
 *	another thread gets the right total whether or not it has done so yet.
 * @sum: the sum of the valid samples, each of which still includes @inner
 * @outer: what a begin and an end add to the regions round them
 * @inner: what they add to their own region
 * @surcharge: by how much a call that begins by a detour costs more than @outer and a usual detour
 * @pending: the sum of the finished calls of the region inside this call of itself
 * @others_start: in a watched call, what the other threads had counted at its begin
 * @others: the sum of what they counted during the samples
 */
struct pmcd_region_term {
	uint64_t start;
	uint64_t sum;
	uint64_t outer;
	uint64_t inner;
	uint64_t surcharge;
	uint64_t pending;
	uint64_t others_start;
	uint64_t others;
};

/* The parts of &pmcd_region.state, which is about the call under way. */
#define REGION_LEVEL		((1UL << 26) - 1)	/* how many of its own are open inside it */
#define REGION_IN_GATES		(1UL << 26)		/* the whole machine is read for it */
#define REGION_HAS_NESTED	(1UL << 27)		/* it has had such calls */
#define REGION_HAS_LOOSE	(1UL << 28)		/* it is the home of a loose call */
#define REGION_WATCHED		(1UL << 29)		/* other threads are read for it */
#define REGION_SPOILT		(1UL << 30)		/* its sample is invalid */
#define REGION_INHERITED	(1UL << 31)		/* it was begun before a fork */

/**
 * struct pmcd_region_tally - what has become of a region's calls
 * @samples: how many are in the terms' sums
 * @recursions: how many more are in those sums, having been inside a call of the same region
 * @earlier: how many have been moved from those two to the region's turns
 * @invalid: how many are left out
 * @unended: how many lacked their end
 * @stray_ends: how often it was ended in its parent without having been begun
 * @overlaps: how many calls inside it have outlasted the call that they began in
 * @detours: how many detours were taken directly inside it
 * @odd_detours: how many of those differ from the one whose cost is measured
 * @quantities: what pmcd_region_add() has declared directly inside it
 */
struct pmcd_region_tally {
	uint64_t samples;
	uint64_t recursions;
	uint64_t earlier;
	uint64_t invalid;
	uint64_t unended;
	uint64_t stray_ends;
	uint64_t overlaps;
	uint64_t detours;
	uint64_t odd_detours;
	double quantities[MOST_QUANTITIES];
};

/**
 * struct pmcd_region - one name, at one place in a tree
 * @parent: the region round it, or NULL for the root
 * @literal: the address of its name in memory that never changes, or else pmcd_no_literal
 * @compared: @name if the caller's text has to be compared with that, or NULL
 * @state: 0 if its next end is an ordinary one; see REGION_LEVEL
 * @tally: its calls
 * @nested: how many calls of it have begun inside the call under way
 * @nested_done: how many of those are in the terms' pending sums
 * @frame_level: the level of the innermost of those that has a frame, or 0
 * @frame_stack: where the stack was at the begin of that one, or 0
 * @watched_since: the time of the begin of a watched call
 * @watched_time: the time that those calls have taken
 * @watching_time: the time that reading the other threads has taken
 * @is_unwatched: whether that has been given up
 * @knows_surcharge: whether that of its terms has been measured
 * @has_collided: whether its literal has found another name in its slot of the cache
 * @is_spanning: whether the group of events has changed during the latest call
 * @catches_all: it stands for all regions beyond a limit, and for the regions inside those
 * @group: the group of events that its terms are of
 * @turns: where groups take turns, what each column has counted before the terms' samples
 * @gates: what the whole machine has counted in it, or NULL; see machine.c
 * @name: a copy of the name
 * @depth: 0 for the root
 * @first_child: begins the list of the regions inside it, in the order of their first begins
 * @last_child: the end of that list
 * @sibling: the next in that list
 * @branches: further regions of the thread, by the bits of their hashes
 * @terms: see &pmcd_region_settings.nr_terms
 */
struct pmcd_region {
	struct pmcd_region *parent;
	const char *literal;
	const char *compared;
	unsigned long state;
	struct pmcd_region_tally tally;
	uint64_t nested;
	uint64_t nested_done;
	unsigned long frame_level;
	uintptr_t frame_stack;
	uint64_t watched_since;
	uint64_t watched_time;
	uint64_t watching_time;
	bool is_unwatched;
	bool knows_surcharge;
	bool has_collided;
	bool is_spanning;
	bool catches_all;
	unsigned int group;
	struct pmcd_turns *turns;
	struct pmcd_gates *gates;
	const char *name;
	unsigned int depth;
	struct pmcd_region *first_child;
	struct pmcd_region *last_child;
	struct pmcd_region *sibling;
	struct pmcd_region *branches[2];
	struct pmcd_region_term terms[];
};

/* The root is also where the search for a name begins. */
struct pmcd_region_tree {
	struct pmcd_region *root;
	size_t nr_regions;
};

#endif
