// SPDX-License-Identifier: MIT
#include <pmcdirect_bench.h>
#include <string.h>

#include "base/util.h"
#include "results/series.h"

static struct series *add_series(struct series_list *list, const char *name, const char *event)
{
	/* The array is full when its count is a power of two, and then it doubles. */
	if (!(list->count & (list->count - 1)))
		list->all = must(realloc(list->all, (2 * list->count + 1) * sizeof(*list->all)));
	list->all[list->count] = (struct series){ name, event };
	return &list->all[list->count++];
}

static int by_value(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/* The caller frees them. */
double *sorted_samples(const struct series *series)
{
	double *sorted = must(calloc(series->nr_samples + 1, sizeof(*sorted)));

	for (size_t i = 0; i < series->nr_samples; i++)
		sorted[i] = series->samples[i];
	qsort(sorted, series->nr_samples, sizeof(*sorted), by_value);
	return sorted;
}

/* Of two middle samples it takes the lower, as pmcd_bench() does. */
double median_of(const struct series *series)
{
	double *sorted = sorted_samples(series);
	double median = sorted[series->nr_samples ? (series->nr_samples - 1) / 2 : 0];

	free(sorted);
	return median;
}

/* The caller frees it. */
char *label_of(const struct series *series)
{
	if (!series->parameter)
		return must(strdup(series->name));
	return text_of("%s, %s %.0f", series->name, series->parameter, series->value);
}

static double optional_number(const struct file *file, const json_t *object, const char *key)
{
	return json_object_get(object, key) ? number_in(file, object, key) : 0;
}

static void read_samples(struct series *series, const struct file *file, const json_t *record)
{
	double overhead = optional_number(file, record, "overhead");
	double batch = optional_number(file, record, "batch");
	json_t *counts = json_object_get(record, "counts"), *count;
	json_t *flags = json_object_get(record, "flags");
	size_t i;

	series->samples = must(calloc(json_array_size(counts) + 1, sizeof(*series->samples)));
	json_array_foreach(counts, i, count) {
		double net = count_of(file, count, "counts") - overhead;

		if (!flags ||
		    count_of(file, json_array_get(flags, i), "flags") < PMCD_BENCH_DROPPED)
			series->samples[series->nr_samples++] =
				(net > 0 ? net : 0) / (batch > 1 ? batch : 1);
	}
}

static void read_benchmark(struct series_list *list, const struct file *file, const json_t *object)
{
	json_t *records = member(file, object, "results", JSON_ARRAY), *record;
	size_t i;

	json_array_foreach(records, i, record) {
		struct series *series = add_series(list, text_in(file, record, "name"),
						   text_in(file, record, "event"));

		series->figure = number_in(file, record, "median");
		series->parameter = json_string_value(json_object_get(record, "parameter"));
		series->value = series->parameter ? number_in(file, record, "value") : 0;
		read_samples(series, file, record);
	}
}

static void read_regions(struct series_list *list, const struct file *file, const json_t *object)
{
	json_t *regions = member(file, object, "regions", JSON_ARRAY), *region, *count;
	const char *event;
	size_t i;

	json_array_foreach(regions, i, region) {
		json_t *counts = member(file, region, "counts", JSON_OBJECT);

		json_object_foreach(counts, event, count) {
			struct series *series = add_series(list, text_in(file, region, "path"),
							   event);

			series->figure = count_of(file, count, "counts");
			series->incomplete = number_in(file, region, "invalid");
		}
	}
}

static const char *command_in(const struct file *file, const json_t *object)
{
	json_t *words = member(file, object, "command", JSON_ARRAY), *word;
	char *text;
	size_t size, i;
	FILE *to = must(open_memstream(&text, &size));

	json_array_foreach(words, i, word)
		fprintf(to, "%s%s", i ? " " : "", json_string_value(word) ?: "");
	if (!json_array_size(words))
		fputs(json_is_string(json_object_get(object, "cpus")) ? "whole CPUs" : "attached",
		      to);
	fclose(to);
	return must(text);
}

/* With -A or --per-thread, a command has a series for each CPU or thread. */
static const char *subject_in(const struct file *file, const json_t *event, const char *command)
{
	if (json_object_get(event, "cpu"))
		return text_of("CPU%.0f", number_in(file, event, "cpu"));
	if (json_object_get(event, "thread"))
		return text_of("%s-%.0f", text_in(file, event, "thread_name"),
			       number_in(file, event, "thread"));
	return command;
}

static json_t *events_in(const struct file *file, const json_t *object)
{
	const char *error = json_string_value(json_object_get(object, "error"));

	if (error)
		refuse(file, "has no counts, because %s", error);
	return member(file, object, "events", JSON_ARRAY);
}

static void read_runs(struct series_list *list, const struct file *file, const json_t *object)
{
	const char *command = command_in(file, object);
	json_t *events = events_in(file, object), *event;
	size_t i;

	json_array_foreach(events, i, event) {
		struct series *series = add_series(list, subject_in(file, event, command),
						   text_in(file, event, "name"));

		read_samples(series, file, event);
		series->figure = series->nr_samples ? median_of(series) :
						      number_in(file, event, "count");
	}
}

static void read_interval(struct series_list *list, const struct file *file, const json_t *object)
{
	json_t *events = events_in(file, object), *event;
	size_t room = json_array_size(file->objects), i;

	json_array_foreach(events, i, event) {
		const char *name = text_in(file, event, "name");
		struct series *series;

		if (object == file->first) {
			series = add_series(list, subject_in(file, event, command_in(file, object)),
					    name);
			series->samples = must(calloc(room, sizeof(*series->samples)));
			series->ends = must(calloc(room, sizeof(*series->ends)));
		}
		if (i >= list->count || strcmp(list->all[i].event, name))
			refuse(file, "has intervals with different events: save each run of stat "
			       "in a file of its own");
		series = &list->all[i];
		series->ends[series->nr_samples] = number_in(file, object, "interval_end");
		series->samples[series->nr_samples] = number_in(file, event, "count");
		series->figure += series->samples[series->nr_samples++];
	}
}

/* Returns the file's series, of which there is at least one. They are never freed. */
struct series_list series_in(const struct file *file)
{
	static void (* const readers[])(struct series_list *, const struct file *,
					const json_t *) = {
		[BENCHMARK] = read_benchmark, [REGIONS] = read_regions, [RUNS] = read_runs,
		[INTERVALS] = read_interval,
	};
	struct series_list list = { };
	json_t *object;
	size_t i;

	json_array_foreach(file->objects, i, object)
		readers[file->kind](&list, file, object);
	if (!list.count)
		refuse(file, "has no counts: save it again");
	return list;
}
