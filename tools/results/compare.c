// SPDX-License-Identifier: MIT
/* pmcdirect compare: sets two sides' saved results next to each other, and gates on them. */
#include "base/options.h"
#include "base/util.h"
#include "common/event_list.h"
#include "lib/results/writer.h"
#include "results/commands.h"
#include "results/pairs.h"
#include "results/profile.h"

#define EXIT_WORSE	1

static struct comparison comparison = { .limit = NAN };
static bool in_markdown;

#define for_each_pair(pair)	for_each_in(pair, comparison.pairs, comparison.nr_pairs)

/* The processes of one job each do a part of its work, and so are no repetitions of it. */
static void check_is_other_job(const struct run *run, const struct pmcd_report *side)
{
	static struct pmcd_texts ids;
	static int rank;
	size_t known;

	if (!side->nr_parts) {
		ids = (struct pmcd_texts){ ids.all };
		rank = run->rank;
	}
	known = ids.count;
	if (run->id)
		must(pmcd_add_text(&ids, run->report.kind == OF_REGIONS ? run->id :
						 text_of("%s %d", run->id, run->pid)));
	if (run->rank != rank || (run->id && ids.count == known))
		refuse(run->path, "is of the same run as another file of its side: %s",
		       run->report.kind == OF_REGIONS ? "merge them with 'pmcdirect report -j'" :
							"keep one file for each run");
}

/*
 * Work that has moved to other threads is still work. Where events took turns, there are figures
 * only for one call.
 */
static void choose_region_figures(struct run *run)
{
	struct pmcd_report *report = &run->report;

	if (comparison.sides->nr_parts && report->takes_turns != comparison.sides->takes_turns)
		refuse(run->path, "differs from the others in whether its events took turns: give "
		       "all runs the same events");
	for_each_row(row, report) {
		for_each_in(series, row->series, row->nr_series) {
			series->figure.value = report->takes_turns ?
					       series->turns.sum / series->turns.calls :
					       series->figure.value + series->others;
			if (report->signal || report->exit_status)
				series->figure.doubt = report->signal ?
					"a signal ended the program" : "the program failed";
		}
	}
}

static void add_run(struct run *run, void *side)
{
	if (!run->report.root.first_child)
		refuse(run->path, "has no counts: save it again");
	check_is_other_job(run, side);
	warn_of_other_context(run);
	if (run->report.kind == OF_REGIONS)
		choose_region_figures(run);
	must_work(pmcd_merge_report(side, &run->report, NULL));
	free_run(run);
}

static bool has_event(const struct pmcd_report *side, unsigned int column)
{
	for_each_row(row, side)
		if (pmcd_has_event(row, column))
			return true;
	return false;
}

/* In the files of stat, a name that has counted user mode alone has got ":u". */
static void choose_event(const char *name, char * const *paths)
{
	char of_user[MAX_EVENT_TEXT + 8] = "";

	pmcd_add_modes(name, "u", of_user, sizeof(of_user));
	for (int side = OLD; side <= NEW; side++) {
		char *present = NULL;
		bool is_there = false;

		for_each_event(i, &saved_events) {
			if (!has_event(&comparison.sides[side], i))
				continue;
			present = append_events(present, saved_events.columns[i].label);
			if (strcasecmp(name, saved_events.columns[i].label) &&
			    (comparison.sides->kind < OF_RUNS ||
			     strcasecmp(of_user, saved_events.columns[i].label)))
				continue;
			comparison.chosen.has[i] = true;
			is_there = true;
		}
		if (!is_there)
			refuse(paths[side], "has no event '%s': give -e some of %s", name, present);
		free(present);
	}
}

static void choose_events(const char *list, char * const *paths)
{
	struct pmcd_name_list names = { list };
	char name[MAX_EVENT_TEXT + 1];
	enum pmcd_list_step step;

	comparison.has_named_events = list;
	memset(&comparison.chosen, !list, sizeof(comparison.chosen));
	while ((step = pmcd_name_list_next(&names, name, sizeof(name))) != PMCD_LIST_END)
		choose_event(step == PMCD_LIST_NAME ? name : list, paths);
}

static bool has_both(const struct pair *pair)
{
	return pair->nr_runs[OLD] && pair->nr_runs[NEW];
}

static const char *verdict_on(const struct pair *pair, struct pmcd_words *words)
{
	*words = pmcd_difference_words(&pair->difference, pair->figures[OLD].value);
	return pair->reason ? "not measured" :
	       pair->difference.verdict ? words->text : "too few runs to tell";
}

/* The lines of one event, from its first pair on. */
static void write_lines(struct pmcd_writer *writer, const void *first)
{
	const struct pair *pair = first, *end = comparison.pairs + comparison.nr_pairs;
	const struct pmcd_column *column = &saved_events.columns[pair->column];

	for (; pair < end && pair->column == column->event; pair++) {
		struct pmcd_words change = pmcd_signed_words(change_of(pair), "%"), verdict;
		char *label;

		if (!has_both(pair))
			continue;
		label = label_of(pair->row);
		pmcd_begin_record(writer, NULL);
		writer->indent = 2;
		pmcd_write_text(writer, pmcd_heading_of(column).text, label);
		pmcd_write_figure(writer, "old", pair->figures[OLD]);
		pmcd_write_figure(writer, "new", pair->figures[NEW]);
		writer->put(writer, "change", isfinite(change_of(pair)) ? change.text : "from 0",
			    false);
		pmcd_write_text(writer, "difference, at 95%", verdict_on(pair, &verdict));
		pmcd_write_text(writer, "", pair->outcome == OUTCOME_WORSE ? "WORSE" : NULL);
		pmcd_end_record(writer);
		free(label);
	}
}

static void print_tables(void)
{
	unsigned int printed = UINT_MAX;

	for_each_pair(pair) {
		if (pair->column == printed || !has_both(pair))
			continue;
		printed = pair->column;
		must_work(pmcd_write_table(stdout, in_markdown, write_lines, pair));
		putchar('\n');
	}
}

/* Takes over @text. */
static void print_note(FILE *to, char *text)
{
	if (in_markdown) {
		fputs("- ", to);
		pmcd_put_markdown(to, text);
		putc('\n', to);
	} else {
		pmcd_put_note(to, "%s", text);
	}
	free(text);
}

static void print_notes(FILE *to)
{
	bool lacks_runs = false;

	for_each_pair(pair) {
		const char *event = saved_events.columns[pair->column].label;
		char *label = label_of(pair->row);

		if (pair->reason)
			print_note(to, text_of("%s (%s) is not measured: %s.", label, event,
					       pair->reason));
		else if (!has_both(pair))
			print_note(to, text_of("Only in the %s file: %s (%s)",
					       pair->nr_runs[NEW] ? "new" : "old", label, event));
		else
			lacks_runs |= !pair->difference.verdict;
		free(label);
	}
	for (int side = OLD; side <= NEW; side++)
		for_each_in(warning, comparison.sides[side].warnings.all,
			    comparison.sides[side].warnings.count)
			print_note(to, text_of("The %s side warns: %s.",
					       side ? "new" : "old", *warning));
	if (comparison.sides->takes_turns)
		print_note(to, text_of("The events took turns, so the figures are for one call."));
	if (lacks_runs)
		print_note(to, text_of("For an interval, give each side four runs or more, in a "
				       "directory or in one file."));
}

static void write_pair(struct pmcd_writer *writer, const struct pair *pair)
{
	static const char * const outcomes[] = {
		"fine", "added", "removed", "estimated", "worse", "not measured",
	};
	struct pmcd_figure old = pair->figures[OLD];
	char *label = label_of(pair->row);

	pmcd_begin_record(writer, NULL);
	pmcd_write_text(writer, "name", label);
	pmcd_write_text(writer, "event", saved_events.columns[pair->column].label);
	pmcd_write_text(writer, "unit", old.unit);
	if (saved_events.columns[pair->column].is_of_machine)
		pmcd_write_text(writer, "scope", "machine");
	pmcd_write_figure(writer, "old", old);
	pmcd_write_figure(writer, "new", pair->figures[NEW]);
	pmcd_write_whole(writer, "old_runs", pair->nr_runs[OLD]);
	pmcd_write_whole(writer, "new_runs", pair->nr_runs[NEW]);
	pmcd_write_figure(writer, "change_percent", pmcd_figure(change_of(pair), "%"));
	pmcd_write_text(writer, "verdict", has_both(pair) && !pair->reason ?
					   pmcd_verdict_word(&pair->difference) : NULL);
	pmcd_write_figure(writer, "difference_low", pmcd_like(old, pair->difference.low));
	pmcd_write_figure(writer, "difference_high", pmcd_like(old, pair->difference.high));
	pmcd_write_text(writer, "outcome", outcomes[pair->outcome]);
	pmcd_write_text(writer, "reason", pair->reason);
	pmcd_end_record(writer);
	free(label);
}

static void print_json(int status)
{
	struct pmcd_writer writer = pmcd_json_writer(stdout);

	pmcd_begin_record(&writer, NULL);
	pmcd_write_whole(&writer, "format_version", FORMAT_VERSION);
	pmcd_write_whole(&writer, "status", status);
	pmcd_write_figure(&writer, "limit_percent", pmcd_figure(comparison.limit, "%"));
	pmcd_begin_list(&writer, "comparisons");
	for_each_pair(pair)
		write_pair(&writer, pair);
	pmcd_end_list(&writer);
	pmcd_end_record(&writer);
}

static int conclude(char * const *paths, bool in_json)
{
	size_t counts[OUTCOME_UNMEASURED + 1] = { }, compared = 0;
	bool is_gate = !isnan(comparison.limit);
	FILE *notes = in_json ? stderr : stdout;
	int status;

	for_each_pair(pair) {
		counts[pair->outcome]++;
		compared += has_both(pair);
	}
	/* A gate that has nothing else to go by stays shut. */
	if (counts[OUTCOME_ESTIMATED] && !counts[OUTCOME_FINE] && !counts[OUTCOME_WORSE])
		counts[OUTCOME_UNMEASURED] += counts[OUTCOME_ESTIMATED];
	status = counts[OUTCOME_WORSE] ? EXIT_WORSE :
		 !compared || (is_gate && counts[OUTCOME_UNMEASURED]) ? EXIT_BAD_INPUT : 0;
	if (in_json)
		print_json(status);
	else
		print_tables();
	print_notes(notes);
	/* Comparing nothing is an error, or a CI job with a wrong file would pass for ever. */
	if (!compared && !fflush(stdout))
		refuse(paths[NEW], "has no case and event in common with '%s': check both names",
		       paths[OLD]);
	if (is_gate)
		print_note(notes, text_of("%zu of %zu figures got worse by more than %g%%.",
					  counts[OUTCOME_WORSE], compared, comparison.limit));
	if (is_gate && counts[OUTCOME_UNMEASURED])
		print_note(notes, text_of("The gate stays shut, as %zu could not be measured.",
					  counts[OUTCOME_UNMEASURED]));
	return status;
}

static double parse_limit(const char *text)
{
	char *end;
	double number = strtod(text, &end);

	if (end == text || end[strspn(end, "%" BLANKS)] || !isfinite(number) || number < 0)
		fail_usage("--fail-over takes a percentage such as 5 or 0.5, not '%s'", text);
	return number;
}

static void check_profiles(size_t nr_old)
{
	check_only_profiles(comparison.sides[OLD].nr_parts || comparison.sides[NEW].nr_parts);
	if (nr_old != 1 || nr_saved_profiles != 2)
		fail_usage("give one profile for each side");
	if (!isnan(comparison.limit) || comparison.allows_removed)
		fail_usage("profiles are only estimates, and have no gate: gate on stat's results");
}

static int compare(int argc, char **argv)
{
	static const struct option options[] = {
		{ "event",		required_argument,	NULL, 'e' },
		{ "fail-over",		required_argument,	NULL, 'F' },
		{ "allow-removed",	no_argument,		NULL, 'R' },
		{ "markdown",		no_argument,		NULL, 'm' },
		OPTION_JSON, OPTION_HELP, { }
	};
	static char *events;
	bool in_json = false;
	size_t nr_old;
	int letter;

	while ((letter = next_option(argc, argv, "e:jmh", options)) >= 0) {
		if (letter == 'e')
			events = append_events(events, optarg);
		if (letter == 'F')
			comparison.limit = parse_limit(optarg);
		comparison.allows_removed |= letter == 'R';
		in_markdown |= letter == 'm';
		in_json |= letter == 'j';
	}
	if (in_json && in_markdown)
		fail_usage("give either --json or --markdown");
	if (argc - optind != 2)
		fail_usage("give two files or directories: the old results, and then the new");
	preview_object = keep_profile;
	read_runs(argv[optind + OLD], add_run, &comparison.sides[OLD]);
	nr_old = nr_saved_profiles;
	read_runs(argv[optind + NEW], add_run, &comparison.sides[NEW]);
	if (nr_saved_profiles) {
		check_profiles(nr_old);
		choose_sampled(events);
		compare_profiles(in_json, in_markdown);
		return EXIT_SUCCESS;
	}
	choose_events(events, argv + optind);
	find_pairs(&comparison);
	return conclude(argv + optind, in_json);
}

const struct command compare_command = {
	.name		= "compare",
	.summary	= "set two saved results side by side",
	.help		=
		"Usage: pmcdirect compare [OPTION]... OLD NEW\n"
		"\n"
		"Compares the JSON of benchmarks, of regions, or of stat. Each side is a file or\n"
		"a directory, and may hold several runs. Exits with 1 for a regression, and with\n"
		"2 for bad input, or if --fail-over is given and something was not measured.\n"
		"Of two profiles from 'pmcdirect record', it shows which functions changed.\n"
		"\n"
		"      --fail-over PERCENT  a figure that has grown by more is a regression,\n"
		"                           unless the runs show no difference\n"
		"      --allow-removed      cases that only the old side has are no failure\n"
		"  -e, --event EVENTS       compare only these events\n"
		"  -j, --json               write one JSON object\n"
		"  -m, --markdown           write Markdown, as for a pull request\n",
	.most_operands	= 2,
	.failure_status	= EXIT_BAD_INPUT,
	.run		= compare,
};
