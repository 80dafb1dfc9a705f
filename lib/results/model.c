// SPDX-License-Identifier: MIT
/* The rows and series of a report: finding them, adding them, and merging two reports. */
#define _GNU_SOURCE
#include <search.h>

#include "lib/results/model.h"

#define ORDER(a, b)	(((a) > (b)) - ((a) < (b)))

const char pmcd_below_overhead[] = "it is smaller than the overhead of measuring";

static int by_key(const void *left, const void *right)
{
	const struct pmcd_row *a = left, *b = right;

	return ORDER((uintptr_t)a->parent, (uintptr_t)b->parent) ?: strcmp(a->name, b->name) ?:
	       ORDER(a->value, b->value) ?: ORDER(a->namesake, b->namesake) ?:
	       strcmp(a->parameter ?: "", b->parameter ?: "");
}

/* Returns NULL after the last. */
struct pmcd_row *pmcd_next_row(const struct pmcd_row *row)
{
	if (row->first_child)
		return row->first_child;
	while (row && !row->sibling)
		row = row->parent;
	return row ? row->sibling : NULL;
}

/* @key has the fields that tell rows apart. Returns NULL if there is no such row. */
struct pmcd_row *pmcd_find_row(const struct pmcd_report *report, struct pmcd_row key)
{
	struct pmcd_row **found = tfind(&key, &report->index, by_key);

	return found ? *found : NULL;
}

/* Finds that row, or else adds it with copies of the texts. */
struct pmcd_row *pmcd_need_row(struct pmcd_report *report, struct pmcd_row key)
{
	struct pmcd_row *row = pmcd_find_row(report, key), *parent = key.parent;
	size_t name_size = strlen(key.name) + 1, parameter_size = strlen(key.parameter ?: "") + 1;
	char *texts;

	if (row)
		return row;
	row = malloc(sizeof(*row) + name_size + parameter_size);
	if (!row)
		return NULL;
	texts = (char *)(row + 1);
	*row = (struct pmcd_row){
		parent, memcpy(texts, key.name, name_size),
		key.parameter ? memcpy(texts + name_size, key.parameter, parameter_size) : NULL,
		key.value, key.namesake, parent->depth + 1, .bytes = key.bytes
	};
	if (!tsearch(row, &report->index, by_key)) {
		free(row);
		return NULL;
	}
	*(parent->last_child ? &parent->last_child->sibling : &parent->first_child) = row;
	parent->last_child = row;
	return row;
}

/* The names from the outermost on, with slashes between. The caller frees it. */
char *pmcd_path_of(const struct pmcd_row *row)
{
	size_t size = 0;
	char *path;

	for (const struct pmcd_row *outer = row; outer->parent; outer = outer->parent)
		size += strlen(outer->name) + 1;
	path = calloc(size ?: 1, 1);
	for (char end = 0; path && row->parent; row = row->parent, end = '/') {
		path[--size] = end;
		size -= strlen(row->name);
		memcpy(path + size, row->name, strlen(row->name));
	}
	return path;
}

static const struct pmcd_series no_series = { { NAN, "" }, NAN };

/* A row that lacks the event has a series with no figure and no samples. */
const struct pmcd_series *pmcd_series_of(const struct pmcd_row *row, unsigned int column)
{
	return column < row->nr_series ? &row->series[column] : &no_series;
}

/* The address holds until the row gets a series in a later column. */
struct pmcd_series *pmcd_need_series(const struct pmcd_report *report, struct pmcd_row *row,
				     unsigned int column)
{
	if (column >= row->nr_series) {
		struct pmcd_series *all = realloc(row->series,
						  report->plan->nr_columns * sizeof(*all));

		if (!all)
			return NULL;
		for (row->series = all; row->nr_series < report->plan->nr_columns; row->nr_series++)
			all[row->nr_series] = (struct pmcd_series){
				{ NAN, report->plan->columns[row->nr_series].unit }, NAN
			};
	}
	return &row->series[column];
}

bool pmcd_add_sample(struct pmcd_series *series, double sample)
{
	double *last = pmcd_append(series->samples, series->nr_samples);

	if (last)
		*last = sample;
	return last;
}

/* Returns the copy that @texts keeps. */
char *pmcd_add_text(struct pmcd_texts *texts, const char *text)
{
	char **last, *copy;

	for_each_in(known, texts->all, texts->count)
		if (!strcmp(*known, text))
			return *known;
	copy = strdup(text);
	last = copy ? pmcd_append(texts->all, texts->count) : NULL;
	if (last)
		*last = copy;
	else
		free(copy);
	return last ? copy : NULL;
}

/* Each of stat's runs is a process of its own, and so stays a sample. */
static bool merge_series(struct pmcd_series *sum, const struct pmcd_series *part,
			 enum pmcd_kind kind, const char *name)
{
	bool is_first = isnan(sum->figure.value), has_room = true;

	if (is_first || part->figure.value > sum->most) {
		sum->most = part->figure.value;
		sum->most_in = name;
	}
	sum->figure.value = (is_first ? 0 : sum->figure.value) + part->figure.value;
	sum->figure.doubt = sum->figure.doubt ?: part->figure.doubt;
	sum->own = (is_first ? 0 : sum->own) + part->own;
	sum->is_steady = part->is_steady && (is_first || sum->is_steady);
	if (kind != OF_RUNS || !part->nr_samples)
		return pmcd_add_sample(sum, part->figure.value);
	for_each_in(run, part->samples, part->nr_samples)
		has_room = has_room && pmcd_add_sample(sum, *run);
	return has_room;
}

/* Adds the figures of @part to those of @into. @name and the doubts have to outlast @into. */
bool pmcd_merge_report(struct pmcd_report *into, const struct pmcd_report *part, const char *name)
{
	struct pmcd_row *sum = &into->root;

	if (!into->nr_parts++) {
		into->kind = part->kind;
		into->plan = part->plan;
		into->context = part->context;
	}
	for_each_in(warning, part->warnings.all, part->warnings.count)
		if (!pmcd_add_text(&into->warnings, *warning))
			return false;
	for_each_row(row, part) {
		struct pmcd_row key = *row;

		for (key.parent = sum; key.parent->depth >= row->depth;)
			key.parent = key.parent->parent;
		sum = pmcd_need_row(into, key);
		if (!sum)
			return false;
		sum->calls += row->calls;
		sum->invalid += row->invalid;
		sum->unended += row->unended;
		sum->stray_ends += row->stray_ends;
		for (unsigned int i = 0; i < row->nr_series; i++)
			if (pmcd_has_event(row, i) &&
			    (!pmcd_need_series(into, sum, i) ||
			     !merge_series(&sum->series[i], &row->series[i], part->kind, name)))
				return false;
	}
	return true;
}

/* A child counts for at least what is inside it, which is more if its own samples are left out. */
double pmcd_count_inside(const struct pmcd_row *row, unsigned int column)
{
	double sum = 0;

	for (const struct pmcd_row *child = row->first_child; child; child = child->sibling) {
		double whole = pmcd_series_of(child, column)->figure.value;
		double inside = pmcd_count_inside(child, column);

		sum += whole > inside ? whole : inside;
	}
	return sum;
}

struct pmcd_figure pmcd_metric_of(const struct pmcd_row *row, const struct pmcd_derived *derived)
{
	const struct pmcd_pass *pass = derived->pass;
	const char *doubt = pmcd_series_of(row, derived->event)->figure.doubt;
	double counts[PMCD_MAX_EVENTS];

	for (unsigned int i = 0; i < pass->count; i++) {
		struct pmcd_figure figure = pmcd_series_of(row, pass->columns[i])->figure;

		counts[i] = figure.doubt == pmcd_below_overhead ? NAN : figure.value;
	}
	return (struct pmcd_figure){ pmcd_metrics_value(pass->metrics, derived->index, counts),
				     derived->metric->unit, doubt };
}

static void free_row(void *unwanted)
{
	struct pmcd_row *row = unwanted;

	for_each_in(series, row->series, row->nr_series)
		free(series->samples);
	free(row->series);
	free(row);
}

void pmcd_free_report(struct pmcd_report *report)
{
	tdestroy(report->index, free_row);
	for_each_in(warning, report->warnings.all, report->warnings.count)
		free(*warning);
	free(report->warnings.all);
	free(report->root.series);
	free(report->ends.samples);
}
