// SPDX-License-Identifier: MIT
/* A tree of regions, in which one is found by its parent and its name. */
#include "lib/regions/regions.h"

const char pmcd_no_literal[1];

struct pmcd_region *pmcd_region_alloc(struct pmcd_region *parent, const char *name)
{
	size_t terms_size = pmcd_region_settings.nr_terms * sizeof(struct pmcd_region_term);
	size_t nr_turns = pmcd_takes_turns() ? pmcd_region_settings.plan.nr_columns : 0;
	size_t length = strlen(name) + 1;
	struct pmcd_region *region = calloc(1, sizeof(*region) + terms_size +
					       nr_turns * sizeof(*region->turns) + length);

	if (!region)
		return NULL;
	region->parent = parent;
	region->literal = pmcd_no_literal;
	region->turns = (struct pmcd_turns *)((char *)region->terms + terms_size);
	region->name = memcpy(region->turns + nr_turns, name, length);
	region->depth = parent ? parent->depth + 1 : 0;
	return region;
}

/* Returns the link that leads to that region, or that would. */
static struct pmcd_region **link_to(struct pmcd_region_tree *tree, const struct pmcd_region *parent,
				    const char *name)
{
	uint32_t hash = pmcd_hash((uintptr_t)parent, name);
	struct pmcd_region **link = &tree->root;

	for (; *link && ((*link)->parent != parent || strcmp((*link)->name, name)); hash >>= 1)
		link = &(*link)->branches[hash & 1];
	return link;
}

struct pmcd_region *pmcd_tree_find(struct pmcd_region_tree *tree, const struct pmcd_region *parent,
				   const char *name)
{
	return *link_to(tree, parent, name);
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

/* Returns NULL if there is no memory. */
struct pmcd_region *pmcd_tree_add(struct pmcd_region_tree *tree, struct pmcd_region *parent,
				  const char *name)
{
	struct pmcd_region *region = pmcd_region_alloc(parent, name);

	if (!region)
		return NULL;
	pmcd_region_lock();
	tree->nr_regions++;
	*link_to(tree, parent, name) = region;
	*(parent->last_child ? &parent->last_child->sibling : &parent->first_child) = region;
	parent->last_child = region;
	pmcd_region_unlock();
	return region;
}

/* Frees the regions inside it too. */
void pmcd_region_free(struct pmcd_region *region)
{
	while (region && region->first_child) {
		struct pmcd_region *child = region->first_child;

		region->first_child = child->sibling;
		pmcd_region_free(child);
	}
	if (region)
		free(region->gates);
	free(region);
}
