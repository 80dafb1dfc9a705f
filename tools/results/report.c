// SPDX-License-Identifier: MIT
/* pmcdirect report: merges the regions of several processes, and shows their imbalance. */
#include <limits.h>
#include <math.h>
#include <pmcdirect_metrics.h>
#include <pmcdirect_text.h>
#include <string.h>

#include "base/options.h"
#include "base/util.h"
#include "results/commands.h"
#include "results/tree.h"

#define WIDEST_NAMES	60

/* A process that never was in a region has counted nothing there. */
static double least_of(const struct tree *tree, const struct region *region, unsigned int event)
{
	return region->nr_files < tree->nr_files ? 0 : region->events[event].least;
}

/* By how much the busiest process exceeds the mean, in percent. */
static double imbalance_of(const struct tree *tree, const struct region *region, unsigned int event)
{
	return 100 * (region->events[event].most * tree->nr_files / region->events[event].sum - 1);
}

static double share_of(const struct tree *tree, const struct region *region, unsigned int event)
{
	return 100 * region->events[event].sum / tree->root->events[event].extent;
}

static double metric_of(const struct tree *tree, const struct pmcd_metrics *metrics,
			const struct region *region, unsigned int index)
{
	double counts[PMCD_MAX_EVENTS];

	for (unsigned int i = 0; i < tree->nr_events; i++)
		counts[i] = region->events[i].sum;
	return pmcd_metrics_value(metrics, index, counts);
}

static void put_name(const struct region *region, int width)
{
	printf("%*s", 2 * region->depth, "");
	pmcd_put_plain(stdout, region->name, width - 2 * region->depth);
}

static void put_cell(int width, int places, double value, const char *unit)
{
	if (isfinite(value))
		printf(" %*.*f%s", width - (int)strlen(unit), places, value, unit);
	else
		printf(" %*s", width, "-");
}

static void print_event(const struct tree *tree, unsigned int event, int width)
{
	pmcd_put_plain(stdout, tree->events[event], width);
	printf(" %9s %14s %14s %6s %13s %13s %13s %9s  most in\n", "calls", "sum", "own", "%",
	       "least", "mean", "most", "imbalance");
	for_each_region(region, tree) {
		const struct region_event *counts = &region->events[event];

		put_name(region, width);
		printf(" %9.0f %14.0f %14.0f", region->calls, counts->sum, counts->own);
		put_cell(6, 1, share_of(tree, region, event), "");
		printf(" %13.0f %13.0f %13.0f", least_of(tree, region, event),
		       counts->sum / tree->nr_files, counts->most);
		put_cell(9, 1, imbalance_of(tree, region, event), "%");
		fputs("  ", stdout);
		pmcd_put_plain(stdout, counts->most ? counts->most_in : "-", 0);
		if (region->invalid)
			printf("  (%.0f invalid, left out)", region->invalid);
		putchar('\n');
	}
	putchar('\n');
}

static void print_table(const struct tree *tree, const struct pmcd_metrics *metrics)
{
	size_t width = strlen("metrics");
	const struct pmcd_metric *metric;

	for (unsigned int i = 0; i < tree->nr_events; i++)
		width = strlen(tree->events[i]) > width ? strlen(tree->events[i]) : width;
	for_each_region(region, tree) {
		size_t needed = 2 * region->depth + strlen(region->name);

		width = needed > width && needed <= WIDEST_NAMES ? needed : width;
	}

	printf("Regions of %zu process%s:\n\n", tree->nr_files, tree->nr_files > 1 ? "es" : "");
	for (unsigned int i = 0; i < tree->nr_events; i++)
		print_event(tree, i, width);
	if (!pmcd_metrics_get(metrics, 0))
		return;
	printf("%-*s", (int)width, "metrics");
	for (unsigned int i = 0; (metric = pmcd_metrics_get(metrics, i)); i++)
		printf("  %s", metric->unit);
	putchar('\n');
	for_each_region(region, tree) {
		put_name(region, width);
		for (unsigned int i = 0; (metric = pmcd_metrics_get(metrics, i)); i++)
			put_cell(strlen(metric->unit) + 1, 2, metric_of(tree, metrics, region, i),
				 "");
		putchar('\n');
	}
}

static json_t *json_number(double value)
{
	if (value == floor(value) && fabs(value) < 0x1p63)
		return json_integer(value);
	return isfinite(value) ? json_real(value) : json_null();
}

static void set_figure(json_t *record, const char *group, const char *key, double value)
{
	if (!json_object_get(record, group))
		json_object_set_new(record, group, json_object());
	json_object_set_new(json_object_get(record, group), key, json_number(value));
}

static json_t *json_of(const struct tree *tree, const struct pmcd_metrics *metrics,
		       const struct region *region)
{
	const struct pmcd_metric *metric;
	char *path = path_of(region);
	json_t *record = must(json_pack("{ss ss si so so}", "path", path, "name", region->name,
					"depth", region->depth - 1,
					"calls", json_number(region->calls),
					"invalid", json_number(region->invalid)));

	free(path);
	for (unsigned int i = 0; i < tree->nr_events; i++) {
		set_figure(record, "counts", tree->events[i], region->events[i].sum);
		set_figure(record, "own", tree->events[i], region->events[i].own);
		set_figure(record, "share_percent", tree->events[i], share_of(tree, region, i));
		set_figure(record, "least", tree->events[i], least_of(tree, region, i));
		set_figure(record, "most", tree->events[i], region->events[i].most);
		set_figure(record, "imbalance_percent", tree->events[i],
			   imbalance_of(tree, region, i));
	}
	json_object_set_new(record, "metrics", json_object());
	for (unsigned int i = 0; (metric = pmcd_metrics_get(metrics, i)); i++)
		set_figure(record, "metrics", metric->name, metric_of(tree, metrics, region, i));
	return record;
}

static void print_json(const struct tree *tree, const struct pmcd_metrics *metrics, json_t *context)
{
	json_t *regions = must(json_array());

	for_each_region(region, tree)
		json_array_append_new(regions, json_of(tree, metrics, region));
	json_dumpf(must(json_pack("{sI sO* so}", "processes", (json_int_t)tree->nr_files,
				  "context", context, "regions", regions)),
		   stdout, JSON_COMPACT | JSON_REAL_PRECISION(10));
	putchar('\n');
}

static void repeat_mistakes(const struct file *file)
{
	json_t *mistakes = json_object_get(file->first, "mistakes"), *mistake;
	size_t i;

	json_array_foreach(mistakes, i, mistake) {
		fputs("pmcdirect: warning: in '", stderr);
		pmcd_put_plain(stderr, file->path, 0);
		fputs("', the begins and ends of '", stderr);
		pmcd_put_plain(stderr, text_in(file, mistake, "path"), 0);
		fputs("' do not match\n", stderr);
	}
}

static int report(int argc, char **argv)
{
	bool json = only_option_is_json(argc, argv), has_warned = false;
	static struct pmcd_metrics *metrics;
	static struct file first, file;
	static struct tree tree;

	if (optind == argc)
		fail_usage("give the files that the processes have written");
	for (int i = optind; i < argc; i++) {
		read_file(&file, argv[i]);
		merge_regions(&tree, &file);
		repeat_mistakes(&file);
		if (i == optind) {
			first = file;
			continue;
		}
		/* There may be thousands of files, so warn only of the first that differs. */
		if (!has_warned && json_object_get(first.first, "context") &&
		    !json_equal(json_object_get(first.first, "context"),
				json_object_get(file.first, "context"))) {
			warn_of_other_context(&first, &file);
			has_warned = true;
		}
		json_decref(file.objects);
	}
	finish_merging(&tree, &first);

	if (pmcd_metrics_find(&metrics, tree.events, tree.nr_events, NULL))
		errx(EXIT_FAILURE, "%s", pmcd_error());
	if (json)
		print_json(&tree, metrics, json_object_get(first.first, "context"));
	else
		print_table(&tree, metrics);
	return EXIT_SUCCESS;
}

const struct command report_command = {
	.name		= "report",
	.summary	= "merge the regions of several processes",
	.help		=
		"Usage: pmcdirect report [--json] FILE.json...\n"
		"\n"
		"Adds up the reports of regions that PMCDIRECT_OUTPUT has named, one for each\n"
		"process. The imbalance says by how much the busiest process exceeds the mean.\n"
		"\n"
		"  -j, --json   write one JSON object, which compare and plot can read\n",
	.most_operands	= INT_MAX,
	.run		= report,
};
