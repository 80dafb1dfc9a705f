// SPDX-License-Identifier: MIT
#include <string.h>

#include "base/files.h"
#include "base/util.h"
#include "results/tree.h"

/* This is one level deeper than the library ever writes. */
#define MOST_DEPTH	258

static struct region *new_region(const struct tree *tree, struct region *parent, const char *name)
{
	struct region *region =
		must(calloc(1, sizeof(*region) + tree->nr_events * sizeof(*region->events)));

	region->name = must(strdup(name));
	region->parent = parent;
	if (!parent)
		return region;
	region->depth = parent->depth + 1;
	*(parent->last_child ? &parent->last_child->sibling : &parent->first_child) = region;
	parent->last_child = region;
	parent->children = parent->children ?: must(json_object());
	json_object_set_new(parent->children, name, json_integer((intptr_t)region));
	return region;
}

static struct region *child_of(const struct tree *tree, const struct file *file,
			       struct region *parent, const char *name)
{
	intptr_t known = json_integer_value(json_object_get(parent->children, name));

	if (parent->depth == MOST_DEPTH)
		refuse(file, "has regions deeper than %d: give the file as pmcdirect wrote it",
		       MOST_DEPTH);
	return known ? (struct region *)known : new_region(tree, parent, name);
}

/* A name may contain slashes, so the path is split only if the record has no usable depth. */
static struct region *find_region(const struct tree *tree, const struct file *file,
				  const json_t *record, struct region *previous)
{
	struct region *region = tree->root;
	char *path, *rest;

	if (json_object_get(record, "depth") &&
	    number_in(file, record, "depth") <= previous->depth) {
		while (previous->depth > number_in(file, record, "depth"))
			previous = previous->parent;
		return child_of(tree, file, previous, text_in(file, record, "name"));
	}
	path = must(strdup(text_in(file, record, "path")));
	for (rest = path; rest;)
		region = child_of(tree, file, region, strsep(&rest, "/"));
	free(path);
	return region;
}

static void take_events(struct tree *tree, const struct file *file, json_t *counts)
{
	const char *event;
	json_t *count;

	if (!json_object_size(counts) || json_object_size(counts) > PMCD_MAX_EVENTS)
		refuse(file, "has no events, or too many: give the file as pmcdirect wrote it");
	json_object_foreach(counts, event, count)
		tree->events[tree->nr_events++] = must(strdup(event));
	tree->first_path = file->path;
	tree->root = new_region(tree, NULL, "");
}

static void add_record(const struct tree *tree, const struct file *file, struct region *region,
		       const json_t *record, char *process)
{
	const json_t *counts = member(file, record, "counts", JSON_OBJECT);
	const json_t *own = json_object_get(record, "own");

	region->has_own = own;
	region->calls += number_in(file, record, "calls");
	region->invalid += number_in(file, record, "invalid");
	for (unsigned int i = 0; i < tree->nr_events; i++) {
		struct region_event *event = &region->events[i];
		double count;

		if (json_object_size(counts) != tree->nr_events ||
		    !json_object_get(counts, tree->events[i]))
			refuse(file, "has other events than '%s': give each process the same "
			       "PMCDIRECT_EVENTS",
			       tree->first_path);
		count = number_in(file, counts, tree->events[i]);
		event->sum += count;
		if (own)
			event->own += number_in(file, own, tree->events[i]);
		if (!region->nr_files || count < event->least)
			event->least = count;
		if (!region->nr_files || count > event->most) {
			event->most = count;
			event->most_in = process;
		}
	}
	region->nr_files++;
}

static char *name_process(const struct file *file)
{
	const json_t *rank = json_object_get(file->first, "rank");
	char *name;

	if (!json_is_real(rank))
		return must(strdup(last_part_of(file->path)));
	return must(asprintf(&name, "rank %.0f", json_real_value(rank)) < 0 ? NULL : name);
}

/* @tree starts as zeros, and keeps nothing of the file's JSON. */
void merge_regions(struct tree *tree, const struct file *file)
{
	char *process = name_process(file);
	json_t *records, *record;
	struct region *region = NULL;
	size_t i;

	if (file->kind != REGIONS)
		refuse(file, "has %s: give the files that PMCDIRECT_OUTPUT names",
		       name_of_kind(file->kind));
	records = member(file, file->first, "regions", JSON_ARRAY);
	json_array_foreach(records, i, record) {
		if (!tree->root)
			take_events(tree, file, member(file, record, "counts", JSON_OBJECT));
		region = find_region(tree, file, record, region ?: tree->root);
		add_record(tree, file, region, record, process);
	}
	tree->nr_files++;
}

/* Each region comes before those inside it. Returns NULL after the last. */
struct region *next_region(const struct region *region)
{
	if (region && region->first_child)
		return region->first_child;
	while (region && !region->sibling)
		region = region->parent;
	return region ? region->sibling : NULL;
}

/* Returns the region's extent. */
static double add_up(struct region *region, unsigned int index)
{
	struct region_event *event = &region->events[index];
	double inside = 0;

	for (struct region *child = region->first_child; child; child = child->sibling)
		inside += add_up(child, index);
	event->extent = event->sum > inside ? event->sum : inside;
	if (!region->has_own)
		event->own = event->extent - inside;
	return event->extent;
}

/* Call this once, after the last file has been merged. */
void finish_merging(struct tree *tree, const struct file *last)
{
	if (!tree->root)
		refuse(last, "has no regions: let the program reach a pmcd_region_end()");
	for (unsigned int i = 0; i < tree->nr_events; i++)
		add_up(tree->root, i);
}

/* The caller frees it. */
char *path_of(const struct region *region)
{
	char *outer, *path;

	if (region->depth <= 1)
		return must(strdup(region->name));
	outer = path_of(region->parent);
	must(asprintf(&path, "%s/%s", outer, region->name) < 0 ? NULL : path);
	free(outer);
	return path;
}
