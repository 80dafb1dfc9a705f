// SPDX-License-Identifier: MIT
/* A tree of regions, with a hash table that finds one by its parent and its name. */
#include <stdlib.h>
#include <string.h>

#include "lib/regions/settings.h"
#include "lib/regions/tree.h"

#define FEWEST_BUCKETS	16

const char pmcd_no_literal[1];

struct pmcd_region *pmcd_region_alloc(struct pmcd_region *parent, const char *name)
{
	size_t nr_terms = pmcd_region_plan.passes->count + 1, length = strlen(name) + 1;
	struct pmcd_region *region =
		calloc(1, sizeof(*region) + nr_terms * sizeof(*region->terms) + length);

	if (!region)
		return NULL;
	region->parent = parent;
	region->literal = pmcd_no_literal;
	region->name = memcpy(region->terms + nr_terms, name, length);
	region->depth = parent ? parent->depth + 1 : 0;
	return region;
}

bool pmcd_tree_init(struct pmcd_region_tree *tree)
{
	*tree = (struct pmcd_region_tree){
		pmcd_region_alloc(NULL, ""), calloc(FEWEST_BUCKETS, sizeof(*tree->buckets)),
		FEWEST_BUCKETS,
	};
	return tree->root && tree->buckets;
}

/* The hash is FNV-1a of the name, seeded with the parent's address. */
static struct pmcd_region **bucket_of(const struct pmcd_region_tree *tree,
				      const struct pmcd_region *parent, const char *name)
{
	uint32_t hash = (uintptr_t)parent >> 4;

	while (*name)
		hash = (hash ^ (unsigned char)*name++) * 16777619;
	return &tree->buckets[(hash ^ hash >> 16) & (tree->nr_buckets - 1)];
}

struct pmcd_region *pmcd_tree_find(const struct pmcd_region_tree *tree,
				   const struct pmcd_region *parent, const char *name)
{
	struct pmcd_region *region = *bucket_of(tree, parent, name);

	while (region && (region->parent != parent || strcmp(region->name, name)))
		region = region->same_hash;
	return region;
}

/* Each region comes before those inside it. Returns NULL after the last. */
struct pmcd_region *pmcd_tree_next(const struct pmcd_region *region)
{
	if (region->first_child)
		return region->first_child;
	while (region && !region->sibling)
		region = region->parent;
	return region ? region->sibling : NULL;
}

static void put_into_bucket(struct pmcd_region_tree *tree, struct pmcd_region *region)
{
	struct pmcd_region **bucket = bucket_of(tree, region->parent, region->name);

	region->same_hash = *bucket;
	*bucket = region;
}

static void grow(struct pmcd_region_tree *tree)
{
	struct pmcd_region **buckets = calloc(4 * tree->nr_buckets, sizeof(*buckets));

	if (!buckets)
		return;
	free(tree->buckets);
	tree->buckets = buckets;
	tree->nr_buckets *= 4;
	for_each_region(region, tree)
		put_into_bucket(tree, region);
}

/* Returns NULL if there is no memory. */
struct pmcd_region *pmcd_tree_add(struct pmcd_region_tree *tree, struct pmcd_region *parent,
				  const char *name)
{
	struct pmcd_region *region = pmcd_region_alloc(parent, name);

	if (!region)
		return NULL;
	if (2 * ++tree->nr_regions > tree->nr_buckets)
		grow(tree);
	put_into_bucket(tree, region);
	*(parent->last_child ? &parent->last_child->sibling : &parent->first_child) = region;
	parent->last_child = region;
	return region;
}

/* Adds @region to @row, and takes the cost of the begins and ends off on the way. */
static bool add_up(struct pmcd_report *report, struct pmcd_row *row,
		   const struct pmcd_region *region)
{
	const struct pmcd_pass *pass = report->plan->passes;

	row->calls += region->samples + region->recursions + region->invalid;
	row->invalid += region->invalid;
	row->unended += region->unended;
	row->stray_ends += region->stray_ends;
	for (unsigned int i = 0; i < pass->count; i++) {
		struct pmcd_series *series = pmcd_need_series(report, row, pass->columns[i]);
		int64_t count = region->terms[i].sum - region->samples * region->terms[i].inner;

		if (!series)
			return false;
		if (isnan(series->figure.value))
			series->figure.value = 0;
		series->figure.value += count > 0 ? count : 0;
	}
	return true;
}

/*
 * Adds @tree to @report. @open is the region that its thread is still in. That region and those
 * round it count as lacking their end. Returns false if memory ran out.
 */
bool pmcd_tree_report(struct pmcd_report *report, const struct pmcd_region_tree *tree,
		      const struct pmcd_region *open)
{
	const struct pmcd_region *open_at[MOST_DEPTH + 2] = { };
	struct pmcd_row *row = &report->root;

	report->kind = OF_REGIONS;
	report->plan = &pmcd_region_plan;
	for (; open; open = open->parent)
		open_at[open->depth] = open;
	for_each_region(region, tree) {
		while (row->depth >= region->depth)
			row = row->parent;
		row = pmcd_need_row(report, (struct pmcd_row){ row, region->name });
		if (!row || !add_up(report, row, region))
			return false;
		if (open_at[region->depth] == region && !(region->state & REGION_INHERITED)) {
			row->calls++;
			row->invalid++;
			row->unended += 1 + (region->state & ~REGION_FLAGS);
		}
	}
	return true;
}

void pmcd_tree_free(struct pmcd_region_tree *tree)
{
	for (size_t i = 0; tree->buckets && i < tree->nr_buckets; i++) {
		for (struct pmcd_region *region = tree->buckets[i], *next; region; region = next) {
			next = region->same_hash;
			free(region);
		}
	}
	free(tree->buckets);
	free(tree->root);
}
