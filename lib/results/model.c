// SPDX-License-Identifier: MIT
/* The rows and series of a report: finding them, adding them, and merging two reports. */
#include "lib/metrics/formula.h"
#include "lib/metrics/table.h"
#include "lib/results/model.h"

/* A sibling that runs for so many percent of the time moves a share by less than that. */
#define LITTLE_SIBLING	3

const char *const pmcd_below_overhead = "it is smaller than the overhead of measuring";

static bool has_key(const struct pmcd_row *row, const struct pmcd_row *key)
{
	return row->parent == key->parent && row->value == key->value &&
	       row->namesake == key->namesake && !strcmp(row->name, key->name) &&
	       !strcmp(row->parameter ?: "", key->parameter ?: "");
}

/* Returns the link that leads to that row, or that would. */
static struct pmcd_row **link_to(struct pmcd_row **link, const struct pmcd_row *key)
{
	uint32_t hash = pmcd_hash((uintptr_t)key->parent + key->value * 31 + key->namesake,
				  key->name);

	for (; *link && !has_key(*link, key); hash >>= 1)
		link = &(*link)->branches[hash & 1];
	return link;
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
	struct pmcd_row *first = report->index;

	return *link_to(&first, &key);
}

/* Finds that row, or else adds it with copies of the texts. */
struct pmcd_row *pmcd_need_row(struct pmcd_report *report, struct pmcd_row key)
{
	struct pmcd_row **link = link_to(&report->index, &key), *row = *link, *parent = key.parent;
	size_t name_size = strlen(key.name) + 1, parameter_size = strlen(key.parameter ?: "") + 1;
	char *texts;

	if (row)
		return row;
	row = pmcd_realloc(NULL, sizeof(*row) + name_size + parameter_size);
	if (!row)
		return NULL;
	texts = (char *)(row + 1);
	*row = (struct pmcd_row){
		parent, memcpy(texts, key.name, name_size),
		key.parameter ? memcpy(texts + name_size, key.parameter, parameter_size) : NULL,
		key.value, key.namesake, parent->depth + 1, .bytes = key.bytes
	};
	*link = row;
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
	path = pmcd_realloc(NULL, size ?: 1);
	if (path)
		*path = 0;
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
		struct pmcd_series *all = pmcd_realloc(row->series,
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
	copy = pmcd_strdup(text);
	last = copy ? pmcd_append(texts->all, texts->count) : NULL;
	if (last)
		*last = copy;
	else
		pmcd_free(copy);
	return last ? copy : NULL;
}

bool pmcd_add_quantity(struct pmcd_row *row, unsigned int index, double amount)
{
	size_t size = MOST_QUANTITIES * sizeof(*row->quantities);

	if (amount && !row->quantities) {
		row->quantities = pmcd_realloc(NULL, size);
		if (!row->quantities)
			return false;
		memset(row->quantities, 0, size);
	}
	if (amount)
		row->quantities[index] += amount;
	return true;
}

static void add_up_series(struct pmcd_series *sum, const struct pmcd_series *part)
{
	bool is_first = isnan(sum->figure.value);

	sum->others += part->others;
	sum->uncertainty += part->uncertainty;
	sum->turns.sum += part->turns.sum;
	sum->turns.calls += part->turns.calls;
	sum->is_short |= part->is_short;
	sum->is_lower_bound |= part->is_lower_bound;
	if (isnan(part->figure.value))
		return;
	sum->figure.value = (is_first ? 0 : sum->figure.value) + part->figure.value;
	sum->figure.doubt = sum->figure.doubt ?: part->figure.doubt;
	sum->own = (is_first ? 0 : sum->own) + part->own;
	sum->is_steady = part->is_steady && (is_first || sum->is_steady);
}

static double wall_of(const struct pmcd_report *report, const struct pmcd_row *row)
{
	for_each_shown(i, report->plan)
		if (!row->wall && pmcd_has_event(row, i) &&
		    pmcd_is_software(&report->plan->columns[i], PMCD_SOFTWARE_TIME))
			return row->series[i].figure.value;
	return row->wall;
}

/* Adds all that @row has counted to @sum, which is a row of @report. */
bool pmcd_add_up_row(const struct pmcd_report *report, struct pmcd_row *sum,
		     const struct pmcd_row *row)
{
	if (row->nr_series && !pmcd_need_series(report, sum, row->nr_series - 1))
		return false;
	sum->calls += row->calls;
	sum->invalid += row->invalid;
	sum->unended += row->unended;
	sum->stray_ends += row->stray_ends;
	sum->overlaps += row->overlaps;
	sum->lacks_others |= row->lacks_others;
	sum->has_others |= row->has_others;
	sum->wall += wall_of(report, row);
	sum->guesses_wall |= row->guesses_wall;
	sum->is_of_several |= row->is_of_several;
	for (unsigned int i = 0; i < row->nr_series; i++)
		add_up_series(&sum->series[i], &row->series[i]);
	for (unsigned int i = 0; row->quantities && i < MOST_QUANTITIES; i++)
		if (!pmcd_add_quantity(sum, i, row->quantities[i]))
			return false;
	return true;
}

/* Each of stat's runs is a process of its own, and so stays a sample. */
static bool keep_as_sample(struct pmcd_series *sum, const struct pmcd_series *part,
			   enum pmcd_report_kind kind, const char *name)
{
	bool has_room = true;

	if (!sum->nr_samples || part->figure.value > sum->most) {
		sum->most = part->figure.value;
		sum->most_in = name;
	}
	if (kind != OF_RUNS || !part->nr_samples)
		return pmcd_add_sample(sum, part->figure.value);
	for_each_in(run, part->samples, part->nr_samples)
		has_room = has_room && pmcd_add_sample(sum, *run);
	return has_room;
}

static bool merge_machine_events(const struct pmcd_report *into, struct pmcd_row *sum,
				 const struct pmcd_report *part, const struct pmcd_row *row)
{
	for (unsigned int i = 0; i < row->nr_series; i++)
		if (part->plan->columns[i].is_of_machine &&
		    (!pmcd_need_series(into, sum, i) ||
		     !pmcd_merge_by_host(&sum->series[i], &row->series[i], part->host)))
			return false;
	return true;
}

/* The parts of a region may have run at the same time, so not all that they have adds up. */
static bool merge_row(const struct pmcd_report *into, struct pmcd_row *sum,
		      const struct pmcd_report *part, const struct pmcd_row *row)
{
	double longest = sum->wall > wall_of(part, row) ? sum->wall : wall_of(part, row);

	if (!pmcd_add_up_row(into, sum, row))
		return false;
	if (part->kind != OF_REGIONS)
		return true;
	sum->wall = longest;
	sum->guesses_wall |= sum->nr_parts > 0;
	sum->is_of_several |= sum->nr_parts > 0;
	return merge_machine_events(into, sum, part, row);
}

/* The roots' counts of the whole machine, which do not follow from the rows inside them. */
bool pmcd_merge_totals(struct pmcd_report *into, const struct pmcd_report *part)
{
	into->root.is_of_several |= into->nr_parts > 1 || part->root.is_of_several;
	return merge_machine_events(into, &into->root, part, &part->root);
}

/* Adds the figures of @part to those of @into. @name and the doubts have to outlast @into. */
bool pmcd_merge_report(struct pmcd_report *into, const struct pmcd_report *part, const char *name)
{
	struct pmcd_row *sum = &into->root;

	if (!into->nr_parts++) {
		into->kind = part->kind;
		into->plan = part->plan;
		into->context = part->context;
		into->takes_turns = part->takes_turns;
	}
	into->signal = into->signal ?: part->signal;
	into->exit_status = into->exit_status ?: part->exit_status;
	for_each_in(warning, part->warnings.all, part->warnings.count)
		if (!pmcd_add_text(&into->warnings, *warning))
			return false;
	for_each_row(row, part) {
		struct pmcd_row key = *row;

		for (key.parent = sum; key.parent->depth >= row->depth;)
			key.parent = key.parent->parent;
		sum = pmcd_need_row(into, key);
		if (!sum || !merge_row(into, sum, part, row))
			return false;
		sum->nr_parts++;
		for (unsigned int i = 0; i < row->nr_series; i++)
			if (pmcd_has_event(row, i) &&
			    !keep_as_sample(&sum->series[i], &row->series[i], part->kind, name))
				return false;
	}
	return pmcd_merge_totals(into, part);
}

static const char *doubt_for_sibling(const struct pmcd_report *report, const struct pmcd_row *row)
{
	for_each_metric(derived, report->plan)
		if (!strcmp(derived->metric->name, SIBLING_BUSY) &&
		    pmcd_metric_of(report, row, derived).value <= LITTLE_SIBLING)
			return NULL;
	return "this CPU's top-down shares hold only while the core's other thread is idle, and "
	       "that was not seen to be: keep it idle, and count the whole group topdown";
}

/* Returns what to tell of the metrics that a busy sibling may have spoilt, or NULL. */
const char *pmcd_sibling_warning(const struct pmcd_report *report)
{
	for_each_metric(derived, report->plan) {
		if (!pmcd_needs_idle_sibling(derived->metric))
			continue;
		for_each_row(row, report)
			if (!isnan(pmcd_metric_of(report, row, derived).value) &&
			    doubt_for_sibling(report, row))
				return doubt_for_sibling(report, row);
	}
	return NULL;
}

static bool uses_machine(const struct pmcd_report *report, const struct pmcd_derived *derived)
{
	const struct pmcd_pass *pass = derived->pass;

	for (unsigned int i = 0; i < pass->count; i++)
		if (report->plan->columns[pass->columns[i]].is_of_machine &&
		    pmcd_metric_uses(pass->metrics, derived->index, i))
			return true;
	return false;
}

static bool is_rate(const struct pmcd_metric *metric)
{
	const char *end = strstr(metric->unit, "/s");

	return end && (!end[2] || strchr(" ,", end[2]));
}

/*
 * A rate such as GFLOP/s, and whatever has an event of the whole machine, is about all threads in a
 * region and goes by the wall clock. This puts such figures into @counts, and returns their doubt.
 */
static const char *widen_counts(const struct pmcd_report *report, const struct pmcd_row *row,
				const struct pmcd_derived *derived, double *counts)
{
	double calls = report->takes_turns ? row->calls - row->invalid : 1;
	bool has_machine = uses_machine(report, derived);
	const struct pmcd_pass *pass = derived->pass;
	const char *doubt = NULL;

	if (!has_machine && !is_rate(derived->metric))
		return NULL;
	for (unsigned int i = 0; i < pass->count; i++) {
		const struct pmcd_column *column = &report->plan->columns[pass->columns[i]];
		const struct pmcd_series *series = pmcd_series_of(row, column->event);

		if (!pmcd_metric_uses(pass->metrics, derived->index, i))
			continue;
		if (column->is_of_machine) {
			counts[i] = series->figure.value / calls;
		} else if (!pmcd_is_software(column, PMCD_SOFTWARE_TIME)) {
			counts[i] += series->others / calls;
		} else if (row->wall && (has_machine || row->is_of_several)) {
			counts[i] = row->wall / calls;
			if (row->guesses_wall)
				doubt = "it takes the threads to have run at the same time";
		}
	}
	return doubt;
}

/* Where events take turns, a metric is that of one call. */
struct pmcd_figure pmcd_metric_of(const struct pmcd_report *report, const struct pmcd_row *row,
				  const struct pmcd_derived *derived)
{
	const struct pmcd_pass *pass = derived->pass;
	const struct pmcd_series *lead = pmcd_series_of(row, pass->columns[derived->metric->event]);
	const char *doubt = NULL, *wall_doubt = NULL;
	bool has_machine = uses_machine(report, derived);
	double counts[PMCD_MAX_EVENTS + MOST_QUANTITIES], value;

	for (unsigned int i = 0; i < pass->count; i++) {
		const struct pmcd_series *series = pmcd_series_of(row, pass->columns[i]);
		unsigned int event = report->plan->columns[pass->columns[i]].event;
		const char *its_doubt = series->figure.doubt ?:
					pmcd_series_of(row, event)->figure.doubt;

		if (!pmcd_metric_uses(pass->metrics, derived->index, i))
			continue;
		/* The time that goes with the machine's events has had nothing taken off. */
		if (has_machine && row->wall &&
		    pmcd_is_software(&report->plan->columns[event], PMCD_SOFTWARE_TIME))
			continue;
		doubt = doubt ?: its_doubt;
		counts[i] = its_doubt == pmcd_below_overhead ? NAN :
			    report->takes_turns ? series->turns.sum / series->turns.calls :
						  series->figure.value;
		if (!has_machine && series->turns.calls != lead->turns.calls)
			doubt = doubt ?: "its events may be of different calls";
	}
	for (unsigned int i = 0; i < MOST_QUANTITIES; i++)
		counts[PMCD_MAX_EVENTS + i] = pmcd_quantity_of(row, i) /
					      (report->takes_turns ? row->calls : 1);
	if (report->kind == OF_REGIONS)
		wall_doubt = widen_counts(report, row, derived, counts);
	doubt = doubt ?: wall_doubt;
	if (!doubt && pmcd_needs_idle_sibling(derived->metric))
		doubt = doubt_for_sibling(report, row);
	value = pmcd_metrics_value(pass->metrics, derived->index, counts);
	if (*derived->metric->unit == '%' && (value < 0 || value > 100))
		doubt = doubt ?: "no share can be that: its formula does not hold for this program";
	return (struct pmcd_figure){ value, derived->metric->unit, doubt };
}

static void free_contents(struct pmcd_row *row)
{
	while (row->first_child) {
		struct pmcd_row *child = row->first_child;

		row->first_child = child->sibling;
		free_contents(child);
		pmcd_free(child);
	}
	for_each_in(series, row->series, row->nr_series) {
		pmcd_free(series->samples);
		pmcd_free(series->by_host);
	}
	pmcd_free(row->series);
	pmcd_free(row->quantities);
}

void pmcd_free_report(struct pmcd_report *report)
{
	free_contents(&report->root);
	for_each_in(warning, report->warnings.all, report->warnings.count)
		pmcd_free(*warning);
	pmcd_free(report->warnings.all);
	pmcd_free(report->ends.samples);
}
