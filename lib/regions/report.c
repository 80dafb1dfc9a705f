// SPDX-License-Identifier: MIT
/* Adds up the threads' regions, and prints them as a table, as JSON or as CSV. */
#define _GNU_SOURCE
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <pmcdirect_text.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/numbers.h"
#include "lib/regions/report.h"
#include "lib/regions/settings.h"

#define WIDEST_NAMES	60

static const struct pmcd_region_settings * const settings = &pmcd_region_settings;

#define for_each_event(i)	for (unsigned int i = 0; i < settings->nr_events; i++)
#define for_each_metric(metric, i) \
	for (unsigned int i = 0; (metric = pmcd_metrics_get(settings->metrics, i)); i++)

/* Skips a name that was ended but never begun. The report lists that as a mistake instead. */
static struct pmcd_region *next_shown(struct pmcd_region *region)
{
	do
		region = pmcd_tree_next(region);
	while (region && !pmcd_region_calls(region) && !region->first_child);
	return region;
}

#define for_each_shown(region, part) \
	for (struct pmcd_region *region = (part)->tree.root; (region = next_shown(region));)

/* Adds up the children's counts. For a child with no valid sample, its own children count. */
static uint64_t count_inside(const struct pmcd_region *region, unsigned int event)
{
	uint64_t sum = 0;

	for (const struct pmcd_region *child = region->first_child; child; child = child->sibling)
		sum += child->samples ? child->terms[event].sum : count_inside(child, event);
	return sum;
}

static uint64_t own_count(const struct pmcd_region *region, unsigned int event)
{
	uint64_t whole = region->terms[event].sum, inside = count_inside(region, event);

	return whole > inside ? whole - inside : 0;
}

static struct pmcd_figure share_of(const struct pmcd_region_part *part,
				   const struct pmcd_region *region, unsigned int event, int places,
				   const char *none)
{
	return pmcd_figure(100.0 * region->terms[event].sum / part->tree.root->terms[event].sum,
			   places, none);
}

static struct pmcd_figure metric_of(const struct pmcd_region *region, unsigned int index,
				    int places, const char *none)
{
	double counts[PMCD_MAX_EVENTS];

	for_each_event(i)
		counts[i] = region->terms[i].sum;
	return pmcd_figure(pmcd_metrics_value(settings->metrics, index, counts), places, none);
}

/* Returns false if memory ran out. The caller frees the report even then. */
bool pmcd_region_sum_up(struct pmcd_region_report *report, const struct pmcd_region_thread *threads,
			unsigned int properties)
{
	size_t count = 1;

	report->properties = properties;
	pmcd_context_find(&report->context, NULL, properties);
	for (const struct pmcd_region_thread *thread = threads; thread; thread = thread->next)
		count++;
	report->parts = calloc(count, sizeof(*report->parts));
	if (!report->parts)
		return false;
	report->nr_parts = count;
	for (const struct pmcd_region_thread *thread = threads; thread; thread = thread->next)
		report->parts[--count].thread = thread;

	for (size_t n = 0; n < report->nr_parts; n++) {
		struct pmcd_region_part *part = &report->parts[n];

		if (!pmcd_tree_init(&part->tree))
			return false;
		if (!part->thread)
			continue;
		if (!pmcd_tree_merge(&part->tree, &part->thread->tree, part->thread->current) ||
		    !pmcd_tree_merge(&report->parts->tree, &part->tree, NULL))
			return false;
		for_each_event(i) {
			part->tree.root->terms[i].sum = count_inside(part->tree.root, i);
			report->parts->tree.root->terms[i].sum += part->tree.root->terms[i].sum;
		}
	}
	return true;
}

void pmcd_region_free_report(struct pmcd_region_report *report)
{
	for (size_t i = 0; i < report->nr_parts; i++)
		pmcd_tree_free(&report->parts[i].tree);
	free(report->parts);
}

static void join_names(FILE *to, const struct pmcd_region *region)
{
	if (region->depth > 1) {
		join_names(to, region->parent);
		putc('/', to);
	}
	fputs(region->name, to);
}

static void put_plain(FILE *to, const char *text)
{
	pmcd_put_plain(to, text, 0);
}

static void put_csv(FILE *to, const char *text)
{
	pmcd_put_csv(to, text, ",");
}

static void put_path(FILE *to, const struct pmcd_region *region,
		     void (*put)(FILE *to, const char *text))
{
	char *path = NULL;
	size_t size;
	FILE *memory = open_memstream(&path, &size);

	if (memory) {
		join_names(memory, region);
		fclose(memory);
	}
	put(to, path ?: region->name);
	free(path);
}

static void put_mistake(FILE *to, const struct pmcd_region *region, uint64_t count,
			const char *what)
{
	if (!count)
		return;
	fputs("pmcdirect: the region '", to);
	put_path(to, region, put_plain);
	fprintf(to, "' %s, %" PRIu64 " time%s\n", what, count, count > 1 ? "s" : "");
}

void pmcd_region_put_mistakes(FILE *to, const struct pmcd_region_report *report)
{
	for_each_region(region, &report->parts->tree) {
		put_mistake(to, region, region->unended,
			    "was begun and lacked its pmcd_region_end()");
		put_mistake(to, region, region->stray_ends,
			    "was ended without a pmcd_region_begin() in that thread");
	}
}

static int width_of(const char *heading)
{
	return strlen(heading) > 13 ? strlen(heading) : 13;
}

static void put_heading(FILE *to, const char *heading)
{
	fprintf(to, " %*s", width_of(heading) - (int)strlen(heading), "");
	put_plain(to, heading);
}

static void put_row(FILE *to, const struct pmcd_region_part *part, const struct pmcd_region *region,
		    int width)
{
	int indent = 2 * (region->depth - 1);
	const struct pmcd_metric *metric;

	fprintf(to, "%*s", indent, "");
	pmcd_put_plain(to, region->name, width - indent);
	fprintf(to, " %9" PRIu64, pmcd_region_calls(region));
	for_each_event(i) {
		if (region->samples)
			fprintf(to, " %*" PRIu64 " %13" PRIu64 " %6s",
				width_of(settings->labels[i]),
				region->terms[i].sum, own_count(region, i),
				share_of(part, region, i, 1, "-").text);
		else
			fprintf(to, " %*s %13s %6s", width_of(settings->labels[i]), "-", "-", "-");
	}
	for_each_metric(metric, i)
		fprintf(to, " %*s", width_of(metric->unit), metric_of(region, i, 2, "-").text);
	if (region->invalid)
		fprintf(to, "  (%" PRIu64 " invalid, left out)", region->invalid);
	putc('\n', to);
}

static void put_part(FILE *to, const struct pmcd_region_part *part, int width)
{
	const struct pmcd_metric *metric;

	fprintf(to, "%-*s %9s", width, "region", "calls");
	for_each_event(i) {
		put_heading(to, settings->labels[i]);
		fprintf(to, " %13s %6s", "own", "%");
	}
	for_each_metric(metric, i)
		put_heading(to, metric->unit);
	putc('\n', to);
	for_each_shown(region, part)
		put_row(to, part, region, width);
}

void pmcd_region_put_table(FILE *to, const struct pmcd_region_report *report)
{
	size_t width = strlen("region");

	for_each_shown(region, report->parts) {
		size_t needed = 2 * (region->depth - 1) + strlen(region->name);

		width = needed > width && needed <= WIDEST_NAMES ? needed : width;
	}
	fputs("\nRegions of ", to);
	put_plain(to, __progname);
	fprintf(to, ", process %d", getpid());
	if (report->rank >= 0)
		fprintf(to, ", rank %d", report->rank);
	fputs(report->nr_parts > 2 ? ", all threads:\n" : ":\n", to);
	put_part(to, report->parts, width);

	for (size_t i = 1; report->nr_parts > 2 && i < report->nr_parts; i++) {
		const struct pmcd_region_thread *thread = report->parts[i].thread;

		if (thread->id) {
			fprintf(to, "\nThread %d, ", thread->id);
			put_plain(to, thread->name);
		}
		fputs(thread->id ? ":\n" : "\nFurther threads:\n", to);
		put_part(to, &report->parts[i], width);
	}
	if (report->properties & PMCD_UNFILTERED)
		fputs("These counts may include kernel mode.\n", to);
	pmcd_region_put_mistakes(to, report);
}

static void put_key(FILE *to, unsigned int index, const char *key)
{
	fputs(index ? "," : "", to);
	pmcd_put_json(to, key);
	putc(':', to);
}

static void put_json_region(FILE *to, const struct pmcd_region_part *part,
			    const struct pmcd_region *region)
{
	const struct pmcd_metric *metric;

	fputs("{\"path\":", to);
	put_path(to, region, pmcd_put_json);
	fputs(",\"name\":", to);
	pmcd_put_json(to, region->name);
	fprintf(to, ",\"depth\":%u,\"calls\":%" PRIu64 ",\"invalid\":%" PRIu64 ",\"counts\":{",
		region->depth - 1, pmcd_region_calls(region), region->invalid);
	for_each_event(i) {
		put_key(to, i, settings->labels[i]);
		fprintf(to, "%" PRIu64, region->terms[i].sum);
	}
	fputs("},\"own\":{", to);
	for_each_event(i) {
		put_key(to, i, settings->labels[i]);
		fprintf(to, "%" PRIu64, own_count(region, i));
	}
	fputs("},\"share_percent\":{", to);
	for_each_event(i) {
		put_key(to, i, settings->labels[i]);
		fputs(share_of(part, region, i, 3, "null").text, to);
	}
	fputs("},\"metrics\":{", to);
	for_each_metric(metric, i) {
		put_key(to, i, metric->name);
		fputs(metric_of(region, i, 4, "null").text, to);
	}
	fputs("}}", to);
}

static void put_json_regions(FILE *to, const struct pmcd_region_part *part)
{
	const char *before = "\n";

	fputs("\"regions\":[", to);
	for_each_shown(region, part) {
		fputs(before, to);
		put_json_region(to, part, region);
		before = ",\n";
	}
	fputs("\n]", to);
}

static void put_json_mistakes(FILE *to, const struct pmcd_region_part *part)
{
	const char *before = "";

	fputs("\"mistakes\":[", to);
	for_each_region(region, &part->tree) {
		if (!region->unended && !region->stray_ends)
			continue;
		fprintf(to, "%s{\"path\":", before);
		put_path(to, region, pmcd_put_json);
		fprintf(to, ",\"missing_ends\":%" PRIu64 ",\"stray_ends\":%" PRIu64 "}",
			region->unended, region->stray_ends);
		before = ",";
	}
	putc(']', to);
}

void pmcd_region_put_json(FILE *to, const struct pmcd_region_report *report)
{
	fputs("{\"program\":", to);
	pmcd_put_json(to, __progname);
	fprintf(to, ",\"pid\":%d,\"rank\":%s,", getpid(),
		pmcd_figure(report->rank < 0 ? NAN : report->rank, 0, "null").text);
	pmcd_context_put_json(to, &report->context);
	fputs(",\n", to);
	put_json_regions(to, report->parts);
	fputs(",\"threads\":[", to);
	for (size_t i = 1; i < report->nr_parts; i++) {
		const struct pmcd_region_thread *thread = report->parts[i].thread;

		fprintf(to, "%s{\"thread\":%d,\"name\":", i > 1 ? "," : "", thread->id);
		pmcd_put_json(to, thread->id ? thread->name : NULL);
		putc(',', to);
		put_json_regions(to, &report->parts[i]);
		putc('}', to);
	}
	fputs("],", to);
	put_json_mistakes(to, report->parts);
	fputs("}\n", to);
}

static void put_csv_start(FILE *to, const struct pmcd_region_part *part,
			  const struct pmcd_region *region, const char *event)
{
	put_path(to, region, put_csv);
	fprintf(to, ",%s,%" PRIu64 ",%" PRIu64 ",",
		pmcd_figure(part->thread ? part->thread->id : NAN, 0, "all").text,
		pmcd_region_calls(region), region->invalid);
	put_csv(to, event);
}

static void put_csv_region(FILE *to, const struct pmcd_region_part *part,
			   const struct pmcd_region *region)
{
	const struct pmcd_metric *metric;

	for_each_event(i) {
		put_csv_start(to, part, region, settings->labels[i]);
		fprintf(to, ",%" PRIu64 ",%" PRIu64 ",%s\n", region->terms[i].sum,
			own_count(region, i), share_of(part, region, i, 3, "").text);
	}
	for_each_metric(metric, i) {
		put_csv_start(to, part, region, metric->name);
		fprintf(to, ",%s,,\n", metric_of(region, i, 4, "").text);
	}
}

void pmcd_region_put_csv(FILE *to, const struct pmcd_region_report *report)
{
	fputs("path,thread,calls,invalid,event,count,own,share_percent\n", to);
	for (size_t i = 0; i < (report->nr_parts > 2 ? report->nr_parts : 1); i++)
		for_each_shown(region, &report->parts[i])
			put_csv_region(to, &report->parts[i], region);
}
