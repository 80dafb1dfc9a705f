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
	size_t nr_terms = pmcd_region_settings.nr_events + 1, length = strlen(name) + 1;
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

/* Adds @part to @sum, and takes the cost of the begins and ends off on the way. */
static void add_up(struct pmcd_region *sum, const struct pmcd_region *part)
{
	sum->samples += part->samples;
	sum->recursions += part->recursions;
	sum->invalid += part->invalid;
	sum->unended += part->unended;
	sum->stray_ends += part->stray_ends;
	for (unsigned int i = 0; i < pmcd_region_settings.nr_events; i++) {
		int64_t count = part->terms[i].sum - part->samples * part->terms[i].inner;

		sum->terms[i].sum += count > 0 ? count : 0;
	}
}

/*
 * Adds the tree @from to @into. @open is the region that @from's thread is still in, or NULL. That
 * region and those round it count as lacking their end. Returns false if memory ran out.
 */
bool pmcd_tree_merge(struct pmcd_region_tree *into, const struct pmcd_region_tree *from,
		     const struct pmcd_region *open)
{
	const struct pmcd_region *open_at[MOST_DEPTH + 2] = { };
	struct pmcd_region *sum = into->root;

	for (; open; open = open->parent)
		open_at[open->depth] = open;
	for_each_region(part, from) {
		while (sum->depth >= part->depth)
			sum = sum->parent;
		sum = pmcd_tree_find(into, sum, part->name) ?: pmcd_tree_add(into, sum, part->name);
		if (!sum)
			return false;
		add_up(sum, part);
		if (open_at[part->depth] == part && !(part->state & REGION_INHERITED)) {
			sum->invalid++;
			sum->unended += 1 + (part->state & ~REGION_FLAGS);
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
