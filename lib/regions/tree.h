/* SPDX-License-Identifier: MIT */
#ifndef PMCD_REGIONS_TREE_H
#define PMCD_REGIONS_TREE_H

#include "lib/results/model.h"

#define MOST_DEPTH	256

/**
 * struct pmcd_region_term - one event of one region
 * @start: the thread's count at the begin of the sample that is under way
 * @sum: the sum of the valid samples, each of which still includes @inner
 * @outer: what a begin and an end add to the regions round them
 * @inner: what they add to their own region
 */
struct pmcd_region_term {
	uint64_t start;
	uint64_t sum;
	uint64_t outer;
	uint64_t inner;
};

/* Flags in &pmcd_region.state. The lower bits count the region's open recursive calls. */
#define REGION_SPOILT		(1ULL << 62)	/* the sample under way is invalid */
#define REGION_INHERITED	(1ULL << 63)	/* it was begun before a fork */
#define REGION_FLAGS		(REGION_SPOILT | REGION_INHERITED)

/**
 * struct pmcd_region - one name, at one place in a tree
 * @parent: the region round it, or NULL for the root
 * @literal: the address of its name in read-only memory, or else pmcd_no_literal
 * @compared: @name if the caller's text has to be compared with that, or NULL
 * @state: 0 if its next end is an ordinary one; see REGION_FLAGS
 * @samples: how many samples are in the sums
 * @recursions: how often it was begun directly inside itself, which is no sample of its own
 * @invalid: how many samples were left out
 * @unended: how many of those, and of @recursions, lacked their end
 * @stray_ends: how often it was ended in @parent without having been begun
 * @name: a copy of the name
 * @depth: 0 for the root
 * @catches_all: it stands for all regions beyond a limit, and for the regions inside those
 * @first_child: begins the list of the regions inside it, in the order of their first begins
 * @last_child: the end of that list
 * @sibling: the next in that list
 * @same_hash: the next in its bucket
 * @terms: one for each event, and at least two
 */
struct pmcd_region {
	struct pmcd_region *parent;
	const char *literal;
	const char *compared;
	uint64_t state;
	uint64_t samples;
	uint64_t recursions;
	uint64_t invalid;
	uint64_t unended;
	uint64_t stray_ends;
	const char *name;
	unsigned int depth;
	bool catches_all;
	struct pmcd_region *first_child;
	struct pmcd_region *last_child;
	struct pmcd_region *sibling;
	struct pmcd_region *same_hash;
	struct pmcd_region_term terms[];
};

/* The regions of a thread. */
struct pmcd_region_tree {
	struct pmcd_region *root;
	struct pmcd_region **buckets;
	size_t nr_buckets;
	size_t nr_regions;
};

extern const char pmcd_no_literal[];

struct pmcd_region *pmcd_region_alloc(struct pmcd_region *parent, const char *name);
bool pmcd_tree_init(struct pmcd_region_tree *tree);
struct pmcd_region *pmcd_tree_find(const struct pmcd_region_tree *tree,
				   const struct pmcd_region *parent, const char *name);
struct pmcd_region *pmcd_tree_add(struct pmcd_region_tree *tree, struct pmcd_region *parent,
				  const char *name);
struct pmcd_region *pmcd_tree_next(const struct pmcd_region *region);
bool pmcd_tree_report(struct pmcd_report *report, const struct pmcd_region_tree *tree,
		      const struct pmcd_region *open);
void pmcd_tree_free(struct pmcd_region_tree *tree);

#define for_each_region(region, tree) \
	for (struct pmcd_region *region = (tree)->root; (region = pmcd_tree_next(region));)

#endif
