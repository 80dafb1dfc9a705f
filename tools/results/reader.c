// SPDX-License-Identifier: MIT
/* Turns the objects of saved files into runs. It holds only a little of their JSON at a time. */
#include <dirent.h>
#include <errno.h>
#include <pmcdirect_bench.h>
#include <pmcdirect_text.h>

#include "base/files.h"
#include "base/options.h"
#include "base/util.h"
#include "common/event_tables.h"
#include "lib/results/output.h"
#include "lib/results/regions.h"
#include "lib/results/statistics.h"
#include "results/reader.h"

/* This is one level deeper than the library ever writes. */
#define MOST_DEPTH	258
#define MOST_WARNINGS	100
/* So many equal samples show that an event does not vary. */
#define FEWEST_STEADY	4

struct pmcd_plan saved_events;
const char *const an_estimate = "it is an estimate, as the events took turns: give stat --split";
bool (*preview_object)(const struct file *file, const json_t *object);

/* The first run that was read has no rows here, and is what the others have to agree with. */
static struct run first;
/* Figures point to their doubts, which have to outlast the runs. */
static struct pmcd_texts doubts;
static struct pmcd_texts machine_units, hosts;

static const char *name_of_kind(enum pmcd_report_kind kind)
{
	return kind == OF_BENCHMARK ? "a benchmark" : kind == OF_REGIONS ? "regions" :
	       kind == OF_RUNS ? "runs of stat" : "intervals of stat";
}

static void check_version(const struct file *file, const json_t *object)
{
	if (number_or_zero(file, object, "format_version") > FORMAT_VERSION)
		refuse(file->path, "is from a later version of pmcdirect: upgrade this one");
}

static enum pmcd_report_kind kind_of(const struct file *file, const json_t *object)
{
	check_version(file, object);
	if (json_object_get(object, "roofs"))
		refuse(file->path, "has a machine's roofs, which only 'pmcdirect plot' reads");
	if (json_object_get(object, "results"))
		return OF_BENCHMARK;
	if (json_object_get(object, "regions"))
		return OF_REGIONS;
	if (!json_object_get(object, "events") || !json_object_get(object, "command"))
		refuse(file->path, "has no results: give the JSON of a benchmark, of regions or of "
		       "'pmcdirect stat'");
	return json_object_get(object, "interval_end") ? OF_INTERVALS : OF_RUNS;
}

static const char *keep_doubt(const char *text)
{
	if (text && !strcmp(text, pmcd_too_short))
		return pmcd_too_short;
	return text ? must(pmcd_add_text(&doubts, text)) : NULL;
}

/*
 * Before version 3 files had no units, and the event's name has to tell. Only the file can tell the
 * @scope, since this machine may lack the event.
 */
static unsigned int column_of(const struct file *file, const char *label, const char *unit,
			      const char *scope)
{
	int column;

	for_each_event(i, &saved_events)
		if (!strcmp(saved_events.columns[i].label, label))
			return i;
	if (saved_events.nr_events == MOST_EVENTS)
		refuse(file->path, "has more than %d events: save fewer", MOST_EVENTS);
	column = pmcd_plan_add_column(&saved_events, label, label);
	must(column < 0 ? NULL : saved_events.columns);
	saved_events.columns[column].is_of_machine = scope && !strcmp(scope, "machine");
	if (unit && saved_events.columns[column].is_of_machine)
		saved_events.columns[column].unit = must(pmcd_add_text(&machine_units, unit));
	else if (unit)
		saved_events.columns[column].unit = strcmp(unit, "ns") ? "" : "ns";
	return column;
}

/* A name that comes again with the same event gets a further row, so that they pair up in order. */
static struct pmcd_row *next_namesake(struct pmcd_report *report, struct pmcd_row key,
				      unsigned int column)
{
	struct pmcd_row *row = must(pmcd_need_row(report, key));
	struct pmcd_series *series = must(pmcd_need_series(report, row, column));

	key.namesake = series->nr_namesakes++;
	row = must(pmcd_need_row(report, key));
	must(pmcd_need_series(report, row, column));
	return row;
}

static void read_samples(struct pmcd_series *series, const struct file *file, const json_t *record)
{
	double overhead = number_or_zero(file, record, "overhead");
	double batch = number_or_zero(file, record, "batch") ?: 1;
	struct list flags = list_in(file, record, "flags", false);
	json_t *count;

	for_each_element(count, file, record, "counts", false) {
		double net = count_of(file, count, "counts") - overhead;
		bool is_dropped = (flags.array || flags.next) &&
				  count_of(file, next_element(&flags), "flags") >=
				  PMCD_BENCH_DROPPED;

		must_work(pmcd_add_sample(series, is_dropped ? NAN : fmax(net, 0) / batch));
	}
	json_decref(flags.element);
}

static uint64_t whole_in(const struct file *file, const json_t *object, const char *key)
{
	double number = number_or_zero(file, object, key);

	return number < 0x1p64 ? (uint64_t)number : UINT64_MAX;
}

static void read_case(struct pmcd_report *report, const struct file *file, const json_t *record)
{
	unsigned int column = column_of(file, text_in(file, record, "event"),
					text_or_null(record, "unit"),
					text_or_null(record, "scope"));
	struct pmcd_row key = {
		&report->root, text_in(file, record, "name"), text_or_null(record, "parameter"),
		whole_in(file, record, "value"), .bytes = whole_in(file, record, "bytes")
	};
	struct pmcd_series *series = &next_namesake(report, key, column)->series[column];
	struct pmcd_summary summary;

	series->figure.value = number_in(file, record, "median");
	series->figure.doubt = number_or_zero(file, record, "invalid") ?
			       "some of its samples are invalid" :
			       keep_doubt(text_or_null(record, "doubt"));
	read_samples(series, file, record);
	must_work(!pmcd_summarize(&summary, series));
	series->is_steady = summary.count >= FEWEST_STEADY && summary.minimum == summary.maximum;
}

static struct pmcd_row *child_of(struct pmcd_report *report, const struct file *file,
				 struct pmcd_row *parent, const char *name)
{
	if (parent->depth == MOST_DEPTH)
		refuse(file->path, "has regions deeper than %d: give the file as pmcdirect wrote "
		       "it", MOST_DEPTH);
	return must(pmcd_need_row(report, (struct pmcd_row){ parent, name }));
}

/* A name may contain slashes, so the path is split only if the record has no usable depth. */
static struct pmcd_row *find_region(struct pmcd_report *report, const struct file *file,
				    const json_t *record, struct pmcd_row *previous)
{
	struct pmcd_row *row = &report->root;
	char *path, *rest;

	if (json_object_get(record, "depth") &&
	    number_in(file, record, "depth") <= previous->depth) {
		while (previous->depth > number_in(file, record, "depth"))
			previous = previous->parent;
		return child_of(report, file, previous, text_in(file, record, "name"));
	}
	path = must(strdup(text_in(file, record, "path")));
	for (rest = path; rest;)
		row = child_of(report, file, row, strsep(&rest, "/"));
	free(path);
	return row;
}

/* A member of an object that earlier versions lack, and that may be null. */
static double facet_in(const struct file *file, const json_t *record, const char *key,
		       const char *event)
{
	return number_or_zero(file, json_object_get(record, key), event);
}

static void read_quantities(struct pmcd_row *row, const struct file *file, const json_t *record)
{
	const char *name;
	json_t *amount;

	json_object_foreach(json_object_get(record, "quantities"), name, amount) {
		int index = pmcd_need_quantity(&saved_events.quantities, name);

		if (index < 0)
			refuse(file->path, "makes more than %d quantities: give fewer files",
			       MOST_QUANTITIES);
		must_work(pmcd_add_quantity(row, index, json_number_value(amount)));
	}
}

static bool is_listed(const struct file *file, const json_t *record, const char *key,
		      const char *event)
{
	bool is_there = false;
	json_t *name;

	for_each_element(name, file, record, key, false)
		is_there |= !strcmp(json_string_value(name) ?: "", event);
	return is_there;
}

static void read_wall(struct pmcd_row *row, const struct file *file, const json_t *wall)
{
	row->wall = number_or_zero(file, wall, "ns");
	row->is_of_several = json_is_true(json_object_get(wall, "of_several"));
	row->guesses_wall = json_is_true(json_object_get(wall, "longest_part"));
}

static unsigned int region_column_of(const struct file *file, const json_t *object,
				     const char *event)
{
	return column_of(file, event, text_or_null(json_object_get(object, "units"), event),
			 text_or_null(json_object_get(object, "scope"), event));
}

static void read_machine_totals(struct pmcd_report *report, const struct file *file,
				const json_t *object)
{
	const char *event;
	json_t *total;

	json_object_foreach(json_object_get(object, "machine_totals"), event, total) {
		unsigned int column = region_column_of(file, object, event);
		struct pmcd_series *series = must(pmcd_need_series(report, &report->root, column));

		series->figure.value = count_of(file, total, "machine_totals");
	}
}

static void read_region(struct pmcd_report *report, struct pmcd_row *row, const struct file *file,
			const json_t *record, const json_t *object)
{
	json_t *counts = member(file, record, "counts", JSON_OBJECT), *count;
	const json_t *own = json_object_get(record, "own");
	const char *event;

	row->calls = whole_in(file, record, "calls");
	row->invalid = whole_in(file, record, "invalid");
	row->overlaps = whole_in(file, record, "overlaps");
	row->lacks_others = json_is_true(json_object_get(record, "one_thread"));
	read_quantities(row, file, record);
	read_wall(row, file, json_object_get(record, "wall"));
	json_object_foreach(counts, event, count) {
		unsigned int column = region_column_of(file, object, event);
		struct pmcd_series *series = must(pmcd_need_series(report, row, column));

		series->others = facet_in(file, record, "others", event);
		series->uncertainty = facet_in(file, record, "uncertainty", event);
		series->turns.calls =
			whole_in(file, json_object_get(record, "counted_calls"), event);
		series->turns.sum = series->turns.calls * facet_in(file, record, "per_call", event);
		if (saved_events.columns[column].is_of_machine) {
			series->is_short = is_listed(file, record, "rough", event);
			series->is_lower_bound = is_listed(file, record, "at_least", event);
		}
		series->figure.doubt = row->invalid ? "some of its samples are invalid" :
						      pmcd_machine_doubt(series);
		if (report->takes_turns && json_is_null(count))
			continue;
		series->figure.value = count_of(file, count, "counts");
		if (report->takes_turns)
			series->turns.sum = series->figure.value;
		else if (own && !(row->is_of_several && saved_events.columns[column].is_of_machine))
			series->own = number_in(file, own, event);
	}
}

static void read_regions(struct pmcd_report *report, const struct file *file, const json_t *object)
{
	struct pmcd_row *row = &report->root;
	json_t *record;

	report->takes_turns = json_is_true(json_object_get(object, "takes_turns"));
	report->signal = (int)whole_in(file, object, "signal");
	report->exit_status = (int)whole_in(file, object, "exit_status");
	for_each_element(record, file, object, "regions", true) {
		row = find_region(report, file, record, row);
		read_region(report, row, file, record, object);
	}
	if (report->root.first_child)
		read_machine_totals(report, file, object);
	for_each_element(record, file, object, "mistakes", false) {
		char *words = text_of("the begins and ends of '%s' do not match",
				      text_in(file, record, "path"));

		if (report->warnings.count < MOST_WARNINGS)
			must(pmcd_add_text(&report->warnings, words));
		free(words);
	}
}

/* The caller frees it. */
static char *command_in(const struct file *file, const json_t *object)
{
	size_t size, nr_words = 0;
	char *text = NULL;
	FILE *to = must(open_memstream(&text, &size));
	json_t *word;

	for_each_element(word, file, object, "command", true)
		fprintf(to, "%s%s", nr_words++ ? " " : "", json_string_value(word) ?: "");
	if (!nr_words)
		fputs(text_or_null(object, "cpus") ? "whole CPUs" : "attached", to);
	must_work(!ferror(to) && !fclose(to));
	return must(text);
}

/* A command that only sets the time for other tasks or for whole CPUs need not end by itself. */
static bool is_unfinished(const struct file *file, const json_t *object)
{
	if (text_or_null(object, "cpus") || json_object_get(object, "attached"))
		return false;
	return json_is_true(json_object_get(object, "timed_out")) ||
	       (number_or_zero(file, object, "format_version") &&
		!json_object_get(object, "exit_status"));
}

static const char *failure_in(const struct file *file, const json_t *object)
{
	double status = number_or_zero(file, object, "exit_status");
	double failed = number_or_zero(file, object, "failed_runs");
	char words[100];

	if (is_unfinished(file, object))
		return "the command did not run to its end";
	if (status)
		snprintf(words, sizeof(words), "the command failed, with the status %.0f", status);
	else
		snprintf(words, sizeof(words), "%.0f of its runs failed", failed);
	return status || failed ? keep_doubt(words) : NULL;
}

/* Whether it counts the same, whatever its modifiers say. */
static bool has_no_modes(const struct pmcd_event *event)
{
	return event->type == PMCD_TYPE_CLOCK ||
	       (event->type == PMCD_TYPE_SOFTWARE &&
		(event->config == PERF_COUNT_SW_TASK_CLOCK ||
		 event->config >= PMCD_CGROUP_SWITCHES ||
		 event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		 event->config == PERF_COUNT_SW_CPU_MIGRATIONS));
}

/*
 * A name with no modifier counts the @modes of its file, and in older files user mode. Here it
 * stands for both modes, so that two files agree in a name only if they have counted the same.
 */
static unsigned int column_in_modes(const struct file *file, const json_t *event, const char *modes)
{
	const char *name = text_in(file, event, "name");
	size_t length = strlen(name);
	struct pmcd_name parsed;
	char label[MAX_EVENT_TEXT + 8];

	snprintf(label, sizeof(label), "%s", name);
	if (text_or_null(event, "scope"))
		return column_of(file, name, text_or_null(event, "unit"),
				 text_or_null(event, "scope"));
	if (pmcd_name_parse(name, PMCD_EVENT_USER, &parsed) || !has_no_modes(&parsed.event)) {
		if (strcmp(modes, "uk") && !pmcd_may_be_tracepoint(name))
			pmcd_add_modes(name, modes, label, sizeof(label));
	} else if (length > 2 && !strcmp(name + length - 2, ":u")) {
		label[length - 2] = 0;
	}
	return column_of(file, label, text_or_null(event, "unit"), NULL);
}

/* A thread's ID changes from run to run, so only its name is kept. */
static struct pmcd_series *series_for(struct pmcd_report *report, const struct file *file,
				      const json_t *event, const char *command, const char *modes)
{
	unsigned int column = column_in_modes(file, event, modes);
	struct pmcd_row key = { &report->root, command };
	const char *cgroup = text_or_null(event, "cgroup");
	char cpu[32];

	if (cgroup)
		key = (struct pmcd_row){ must(pmcd_need_row(report, key)), cgroup };
	if (text_or_null(event, "subject"))
		key = (struct pmcd_row){ must(pmcd_need_row(report, key)),
					 text_or_null(event, "subject") };
	if (json_object_get(event, "cpu") || json_object_get(event, "thread")) {
		snprintf(cpu, sizeof(cpu), "CPU%.0f", number_or_zero(file, event, "cpu"));
		key = (struct pmcd_row){ must(pmcd_need_row(report, key)),
					 text_or_null(event, "thread_name") ?: cpu };
	}
	return &next_namesake(report, key, column)->series[column];
}

static void add_interval(struct pmcd_report *report, const struct file *file,
			 struct pmcd_series *series, double count)
{
	if (series->nr_samples + 1 != report->ends.nr_samples)
		refuse(file->path, "has intervals with different events: save each run of stat in "
		       "a file of its own");
	series->figure.value = (series->nr_samples ? series->figure.value : 0) + count;
	must_work(pmcd_add_sample(series, count));
}

static void read_stat(struct pmcd_report *report, const struct file *file, const json_t *object)
{
	char *command = command_in(file, object);
	struct pmcd_summary summary;
	json_t *event;

	if (text_or_null(object, "error"))
		refuse(file->path, "has no counts, because %s", text_or_null(object, "error"));
	if (report->kind == OF_INTERVALS)
		must_work(pmcd_add_sample(&report->ends, number_in(file, object, "interval_end")));
	for_each_row(row, report)
		for_each_in(series, row->series, row->nr_series)
			series->nr_namesakes = 0;

	for_each_element(event, file, object, "events", true) {
		struct pmcd_series *series = series_for(report, file, event, command,
							text_or_null(object, "modes") ?: "u");
		bool is_counted = !json_is_null(json_object_get(event, "count"));
		bool is_estimate = json_is_true(json_object_get(event, "estimate")) ||
				   !is_counted || series->figure.doubt == an_estimate;

		/* Only the last interval tells how the command ended. */
		series->figure.doubt = failure_in(file, object) ?: is_estimate ? an_estimate : NULL;
		if (!is_counted && report->kind != OF_INTERVALS)
			continue;
		if (report->kind == OF_INTERVALS) {
			add_interval(report, file, series,
				     is_counted ? number_in(file, event, "count") : 0);
			continue;
		}
		read_samples(series, file, event);
		must_work(!pmcd_summarize(&summary, series));
		series->figure.value = summary.count ? summary.median :
						       number_in(file, event, "count");
	}
	free(command);
}

static void read_object(struct pmcd_report *report, const struct file *file, const json_t *object)
{
	json_t *one;

	for_each_element(one, file, object, "warnings", false)
		if (json_is_string(one) && report->warnings.count < MOST_WARNINGS)
			must(pmcd_add_text(&report->warnings, json_string_value(one)));
	if (report->kind == OF_REGIONS)
		return read_regions(report, file, object);
	if (report->kind != OF_BENCHMARK)
		return read_stat(report, file, object);
	for_each_element(one, file, object, "results", true)
		read_case(report, file, one);
}

static char *copy_of(const char *text)
{
	return text ? must(strdup(text)) : NULL;
}

/* Files that do not name their host are taken to be of the same one. */
static size_t number_of_host(const char *id)
{
	const char *kept = must(pmcd_add_text(&hosts, id ?: ""));
	size_t number = 0;

	while (hosts.all[number] != kept)
		number++;
	return number;
}

static struct run *begin_run(const struct file *file, const json_t *object)
{
	const json_t *context = json_object_get(object, "context");
	struct run *run = must(calloc(1, sizeof(*run)));

	run->report.kind = kind_of(file, object);
	run->report.plan = &saved_events;
	for (int i = 0; i < NR_CONTEXT_FIELDS; i++)
		snprintf(run->report.context.fields[i], sizeof(*run->report.context.fields), "%s",
			 text_or_null(context, pmcd_context_names[i]) ?: "");
	run->report.host = number_of_host(text_or_null(object, "host"));
	run->path = file->path;
	run->id = copy_of(text_or_null(object, "run"));
	run->program = copy_of(text_or_null(object, "program"));
	run->began = number_or_zero(file, object, "began");
	run->written = number_or_zero(file, object, "written");
	run->pid = (int)whole_in(file, object, "pid");
	run->rank = json_is_real(json_object_get(object, "rank")) ?
		    (int)whole_in(file, object, "rank") : -1;
	if (!first.path)
		first = *run;
	if (run->report.kind != first.report.kind)
		refuse(file->path, "has %s, and '%s' has %s: give files of one kind",
		       name_of_kind(run->report.kind), first.path, name_of_kind(first.report.kind));
	return run;
}

/* A program may print several benchmarks, and stat writes an object for each interval. */
static bool goes_on_with(const struct run *run, const struct file *file, const json_t *object)
{
	const struct pmcd_series *ends = &run->report.ends;

	if (json_object_get(object, "roofs") || kind_of(file, object) != run->report.kind)
		return false;
	if (run->report.kind == OF_INTERVALS)
		return number_in(file, object, "interval_end") >=
		       ends->samples[ends->nr_samples - 1];
	return run->report.kind == OF_BENCHMARK && run->id &&
	       !strcmp(run->id, text_or_null(object, "run") ?: "") &&
	       run->pid == number_or_zero(file, object, "pid");
}

static void read_file(const char *path, void (*visit)(struct run *, void *), void *context)
{
	struct file file = open_file(path);
	json_t *object;

	if (!strncmp(file.bytes, UNFINISHED, strlen(UNFINISHED)))
		refuse(path, "has no report, as its program is still running or was killed: run it "
		       "again, and let it end");
	if ((size_t)(file.end - file.next) > strlen(OUTDATED) &&
	    !memcmp(file.end - strlen(OUTDATED), OUTDATED, strlen(OUTDATED)))
		refuse(path, "is an earlier run's, as a later one has not yet counted anything, or "
		       "has failed: run it again, or delete the last line to use the earlier "
		       "report");
	object = next_object(&file);
	if (!object)
		refuse(path, "is empty: save it again, and let the program end");
	while (object) {
		struct run *run;

		check_version(&file, object);
		if (preview_object && preview_object(&file, object)) {
			json_decref(object);
			object = next_object(&file);
			continue;
		}
		run = begin_run(&file, object);
		do {
			read_object(&run->report, &file, object);
			json_decref(object);
			object = next_object(&file);
		} while (object && goes_on_with(run, &file, object));
		visit(run, context);
	}
	free(file.bytes);
}

/* Runs may have been saved as 1, 2 and 3. Pictures and notes that lie beside them are skipped. */
static int may_be_results(const struct dirent *entry)
{
	const char *ending = strrchr(entry->d_name, '.');

	return entry->d_type != DT_DIR && *entry->d_name != '.' &&
	       (!ending || !strncasecmp(ending, ".json", 5) ||
		!ending[1 + strspn(ending + 1, "0123456789")]);
}

void read_runs(const char *path, void (*visit)(struct run *run, void *context), void *context)
{
	struct dirent **entries;
	int count = strcmp(path, "-") ? scandir(path, &entries, may_be_results, versionsort) : -1;

	if (count < 0)
		return read_file(path, visit, context);
	if (!count)
		refuse(path, "has no file that ends in .json: save the results there");
	for (int i = 0; i < count; i++) {
		read_file(text_of("%s%s%s", path, strchr(path, 0)[-1] == '/' ? "" : "/",
				  entries[i]->d_name), visit, context);
		free(entries[i]);
	}
	free(entries);
}

void free_run(struct run *run)
{
	pmcd_free_report(&run->report);
	free(run->id);
	free(run->program);
	free(run);
}

void add_regions(struct run *run, struct pmcd_report *sum, struct pmcd_report *names)
{
	const char *name = run->rank < 0 ? last_part_of(run->path) : text_of("rank %d", run->rank);
	bool takes_turns = (sum->nr_parts ? sum : &run->report)->takes_turns;
	static unsigned int nr_events;

	if (run->report.kind != OF_REGIONS)
		refuse(run->path, "has %s: give the files of a program with regions",
		       name_of_kind(run->report.kind));
	nr_events = nr_events ?: saved_events.nr_events;
	for_each_row(row, &run->report)
		for_each_event(i, &saved_events)
			if (i >= nr_events || run->report.takes_turns != takes_turns ||
			    (row->calls && !takes_turns && !pmcd_has_event(row, i)))
				refuse(run->path, "has other events than '%s': give each process "
				       "the same PMCDIRECT_EVENTS", first.path);
	if (run->report.root.first_child)
		must_work(pmcd_finish_regions(&run->report) &&
			  (!names || pmcd_add_by_name(names, &run->report, name)));
	must_work(pmcd_merge_report(sum, &run->report, name));
	free_run(run);
}

char *label_of(const struct pmcd_row *row)
{
	char *path = must(pmcd_path_of(row)), *label;

	if (!row->parameter)
		return path;
	label = text_of("%s, %s %llu", path, row->parameter, (unsigned long long)row->value);
	free(path);
	return label;
}

/* There may be thousands of files, so each kind of difference is told once. */
void warn_of_other_context(const struct run *run)
{
	static bool is_told[NR_CONTEXT_FIELDS + 1];

	if (!*run->report.context.fields[CONTEXT_MACHINE] && !is_told[NR_CONTEXT_FIELDS]) {
		is_told[NR_CONTEXT_FIELDS] = true;
		warn_plainly("'%s' does not say which machine it is from", run->path);
	}
	for (int i = 0; i < CONTEXT_LIBRARY; i++) {
		const char *ours = first.report.context.fields[i];
		const char *theirs = run->report.context.fields[i];

		if (is_told[i] || !*ours || !*theirs || !strcmp(ours, theirs))
			continue;
		is_told[i] = true;
		warn_plainly("the %s differs: '%s' in '%s', and '%s' in '%s'",
			     i == CONTEXT_COUNTING ? "way of counting" : pmcd_context_names[i],
			     ours, first.path, theirs, run->path);
	}
}
