// SPDX-License-Identifier: MIT
/* pmcdirect compare: sets two saved results side by side. */
#include <math.h>
#include <pmcdirect_metrics.h>
#include <pmcdirect_text.h>
#include <string.h>

#include "base/options.h"
#include "base/util.h"
#include "results/commands.h"
#include "results/series.h"

#define EXIT_WORSE	1
#define ROUNDING	0.000000001
#define WIDEST_NAMES	60
#define BLANKS		" \t\r\n"

/**
 * struct comparison - two files, and what has been found so far
 * @files: the old one and the new
 * @lists: their series
 * @partners: for each series of the old file, the new file's or NULL
 * @matched: for each series of the new file, whether it is a partner
 * @events: the only ones to look at, with commas between; or NULL
 * @limit: the percentage of --fail-over, or NaN
 * @width: that of the column of names
 * @nr_compared: how many pairs have been shown
 * @nr_worse: how many of those are over @limit
 */
struct comparison {
	struct file files[2];
	struct series_list lists[2];
	struct series **partners;
	bool *matched;
	char *events;
	double limit;
	int width;
	size_t nr_compared;
	size_t nr_worse;
};

/* If each file has only one command, the two are compared even if their names differ. */
static char *key_of(const struct comparison *comparison, const struct series *series)
{
	bool by_name = comparison->files->kind < RUNS ||
		       (comparison->files->kind == RUNS &&
			json_array_size(comparison->files[0].objects) +
			json_array_size(comparison->files[1].objects) > 2);

	return text_of("%zu:%s%s %.0f", strlen(series->event), series->event,
		       by_name ? series->name : "", series->parameter ? series->value : -1);
}

/* Pairs the old series with the new. Several with the same name are paired in their order. */
static void find_partners(struct comparison *comparison)
{
	const struct series_list *old = &comparison->lists[0], *new = &comparison->lists[1];
	json_t *waiting = must(json_object());

	comparison->partners = must(calloc(old->count, sizeof(*comparison->partners)));
	comparison->matched = must(calloc(new->count, sizeof(*comparison->matched)));
	for (size_t i = new->count; i--;) {
		char *key = key_of(comparison, &new->all[i]);

		if (!json_object_get(waiting, key))
			json_object_set_new(waiting, key, json_array());
		json_array_append_new(json_object_get(waiting, key), json_integer(i));
		free(key);
	}
	for (size_t i = 0; i < old->count; i++) {
		char *key = key_of(comparison, &old->all[i]);
		json_t *stack = json_object_get(waiting, key);
		size_t top = json_array_size(stack) - 1;
		size_t partner = json_integer_value(json_array_get(stack, top));

		free(key);
		if (json_array_remove(stack, top))
			continue;
		comparison->partners[i] = &new->all[partner];
		comparison->matched[partner] = true;
	}
	json_decref(waiting);
}

static bool is_chosen(const struct comparison *comparison, const char *event)
{
	size_t length = strlen(event);

	for (const char *next = comparison->events; next; next = strchr(next, ',')) {
		next += strspn(next, "," BLANKS);
		if (!strncasecmp(next, event, length) &&
		    strchr(",", next[length + strspn(next + length, BLANKS)]))
			return true;
	}
	return !comparison->events;
}

/*
 * Shifts the samples so that their median is the saved figure. That figure is what is compared, and
 * the samples give only its uncertainty.
 */
static void center_samples(struct series *series)
{
	double shift = series->figure - median_of(series);

	for (size_t i = 0; fabs(shift) > 0.001 && i < series->nr_samples; i++)
		series->samples[i] += shift;
}

static void put_figure(double figure)
{
	printf(" %14.*f", figure == floor(figure) ? 0 : 3, figure);
}

static void put_label(const struct series *series, int width)
{
	char *label = label_of(series);

	pmcd_put_plain(stdout, label, width);
	free(label);
}

static void compare_pair(struct comparison *comparison, struct series *old, struct series *new)
{
	double change = new->figure == old->figure ? 0 : 100 * (new->figure / old->figure - 1);
	struct pmcd_difference difference = { };
	char verdict[64];
	bool is_worse;

	if (!old->ends) {
		center_samples(old);
		center_samples(new);
		pmcd_compare(&difference, old->samples, old->nr_samples, new->samples,
			     new->nr_samples, 0);
	}
	pmcd_describe_difference(verdict, sizeof(verdict), &difference, old->figure);
	/* Rounding must not push a change of exactly the limit over it. */
	is_worse = change - ROUNDING > comparison->limit &&
		   (difference.verdict == PMCD_MORE || difference.verdict == PMCD_TOO_FEW_SAMPLES);

	fputs("  ", stdout);
	put_label(old, comparison->width - 2);
	put_figure(old->figure);
	put_figure(new->figure);
	if (isfinite(change))
		printf(" %+9.2f%%", change);
	else
		printf(" %10s", "from 0");
	printf("  %s%s%s\n", verdict,
	       old->incomplete || new->incomplete ? "; invalid samples are left out" : "",
	       is_worse ? "  WORSE" : "");
	comparison->nr_compared++;
	comparison->nr_worse += is_worse;
}

/* An object with an array for each event: the indexes of the old series that have partners. */
static json_t *pairs_by_event(struct comparison *comparison)
{
	const struct series_list *old = comparison->lists;
	json_t *events = must(json_object());

	for_each_series(series, old) {
		char *label = label_of(series);
		int needed = strlen(label) + 2 > strlen(series->event) ? strlen(label) + 2 :
									 strlen(series->event);

		free(label);
		if (!comparison->partners[series - old->all] ||
		    !is_chosen(comparison, series->event))
			continue;
		if (needed > comparison->width && needed <= WIDEST_NAMES)
			comparison->width = needed;
		if (!json_object_get(events, series->event))
			json_object_set_new(events, series->event, json_array());
		json_array_append_new(json_object_get(events, series->event),
				      json_integer(series - old->all));
	}
	return events;
}

static void print_pairs(struct comparison *comparison)
{
	json_t *events = pairs_by_event(comparison), *indexes, *index;
	const char *event;
	size_t i;

	json_object_foreach(events, event, indexes) {
		pmcd_put_plain(stdout, event, comparison->width);
		printf(" %14s %14s %10s  difference, at 95%%\n", "old", "new", "change");
		json_array_foreach(indexes, i, index)
			compare_pair(comparison, &comparison->lists->all[json_integer_value(index)],
				     comparison->partners[json_integer_value(index)]);
		putchar('\n');
	}
	json_decref(events);
}

static void print_lone_series(const struct comparison *comparison, int side)
{
	const struct series_list *list = &comparison->lists[side];

	for_each_series(series, list) {
		size_t i = series - list->all;

		if ((side ? comparison->matched[i] : !!comparison->partners[i]) ||
		    !is_chosen(comparison, series->event))
			continue;
		printf("Only in the %s file: ", side ? "new" : "old");
		put_label(series, 0);
		fputs(" (", stdout);
		pmcd_put_plain(stdout, series->event, 0);
		puts(")");
	}
}

static void repeat_warnings(const struct file *file, const char *which)
{
	json_t *warnings = json_object_get(file->first, "warnings"), *warning;
	size_t i;

	json_array_foreach(warnings, i, warning) {
		printf("When the %s file was measured, ", which);
		pmcd_put_plain(stdout, json_string_value(warning) ?: "", 0);
		puts(".");
	}
}

static double parse_limit(const char *text)
{
	char *end;
	double number = strtod(text, &end);

	if (end == text || end[strspn(end, "%" BLANKS)] || !isfinite(number) || number < 0)
		fail_usage("--fail-over takes a percentage such as 5 or 0.5, not '%s'", text);
	return number;
}

static int compare(int argc, char **argv)
{
	static const struct option options[] = {
		{ "event",	required_argument, NULL, 'e' },
		{ "fail-over",	required_argument, NULL, 'F' },
		OPTION_HELP, { }
	};
	static struct comparison comparison = { .limit = NAN };
	int letter;

	while ((letter = next_option(argc, argv, "e:h", options)) >= 0) {
		if (letter == 'e')
			comparison.events = append_events(comparison.events, optarg);
		else
			comparison.limit = parse_limit(optarg);
	}
	if (argc - optind != 2)
		fail_usage("give two files: the old results, and then the new");
	for (int side = 0; side < 2; side++) {
		read_file(&comparison.files[side], argv[optind + side]);
		comparison.lists[side] = series_in(&comparison.files[side]);
	}
	check_same_kind(&comparison.files[0], &comparison.files[1]);
	warn_of_other_context(&comparison.files[0], &comparison.files[1]);

	find_partners(&comparison);
	print_pairs(&comparison);
	for (int side = 0; side < 2; side++) {
		print_lone_series(&comparison, side);
		repeat_warnings(&comparison.files[side], side ? "new" : "old");
	}
	/* Comparing nothing is an error, or a CI job with a wrong file would pass for ever. */
	if (!comparison.nr_compared)
		refuse(&comparison.files[1], "has no case and event in common with '%s'%s",
		       comparison.files->path,
		       comparison.events ? ": check the names after -e" : ": check both names");
	if (!isnan(comparison.limit))
		printf("%zu of %zu figures got worse by more than %g%%.\n", comparison.nr_worse,
		       comparison.nr_compared, comparison.limit);
	return comparison.nr_worse ? EXIT_WORSE : EXIT_SUCCESS;
}

const struct command compare_command = {
	.name		= "compare",
	.summary	= "set two saved results side by side",
	.help		=
		"Usage: pmcdirect compare [OPTION]... OLD.json NEW.json\n"
		"\n"
		"Compares the JSON of two benchmarks, two reports of regions, or two runs of\n"
		"stat. Exits with 1 for a regression, and with 2 for bad input.\n"
		"\n"
		"      --fail-over PERCENT  a figure that has grown by more is a regression,\n"
		"                           unless its samples show no difference\n"
		"  -e, --event EVENTS       compare only these events\n",
	.most_operands	= 2,
	.run		= compare,
};
