// SPDX-License-Identifier: MIT
/* pmcdirect report: merges the regions of several processes, and shows their imbalance. */
#include "base/options.h"
#include "base/util.h"
#include "lib/results/regions.h"
#include "lib/shim/names/cores.h"
#include "results/commands.h"
#include "results/jobs.h"
#include "results/profile.h"

static struct pmcd_report sum, names;

static void add_process(struct run *run, void *context UNUSED)
{
	note_process(run);
	if (run->report.signal)
		warn_plainly("the signal %d ended the process of '%s'", run->report.signal,
			     run->path);
	for_each_in(warning, run->report.warnings.all, run->report.warnings.count)
		warn_plainly("in '%s', %s", run->path, *warning);
	if (sum.nr_parts && *run->report.context.fields[CONTEXT_MACHINE])
		warn_of_other_context(run);
	add_regions(run, &sum, &names);
}

static void write_event(struct pmcd_writer *writer, const void *context)
{
	const struct pmcd_column *column = context;
	unsigned int i = column->event;

	for_each_begun(row, &sum) {
		const struct pmcd_series *series = pmcd_series_of(row, i);
		unsigned int of_parts = sum.nr_parts > 1 ? WORTH_ALL : WORTH_NOTHING;

		pmcd_begin_record(writer, NULL);
		pmcd_write_region_name(writer, pmcd_heading_of(column).text, row);
		pmcd_write_figure(writer, column->is_of_machine ? "all hosts" : "sum",
				  series->figure);
		pmcd_write_figure(pmcd_worth(writer, series->others ? WORTH_ALL : WORTH_NOTHING),
				  "others", pmcd_facet_of(&sum, row, i, FACET_OTHERS));
		if (sum.takes_turns)
			pmcd_write_turns(writer, &sum, row, i);
		pmcd_write_figure(writer, "own", pmcd_facet_of(&sum, row, i, FACET_OWN));
		pmcd_write_figure(writer, "%", pmcd_facet_of(&sum, row, i, FACET_SHARE));
		pmcd_write_figure(pmcd_worth(writer, of_parts), "least",
				  pmcd_facet_of(&sum, row, i, FACET_LEAST));
		pmcd_write_figure(pmcd_worth(writer, column->is_of_machine ? 0 : of_parts / 2),
				  "mean",
				  pmcd_like(series->figure, series->figure.value / sum.nr_parts));
		pmcd_write_figure(pmcd_worth(writer, of_parts), "most",
				  pmcd_facet_of(&sum, row, i, FACET_MOST));
		pmcd_write_figure(pmcd_worth(writer, of_parts), "imbalance",
				  pmcd_facet_of(&sum, row, i, FACET_IMBALANCE));
		pmcd_write_text(pmcd_worth(writer, of_parts), "most in",
				series->most && pmcd_has_event(row, i) ? series->most_in : NULL);
		pmcd_write_remarks(writer, &sum, row);
		pmcd_end_record(writer);
	}
}

static void write_metrics(struct pmcd_writer *writer, const void *context UNUSED)
{
	for_each_begun(row, &sum) {
		pmcd_begin_record(writer, NULL);
		pmcd_write_region_name(writer, "metrics", row);
		pmcd_write_quantities(writer, &sum, row);
		pmcd_write_metrics(writer, &sum, row, -1);
		pmcd_end_record(writer);
	}
}

static void print_tables(void)
{
	printf("Regions of %zu process%s:\n\n", sum.nr_parts, sum.nr_parts > 1 ? "es" : "");
	for_each_event(i, &saved_events) {
		must_work(pmcd_write_table(stdout, false, write_event, &saved_events.columns[i]));
		putchar('\n');
	}
	if (saved_events.nr_metrics || saved_events.quantities.count)
		must_work(pmcd_write_table(stdout, false, write_metrics, NULL));
	pmcd_put_machine_note(stdout, &saved_events);
}

static void print_json(void)
{
	struct pmcd_writer writer = pmcd_json_writer(stdout);

	pmcd_begin_record(&writer, NULL);
	pmcd_write_whole(&writer, "format_version", FORMAT_VERSION);
	pmcd_write_whole(&writer, "processes", sum.nr_parts);
	pmcd_write_regions_head(&writer, &sum);
	must_work(pmcd_write_regions(&writer, &sum, true) &&
		  pmcd_write_regions(&writer, &names, true));
	pmcd_end_record(&writer);
}

static void ignore_metric(const struct pmcd_metric *metric UNUSED, const char *events UNUSED,
			  void *context UNUSED)
{
}

/* These groups are not among the usual ones, and this machine may not know them. */
static char *machine_groups(void)
{
	static const char * const groups[] = { "memory", "energy" };
	char *known = NULL;

	for_each_in(group, groups, ARRAY_SIZE(groups))
		if (pmcd_has_machine_events(&saved_events) &&
		    !pmcd_metrics_list(*group, ignore_metric, NULL))
			known = append_events(known, *group);
	return known;
}

static int report(int argc, char **argv)
{
	static const struct option options[] = {
		{ "force", no_argument, NULL, 'f' }, OPTION_JSON, OPTION_HELP, { }
	};
	bool json = false, is_forced = false;
	struct pmcd_context here;
	struct pmcd_choice all;
	char *groups;
	int letter;

	while ((letter = next_option(argc, argv, "fjh", options)) >= 0)
		*(letter == 'f' ? &is_forced : &json) = true;
	if (optind == argc)
		fail_usage("give the files that the processes have written");
	preview_object = keep_profile;
	for (int i = optind; i < argc; i++)
		read_runs(argv[i], add_process, NULL);
	check_only_profiles(sum.nr_parts);
	if (nr_saved_profiles) {
		if (json)
			refuse(saved_profiles->path, "is JSON already: leave out --json");
		report_profiles();
		return EXIT_SUCCESS;
	}
	if (!is_forced)
		check_one_job();
	if (!sum.root.first_child)
		refuse(argv[optind], "has no regions: let the program reach a pmcd_region_end()");
	must_work(pmcd_finish_regions(&sum) && pmcd_finish_regions(&names));

	/* Another machine's events are not those that this one's tables have under their names. */
	pmcd_context_find(&here, NULL, 0);
	if (strcmp(here.fields[CONTEXT_MACHINE], sum.context.fields[CONTEXT_MACHINE]))
		pmcd_forget_cores();
	memset(&all, true, sizeof(all));
	groups = machine_groups();
	if (pmcd_plan_add_pass(&saved_events, all) || pmcd_plan_finish(&saved_events, groups))
		errx(EXIT_BAD_INPUT, "%s", pmcd_error());
	free(groups);
	(json ? print_json : print_tables)();
	return EXIT_SUCCESS;
}

const struct command report_command = {
	.name		= "report",
	.summary	= "merge the regions of several processes",
	.help		=
		"Usage: pmcdirect report [--json] [--force] FILE.json...\n"
		"\n"
		"Adds up the reports of regions that PMCDIRECT_OUTPUT has named, one for each\n"
		"process. The imbalance says by how much the busiest process exceeds the mean.\n"
		"Of a profile from 'pmcdirect record', it shows the top functions.\n"
		"\n"
		"  -f, --force  add up files of different runs or programs too, or one file twice\n"
		"  -j, --json   write one JSON object, which compare and plot can read\n",
	.most_operands	= INT_MAX,
	.failure_status	= EXIT_BAD_INPUT,
	.run		= report,
};
