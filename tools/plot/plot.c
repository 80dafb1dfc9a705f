// SPDX-License-Identifier: MIT
/* pmcdirect-plot, which "pmcdirect plot" runs: sorts saved results into a panel for each event. */
#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "base/options.h"
#include "base/util.h"
#include "lib/results/regions.h"
#include "plot/panels.h"

#define MOST_PANELS	64
#define MOST_TRACES	500
#define MOST_NAMED	10

/**
 * struct source - one operand
 * @path: a file or a directory
 * @prefix: what goes before the names of its cases
 * @runs: all that it holds. They stay, since the panels point to their texts.
 * @nr_runs: the length of @runs
 * @is_pooled: whether some trace has several of them
 */
struct source {
	const char *path;
	char *prefix;
	struct run **runs;
	size_t nr_runs;
	bool is_pooled;
};

static struct source *sources;
static struct panel panels[MOST_PANELS];
static size_t nr_panels;
static enum pmcd_report_kind kind;
static struct pmcd_report regions;
static struct roofline roofline;
static const char *output;
static char *events;
static bool per_byte, only_roofline, has_runs;
/* The rows that --per-byte leaves out. */
static struct pmcd_texts without_bytes;

#define APPEND(array, count, element) \
	(*(__typeof__(array))must(pmcd_append(array, count)) = (element))

static struct panel *need_panel(const struct source *source, const struct pmcd_column *column,
				const char *parameter)
{
	const char *each = kind == OF_BENCHMARK ? "call" : kind == OF_RUNS ? "run" : "interval";
	struct panel *panel;

	for (panel = panels; panel < panels + nr_panels; panel++)
		if (panel->event == column->label && !panel->parameter == !parameter &&
		    (!parameter || !strcmp(panel->parameter, parameter)))
			return panel;
	if (nr_panels++ == MOST_PANELS)
		refuse(source->path, "makes more than %d panels: plot fewer events", MOST_PANELS);
	*panel = (struct panel){ column->label, parameter };
	panel->unit = text_of("%s%s", column->unit, per_byte ? "/B" : "");
	panel->caption = text_of("%s per %s", column->label, per_byte ? "byte" : each);
	return panel;
}

/* The same case from different sources stands side by side. */
static struct trace *need_trace(const struct source *source, struct panel *panel, const char *name)
{
	size_t place = panel->count, number = source - sources;
	struct trace *trace;

	for_each_trace(known, panel) {
		if (strcmp(known->name, name))
			continue;
		if (known->source == number)
			return known;
		place = known + 1 - panel->traces;
	}
	if (panel->count == MOST_TRACES)
		refuse(source->path, "makes more than %d cases in one panel: plot fewer",
		       MOST_TRACES);
	must(pmcd_append(panel->traces, panel->count));
	trace = panel->traces + place;
	memmove(trace + 1, trace, (panel->count - 1 - place) * sizeof(*trace));
	*trace = (struct trace){ must(strdup(name)), .source = number };
	trace->label = text_of("%s%s", source->prefix, name);
	return trace;
}

/* What goes before the names of an operand's cases: its path, less what all operands share. */
static char *prefix_of(const char *path, char **operands, size_t count)
{
	size_t start = strlen(path), end = start;
	bool all_are_json = true;

	if (count == 1)
		return must(strdup(""));
	for (size_t i = 0; i < count; i++) {
		all_are_json &= !strcmp(strrchr(operands[i], '.') ?: "", ".json");
		while (start && (path[start - 1] != '/' || strncmp(path, operands[i], start) ||
				 !operands[i][start]))
			start--;
	}
	end -= all_are_json ? strlen(".json") : 0;
	return text_of("%.*s: ", (int)(end - start), path + start);
}

static void add_point(struct trace *trace, double x, double y, const char *doubt)
{
	APPEND(trace->points, trace->nr_points, ((struct point){ x, y, doubt }));
}

static void add_series(struct trace *trace, const struct pmcd_row *row,
		       const struct pmcd_series *series, const struct pmcd_series *ends)
{
	double divisor = per_byte ? row->bytes : 1;
	const char *doubt = series->figure.doubt;

	/* Each of stat's runs is a process of its own, and so has a say in the median. */
	if (kind == OF_BENCHMARK || !series->nr_samples)
		add_point(trace, row->value, series->figure.value / divisor, doubt);
	for (size_t i = 0; !row->parameter && i < series->nr_samples; i++) {
		if (kind != OF_BENCHMARK)
			add_point(trace, i < ends->nr_samples ? 1e9 * ends->samples[i] : 0,
				  series->samples[i], doubt);
		if (kind != OF_INTERVALS)
			APPEND(trace->samples, trace->nr_samples, series->samples[i] / divisor);
	}
}

/* Rows of one name share a trace: the values of a sweep, and the same case in several runs. */
static char *name_of(const struct pmcd_row *row, size_t run)
{
	char *path = must(pmcd_path_of(row)), *name, number[16] = "", suffix[32] = "";

	if (row->namesake)
		snprintf(number, sizeof(number), " (%u)", row->namesake + 1);
	if (run)
		snprintf(suffix, sizeof(suffix), ", run %zu", run);
	name = text_of("%s%s%s", path, number, suffix);
	free(path);
	return name;
}

static void add_run(struct source *source, size_t index)
{
	const struct pmcd_report *report = &source->runs[index]->report;
	/* The intervals of two runs end at different times, so they cannot be pooled. */
	bool is_apart = kind == OF_INTERVALS && source->nr_runs > 1;

	for_each_row(row, report) {
		char *name = name_of(row, is_apart ? index + 1 : 0);

		for (unsigned int i = 0; i < row->nr_series && (row->bytes || !per_byte); i++) {
			struct panel *panel;
			struct trace *trace;

			if (!pmcd_has_event(row, i) && !row->series[i].figure.doubt)
				continue;
			panel = need_panel(source, &saved_events.columns[i], row->parameter);
			trace = need_trace(source, panel, name);
			source->is_pooled |= trace->nr_points && trace->last_run != index;
			trace->last_run = index;
			add_series(trace, row, &row->series[i], &report->ends);
		}
		free(name);
		if (per_byte && !row->bytes && without_bytes.count < MOST_NAMED) {
			name = label_of(row);
			must(pmcd_add_text(&without_bytes, name));
			free(name);
		}
	}
}

/* Points without a figure come last among those of their x. */
static int by_place(const void *left, const void *right)
{
	const struct point *a = left, *b = right;

	return (a->x > b->x) - (a->x < b->x) ?: !!isnan(a->y) - !!isnan(b->y) ?:
	       (a->y > b->y) - (a->y < b->y);
}

/* Where several runs have a point at the same x, keeps their median, with any doubt of theirs. */
static void pool_points(struct trace *trace)
{
	struct point *points = trace->points, *end = points + trace->nr_points, *next;

	qsort(points, trace->nr_points, sizeof(*points), by_place);
	trace->nr_points = 0;
	for (struct point *first = points; first < end; first = next) {
		const char *doubt = NULL;
		long valid = 0;

		for (next = first; next < end && next->x == first->x; next++) {
			doubt = doubt ?: next->doubt;
			valid += !isnan(next->y);
		}
		points[trace->nr_points++] =
			(struct point){ first->x, first[(valid - 1) / 2].y, doubt };
	}
}

static void draw_panel(struct canvas *canvas, struct panel *panel)
{
	bool has_counted = false;
	struct marks marks = { };
	char *what;

	for_each_trace(trace, panel) {
		pool_points(trace);
		for_each_point(point, trace)
			has_counted |= point->y > 0;
		for (size_t i = 0; i < trace->nr_samples; i++)
			has_counted |= trace->samples[i] > 0;
	}
	if (!has_counted) {
		for_each_trace(trace, panel)
			for_each_point(point, trace)
				mark_doubt(canvas, &marks, point->doubt);
		what = text_of("counted nothing%s", marks.text);
		begin_panel(canvas, panel->event, what);
		free(what);
	} else if (panel->parameter || kind == OF_INTERVALS) {
		begin_panel(canvas, panel->event,
			    panel->parameter ? "the median of the calls" : "in each interval");
		draw_lines(canvas, panel);
	} else {
		begin_panel(canvas, panel->event,
			    kind == OF_RUNS ? "how the runs are distributed" :
					      "how the calls are distributed");
		draw_distributions(canvas, panel);
	}
	end_panel(canvas);
}

static bool is_same_file(const char *one, const char *other)
{
	struct stat a, b;

	return !stat(one, &a) && !stat(other, &b) && S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

static bool preview(const struct file *file, const json_t *object)
{
	if (is_same_file(file->path, output))
		fail_usage("'%s' would be overwritten: give -o another name", output);
	return keep_profile(file, object) || add_to_roofline(&roofline, file, object);
}

static void keep_run(struct run *run, void *context)
{
	struct source *source = context;

	kind = run->report.kind;
	has_runs = true;
	if (per_byte && kind != OF_BENCHMARK)
		refuse(run->path, "is no benchmark, and so has no bytes: leave out --per-byte");
	if (kind == OF_REGIONS)
		add_regions(run, &regions, NULL);
	else
		APPEND(source->runs, source->nr_runs, run);
}

static void check_profiles(void)
{
	check_only_profiles(has_runs || roofline.nr_roofs);
	if (nr_saved_profiles && (per_byte || only_roofline))
		refuse(saved_profiles->path, "is a profile: leave out --per-byte and --roofline");
	if (nr_saved_profiles > MOST_PANELS)
		fail_usage("give no more than %d profiles", MOST_PANELS);
	if (events && !nr_saved_profiles)
		fail_usage("-e is only for a profile from 'pmcdirect record'");
	choose_sampled(events);
}

/* Roofs are not measured on the spot, since the results may be from another machine. */
static void check_roofline(size_t nr_sources)
{
	if (only_roofline && !roofline.nr_roofs)
		fail_usage("a roofline needs roofs: run 'pmcdirect roofs -o roofs.json' on the "
			   "machine where the program ran, and give that file too");
	for_each_in(source, sources, nr_sources)
		if (roofline.nr_roofs && source->nr_runs)
			refuse(source->path, "has no regions, and only those go under roofs: plot "
			       "it without the roofs");
}

static bool has_points(void)
{
	for_each_in(work, roofline.works, roofline.nr_works)
		if (is_point(work))
			return true;
	return false;
}

static void draw_all(struct canvas *canvas, size_t nr_sources)
{
	bool has_trees = regions.root.first_child && !only_roofline;

	if (roofline.nr_roofs)
		draw_roofline(canvas, &roofline);
	for (unsigned int i = 0; has_trees && i < saved_events.nr_columns; i++)
		draw_tree(canvas, &regions, i);
	if (!roofline.nr_roofs && has_points())
		draw_remark(canvas, "For a roofline, run 'pmcdirect roofs -o roofs.json', and plot "
			    "that file with these.");
	for_each_profile(profile)
		draw_profile(canvas, profile);
	for_each_in(panel, &panels[0], nr_panels)
		draw_panel(canvas, panel);
	for_each_in(source, sources, nr_sources)
		if (source->is_pooled)
			draw_remark(canvas, "The runs in '%s' are pooled.", source->path);
	for (size_t i = 0; i < without_bytes.count; i++)
		draw_remark(canvas, "Left out for lack of bytes: %s%s", without_bytes.all[i],
			    i + 1 == MOST_NAMED ? ", and any further ones" : "");
	canvas->y += MARGIN / 2;
}

static int plot(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' }, { "per-byte", no_argument, NULL, 'b' },
		{ "roofline", no_argument, NULL, 'r' }, { "event", required_argument, NULL, 'e' },
		OPTION_HELP, { }
	};
	static struct canvas canvas;
	enum format format;
	size_t nr_sources;

	for (int letter; (letter = next_option(argc, argv, "e:o:h", options)) >= 0;) {
		output = letter == 'o' ? optarg : output;
		events = letter == 'e' ? append_events(events, optarg) : events;
		per_byte |= letter == 'b';
		only_roofline |= letter == 'r';
	}
	nr_sources = argc - optind;
	if (!nr_sources || !output)
		fail_usage("give the files to draw, and after -o the picture to write");
	format = format_of(output);
	preview_object = preview;
	sources = must(calloc(nr_sources, sizeof(*sources)));
	for_each_in(source, sources, nr_sources) {
		source->path = argv[optind + (source - sources)];
		source->prefix = prefix_of(source->path, argv + optind, nr_sources);
		read_runs(source->path, keep_run, source);
		for (size_t i = 0; i < source->nr_runs; i++)
			add_run(source, i);
	}
	check_profiles();
	check_roofline(nr_sources);
	finish_roofline(&roofline);
	if (!nr_panels && without_bytes.count)
		refuse(sources->path, "has no case with bytes: set them, or leave out --per-byte");
	if (!nr_panels && !regions.root.first_child && !roofline.nr_roofs && !nr_saved_profiles)
		refuse(sources->path, "has no counts: save it again");
	if (regions.root.first_child)
		must_work(pmcd_finish_regions(&regions));

	open_canvas(&canvas);
	draw_all(&canvas, nr_sources);
	save_canvas(&canvas, output, format);
	return EXIT_SUCCESS;
}

static const struct command command = {
	.name		= "plot",
	.help		=
		"Usage: pmcdirect plot [--per-byte | --roofline] RESULTS... -o PICTURE\n"
		"\n"
		"Draws a panel for each event: the distributions of a benchmark's calls or of\n"
		"stat's runs, the lines of a sweep or of stat's intervals, or a tree of regions.\n"
		"Each of RESULTS is a JSON file, or a directory of them. Its runs are pooled,\n"
		"and drawn beside those of the others. Regions are all added up.\n"
		"With a file from 'pmcdirect roofs' among them, it also draws a roofline.\n"
		"A profile from 'pmcdirect record -g' becomes a flame graph.\n"
		"\n"
		"  -o, --output PICTURE   a .svg, .png or .pdf file, or - for SVG on stdout\n"
		"  -e, --event EVENTS     draw only these events of a profile\n"
		"      --per-byte         divide a benchmark's figures by each case's bytes\n"
		"      --roofline         draw only the roofline\n",
	.most_operands	= INT_MAX,
	.failure_status	= EXIT_BAD_INPUT,
	.run		= plot,
};

int main(int argc, char **argv)
{
	/* getopt_long() begins its messages with this word. */
	argv[0] = "plot";
	return run_command(&command, argc, argv);
}
