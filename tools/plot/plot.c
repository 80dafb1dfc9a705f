// SPDX-License-Identifier: MIT
/* pmcdirect-plot, which "pmcdirect plot" runs: sorts saved results into a panel for each event. */
#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "base/options.h"
#include "base/util.h"
#include "plot/panels.h"
#include "results/series.h"

#define MOST_PANELS	64
#define MOST_TRACES	500

static struct panel panels[MOST_PANELS];
static size_t nr_panels;
static enum kind kind;

/* Returns where the next element goes. The array doubles when its count is a power of two. */
#define APPEND(array, count) ({								\
	if (!((count) & ((count) - 1)))							\
		(array) = must(reallocarray(array, 2 * (count) + 1, sizeof(*(array))));	\
	&(array)[(count)++];								\
})

static const char *unit_of(const char *event)
{
	return !strcmp(event, "time") || strstr(event, "-clock") ? "ns" : "";
}

static struct panel *need_panel(const struct file *file, const char *event, const char *parameter)
{
	struct panel *panel;

	for (panel = panels; panel < panels + nr_panels; panel++)
		if (!strcmp(panel->event, event) && !panel->parameter == !parameter &&
		    (!parameter || !strcmp(panel->parameter, parameter)))
			return panel;
	if (nr_panels++ == MOST_PANELS)
		refuse(file, "makes more than %d panels: plot fewer events", MOST_PANELS);
	*panel = (struct panel){ event, parameter, unit_of(event) };
	panel->caption = text_of("%s per %s", event,
				 kind == BENCHMARK ? "call" : kind == RUNS ? "run" : "interval");
	return panel;
}

/* The same case from different sources stands side by side. */
static struct trace *need_trace(const struct file *file, struct panel *panel, const char *name,
				size_t source, const char *prefix)
{
	size_t place = panel->count;
	struct trace *trace;

	for_each_trace(known, panel) {
		if (strcmp(known->name, name))
			continue;
		if (known->source == source)
			return known;
		place = known + 1 - panel->traces;
	}
	if (panel->count == MOST_TRACES)
		refuse(file, "makes more than %d cases in one panel: plot fewer", MOST_TRACES);
	APPEND(panel->traces, panel->count);
	trace = panel->traces + place;
	memmove(trace + 1, trace, (panel->count - 1 - place) * sizeof(*trace));
	*trace = (struct trace){ must(strdup(name)), text_of("%s%s", prefix, name), source };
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

static void add_file(const struct file *file, size_t source, const char *prefix)
{
	struct series_list list = series_in(file);

	for_each_series(series, &list) {
		struct panel *panel = need_panel(file, series->event, series->parameter);
		struct trace *trace = need_trace(file, panel, series->name, source, prefix);

		if (!series->ends)
			*APPEND(trace->points, trace->nr_points) =
				(struct point){ series->value, series->figure };
		for (size_t i = 0; !series->parameter && i < series->nr_samples; i++) {
			if (series->ends)
				*APPEND(trace->points, trace->nr_points) =
					(struct point){ 1e9 * series->ends[i], series->samples[i] };
			else
				*APPEND(trace->samples, trace->nr_samples) = series->samples[i];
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
	} else if (panel->parameter || kind == INTERVALS) {
		begin_panel(canvas, panel->event,
			    panel->parameter ? "the median of the calls" : "in each interval");
		draw_lines(canvas, panel);
	} else {
		begin_panel(canvas, panel->event, kind == RUNS ? "how the runs are distributed" :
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

static int plot(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' }, OPTION_HELP, { }
	};
	static struct canvas canvas;
	static struct file *files;
	static struct tree tree;
	const char *output = NULL;
	enum format format;
	size_t nr_files;

	while (next_option(argc, argv, "o:h", options) >= 0)
		output = optarg;
	nr_files = argc - optind;
	if (!nr_files || !output)
		fail_usage("give the files to draw, and after -o the picture to write");
	format = format_of(output);
	files = must(calloc(nr_files, sizeof(*files)));
	for (size_t i = 0; i < nr_files; i++) {
		if (is_same_file(argv[optind + i], output))
			fail_usage("'%s' would be overwritten: give -o another name", output);
		read_file(&files[i], argv[optind + i]);
		check_same_kind(files, &files[i]);
		kind = files->kind;
		if (kind == REGIONS)
			merge_regions(&tree, &files[i]);
		else
			add_file(&files[i], i, prefix_of(files[i].path, argv + optind, nr_files));
	}
	if (kind == REGIONS)
		finish_merging(&tree, files);

	open_canvas(&canvas);
	for (unsigned int event = 0; event < tree.nr_events; event++)
		draw_tree(&canvas, &tree, event, unit_of(tree.events[event]));
	for (size_t i = 0; i < nr_panels; i++)
		draw_panel(&canvas, &panels[i]);
	save_canvas(&canvas, output, format);
	return EXIT_SUCCESS;
}

static const struct command command = {
	.name		= "plot",
	.help		=
		"Usage: pmcdirect plot FILE.json... -o PICTURE\n"
		"\n"
		"Draws a panel for each event: the distributions of a benchmark's calls or of\n"
		"stat's runs, the lines of a sweep or of stat's intervals, or a tree of regions.\n"
		"The regions of several files are added up.\n"
		"\n"
		"  -o, --output PICTURE   a .svg, .png or .pdf file, or - for SVG on standard output\n",
	.most_operands	= INT_MAX,
	.run		= plot,
};

int main(int argc, char **argv)
{
	/* getopt_long() begins its messages with this word. */
	argv[0] = "plot";
	return run_command(&command, argc, argv);
}
