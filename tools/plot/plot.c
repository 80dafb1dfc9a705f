// SPDX-License-Identifier: MIT
/* pmcdirect-plot, which "pmcdirect plot" runs: sorts saved results into a panel for each event. */
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/options.h"
#include "base/util.h"
#include "plot/panels.h"

#define MOST_PANELS	64
#define MOST_ROWS	500
#define MOST_POINTS	20000

struct panel {
	struct trace *traces;
	size_t count;
};

static struct panel panels[MOST_PANELS];

static bool belong_together(const struct series *a, const struct series *b)
{
	return !strcmp(a->event, b->event) && !a->parameter == !b->parameter &&
	       (!a->parameter || !strcmp(a->parameter, b->parameter));
}

static void add_trace(const struct file *file, struct trace trace)
{
	size_t most = trace.series->parameter ? MOST_POINTS : MOST_ROWS;
	struct panel *panel = panels;

	while (panel->count && !belong_together(panel->traces->series, trace.series))
		if (++panel == panels + MOST_PANELS)
			refuse(file, "makes more than %d panels: plot fewer events", MOST_PANELS);
	if (panel->count == most)
		refuse(file, "makes more than %zu cases in one panel: plot fewer", most);
	panel->traces = panel->traces ?: must(calloc(most, sizeof(*panel->traces)));
	panel->traces[panel->count++] = trace;
}

static char *name_with_file(const struct series *series, const char *path)
{
	const char *name = last_part_of(path), *dot = strrchr(name, '.');

	return text_of("%.*s: %s", (int)(dot ? (size_t)(dot - name) : strlen(name)), name,
		       series->name);
}

/* Reorders the traces, so that the same case from different files stands side by side. */
static void bring_together(struct panel *panel)
{
	for (size_t i = 0; i + 1 < panel->count; i++) {
		struct trace *next = &panel->traces[i + 1], *end = panel->traces + panel->count;
		struct trace *same = next, found;

		while (same < end && (same->file == next[-1].file ||
				      strcmp(same->series->name, next[-1].series->name)))
			same++;
		if (same == end)
			continue;
		found = *same;
		memmove(next + 1, next, (same - next) * sizeof(*next));
		*next = found;
	}
}

static void plot_series(struct canvas *canvas, const struct file *files, size_t nr_files)
{
	for (size_t i = 0; i < nr_files; i++) {
		struct series_list list = series_in(&files[i]);

		for_each_series(series, &list)
			add_trace(&files[i], (struct trace){
				series, nr_files > 1 ? name_with_file(series, files[i].path) :
						       must(strdup(series->name)), i });
	}
	for (struct panel *panel = panels; panel < panels + MOST_PANELS && panel->count; panel++) {
		if (panel->traces->series->parameter || files->kind == INTERVALS) {
			draw_lines(canvas, panel->traces, panel->count);
			continue;
		}
		bring_together(panel);
		draw_distributions(canvas, panel->traces, panel->count,
				   files->kind == RUNS ? "how often a run counted so many" :
							 "how often a call counted so many");
	}
}

static void plot_regions(struct canvas *canvas, const struct file *files, size_t nr_files)
{
	static struct tree tree;

	for (size_t i = 0; i < nr_files; i++)
		merge_regions(&tree, &files[i]);
	finish_merging(&tree, files);
	for (unsigned int event = 0; event < tree.nr_events; event++)
		draw_tree(canvas, &tree, event);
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
	const char *output = NULL;
	size_t nr_files;

	while (next_option(argc, argv, "o:h", options) >= 0)
		output = optarg;
	nr_files = argc - optind;
	if (!nr_files || !output)
		fail_usage("give the files to draw, and after -o the SVG file to write");
	files = must(calloc(nr_files, sizeof(*files)));
	for (size_t i = 0; i < nr_files; i++) {
		if (is_same_file(argv[optind + i], output))
			fail_usage("'%s' would be overwritten: give -o another name", output);
		read_file(&files[i], argv[optind + i]);
		check_same_kind(files, &files[i]);
	}

	open_canvas(&canvas);
	(files->kind == REGIONS ? plot_regions : plot_series)(&canvas, files, nr_files);
	save_canvas(&canvas, output);
	return EXIT_SUCCESS;
}

static const struct command command = {
	.name		= "plot",
	.help		=
		"Usage: pmcdirect plot FILE.json... -o FILE.svg\n"
		"\n"
		"Draws a panel for each event: the distributions of a benchmark's calls or of\n"
		"stat's runs, the lines of a sweep or of stat's intervals, or a tree of regions.\n"
		"The regions of several files are added up.\n"
		"\n"
		"  -o, --output FILE   the SVG file to write, or - for standard output\n",
	.most_operands	= INT_MAX,
	.run		= plot,
};

int main(int argc, char **argv)
{
	/* getopt_long() begins its messages with this word. */
	argv[0] = "plot";
	return run_command(&command, argc, argv);
}
