// SPDX-License-Identifier: MIT
/*
 * The report of stat in the fields of "perf stat -x": [time,] [subject, [its CPUs,]] count, unit,
 * event, [cgroup,] [spread,] nanoseconds counted, percent counted, metric, its unit[, verdict].
 * perf's JSON has the same fields, with keys.
 */
#include <pmcdirect_text.h>

#include "base/util.h"
#include "stat/report.h"

/* For a field that has perf's form, and no text of a user. In JSON it may have to be a string. */
static void put_bare(struct pmcd_writer *writer, const char *key, const char *text, bool is_string)
{
	writer->put(writer, key, writer->separator || *text || is_string ? text : NULL,
		    is_string && !writer->separator);
}

static void put_number(struct pmcd_writer *writer, const char *key, double value, int places,
		       const char *suffix)
{
	struct pmcd_words words = { };

	if (!isnan(value))
		snprintf(words.text, sizeof(words.text), "%.*f%s", places, value, suffix);
	put_bare(writer, key, words.text, *words.text && *suffix);
}

static void begin_line(struct pmcd_writer *writer, const struct results *results, size_t index)
{
	static const char * const keys[] = {
		"command", "cpu", "core", "die", "socket", "node", "thread"
	};
	const struct subject *subject = &results->sets->subjects.all[index];
	const struct request *request = results->sets->request;
	const char *label = results->line ?: subject->label;

	pmcd_begin_record(writer, NULL);
	if (results->at)
		put_bare(writer, "interval", time_in_words(results->at, 6).text, false);
	else if (request->interval && writer->separator && !request->hides_summary_word)
		put_bare(writer, NULL, "         summary", false);
	if (label)
		pmcd_write_text(writer, keys[request->grouping],
				request->grouping == BY_CPU && !writer->separator ?
				label + 3 : label);
	if (subject->nr_cpus)
		pmcd_write_whole(writer, "aggregate-number", subject->nr_cpus);
}

static bool is_in_doubt(const struct ratio *ratio)
{
	return ratio->figure.doubt && !isnan(ratio->figure.value);
}

static void end_line(struct pmcd_writer *writer, const struct request *request,
		     const struct ratio *ratio, const char *verdict)
{
	const char *unit = ratio->figure.unit;
	char *marked;

	/* perf leaves the percent sign out. */
	marked = text_of("%s%s", unit + (strncmp(unit, "% of ", 5) ? 0 : 2),
			 is_in_doubt(ratio) ? " (?)" : "");
	put_number(writer, "metric-value", ratio->figure.value, ratio->places, "");
	pmcd_write_text(writer, "metric-unit", marked);
	free(marked);
	if (request->versus)
		put_bare(writer, "verdict", verdict, true);
	pmcd_end_record(writer);
}

static void write_line(struct pmcd_writer *writer, const struct results *results,
		       const struct results *baseline, size_t subject, unsigned int index)
{
	const struct pmcd_column *event = &results->report.plan->columns[index];
	const struct pmcd_series *series = series_of(results, subject, index);
	const struct request *request = results->sets->request;
	bool is_good = !event->left_out && !isnan(series->figure.value);
	double percent = is_good ? counted_percent(results, subject, index) : 0;
	struct ratio ratio = { .figure = { NAN, "" } };

	begin_line(writer, results, subject);
	put_bare(writer, "counter-value", count_in_words(event, series->figure.value).text, true);
	put_bare(writer, "unit", unit_of(event), true);
	pmcd_write_text(writer, "event", event->label);
	if (event->is_of_machine && !writer->separator) {
		pmcd_write_text(writer, "scope", request->grouping ? "socket" : "machine");
		pmcd_write_truth(writer, "rough", is_rough(results, index));
	}
	if (request->cgroups)
		pmcd_write_text(writer, "cgroup", results->sets->subjects.all[subject].cgroup);
	if (request->runs > 1)
		put_number(writer, "variance", is_good ? error_percent_of(series) : 0, 2,
			   writer->separator ? "%" : "");
	put_number(writer, "event-runtime", results->costs[ELAPSED].figure.value * percent / 100, 0,
		   "");
	put_number(writer, "pcnt-running", is_not_supported(event) ? 100 : percent, 2, "");

	if (find_ratio(results, subject, index, 0, &ratio) && isnan(ratio.figure.value) &&
	    !request->metrics)
		ratio.figure.unit = "";
	end_line(writer, request, &ratio,
		 is_good && baseline && !baseline->fault && may_judge(results, baseline, index) ?
		 verdict_on(series_of(baseline, 0, index), series).text : "");
}

/* Only with -M, since a script may expect one line for each event. */
static void write_further_ratios(struct pmcd_writer *writer, const struct results *results,
				 size_t subject, unsigned int event)
{
	const struct request *request = results->sets->request;
	int nr_empty = writer->separator ? 5 + (request->runs > 1) + !!request->cgroups : 0;
	struct ratio ratio;

	for (unsigned int i = 1; find_ratio(results, subject, event, i, &ratio); i++) {
		begin_line(writer, results, subject);
		for (int field = 0; field < nr_empty; field++)
			put_bare(writer, NULL, "", false);
		end_line(writer, request, &ratio, "");
	}
}

static struct pmcd_writer writer_for(FILE *to, const struct request *request)
{
	struct pmcd_writer writer = request->form == AS_PERFS_JSON ? pmcd_json_writer(to) :
				    pmcd_csv_writer(to, request->separator ?: "  ");

	writer.is_one_line = true;
	return writer;
}

static void write_metrics(struct pmcd_writer *writer, const struct results *results, size_t subject)
{
	const struct pmcd_plan *plan = results->report.plan;
	struct ratio ratio;

	begin_line(writer, results, subject);
	for_each_shown(event, plan)
		for (unsigned int i = 0;
		     find_ratio(results, subject, event, i, &ratio) && ratio.name; i++)
			if (writer->writes_keys)
				pmcd_write_text(writer, ratio.figure.unit, "");
			else
				put_number(writer, ratio.figure.unit, ratio.figure.value,
					   ratio.places, ratio.figure.doubt ? "?" : "");
	pmcd_end_record(writer);
}

/* A line of the metrics' units, and then one of their values for each subject. */
void print_only_metrics(FILE *to, const struct results *results)
{
	struct pmcd_writer writer = writer_for(to, results->sets->request);
	static bool has_heading;

	writer.writes_keys = writer.separator && (!has_heading || !results->at);
	has_heading = true;
	if (writer.writes_keys)
		write_metrics(&writer, results, 0);
	for_each_subject(subject, results)
		write_metrics(&writer, results, subject);
}

/* perf's fields have no room for this, so it is a comment before the first lines. */
static void note_machines_events(FILE *to, const struct results *results)
{
	static bool has_noted;

	for_each_shown(i, results->report.plan) {
		if (has_noted || !results->report.plan->columns[i].is_of_machine)
			continue;
		fputs("# ", to);
		pmcd_put_plain(to, results->report.plan->columns[i].label, 0);
		fprintf(to, " is of the whole %s%s.\n",
			results->sets->request->grouping ? "socket" : "machine",
			is_rough(results, i) ? ", and rough in so short a time" : "");
	}
	has_noted = true;
}

void print_fields(FILE *to, const struct results *results, const struct results *baseline)
{
	const struct request *request = results->sets->request;
	struct pmcd_writer writer = writer_for(to, request);
	const struct pmcd_plan *plan = results->report.plan;

	if (request->separator)
		note_machines_events(to, results);
	if (request->has_only_metrics)
		return print_only_metrics(to, results);
	for_each_event(i, plan) {
		for_each_subject(subject, results) {
			if (!is_for(results, subject, i))
				continue;
			if (!plan->columns[i].is_hidden)
				write_line(&writer, results, baseline, subject, i);
			if (request->metrics)
				write_further_ratios(&writer, results, subject, i);
		}
	}
	if (runs_per_count(results) > 1 && !results->fault && request->separator) {
		putc('#', to);
		print_likeness(to, results);
	}
}
