// SPDX-License-Identifier: MIT
/*
 * The report of stat in the fields of "perf stat -x": [time,] [CPU, thread or command,] count,
 * unit, event, [spread,] nanoseconds counted, percent counted, metric, its unit[, verdict].
 */
#include "stat/report.h"

/* For a field that has perf's form, and no text of a user. */
static void put_bare(struct pmcd_writer *writer, const char *text)
{
	writer->put(writer, NULL, text, false);
}

static void put_number(struct pmcd_writer *writer, double value, int places, const char *unit)
{
	struct pmcd_words words = { };

	if (!isnan(value))
		snprintf(words.text, sizeof(words.text), "%.*f%s", places, value, unit);
	put_bare(writer, words.text);
}

static void begin_line(struct pmcd_writer *writer, const struct results *results, size_t subject)
{
	/* With --versus, the command is the line that its shell is given. */
	const char *label = results->sets->request->versus ? results->command[2] :
							     results->sets->subjects[subject].label;

	pmcd_begin_record(writer, NULL);
	if (results->at)
		put_bare(writer, time_in_words(results->at, 6).text);
	if (label)
		pmcd_write_text(writer, NULL, label);
}

static void end_line(struct pmcd_writer *writer, const struct request *request,
		     const struct ratio *ratio, const char *verdict)
{
	const char *unit = ratio->figure.unit;

	put_number(writer, ratio->figure.value, ratio->places, "");
	/* perf leaves the percent sign out. */
	pmcd_write_text(writer, NULL, unit + (strncmp(unit, "% of ", 5) ? 0 : 2));
	if (request->versus)
		put_bare(writer, verdict);
	pmcd_end_record(writer);
}

static void write_line(struct pmcd_writer *writer, const struct results *results,
		       const struct results *baseline, size_t subject, unsigned int index)
{
	const struct pmcd_column *event = &results->report.plan->columns[index];
	const struct pmcd_series *series = series_of(results, subject, index);
	const struct request *request = results->sets->request;
	bool is_good = !event->left_out && !results->fault;
	bool is_lacking = event->left_out && event->left_out != -EBUSY;
	struct ratio ratio = { .figure = { NAN, "" } };

	begin_line(writer, results, subject);
	put_bare(writer, is_lacking ? "<not supported>" :
			 count_in_words(event, is_good ? series->figure.value : NAN).text);
	put_bare(writer, is_task_clock(event) ? "msec" : "");
	pmcd_write_text(writer, NULL, event->label);
	if (request->runs > 1)
		put_number(writer, is_good ? error_percent_of(series) : 0, 2, "%");
	put_number(writer, event->left_out ? 0 : results->times[ELAPSED].figure.value, 0, "");
	put_bare(writer, is_good || is_lacking ? "100.00" : "0.00");

	if (find_ratio(results, subject, index, 0, &ratio) && isnan(ratio.figure.value) &&
	    !request->metrics)
		ratio.figure.unit = "";
	end_line(writer, request, &ratio,
		 is_good && baseline && !baseline->fault ?
		 verdict_on(series_of(baseline, 0, index), series).text : "");
}

/* Only with -M, since a script may expect one line for each event. */
static void write_further_ratios(struct pmcd_writer *writer, const struct results *results,
				 size_t subject, unsigned int event)
{
	const struct request *request = results->sets->request;
	struct ratio ratio;

	for (unsigned int i = 1; find_ratio(results, subject, event, i, &ratio); i++) {
		begin_line(writer, results, subject);
		for (int field = 0; field < 5 + (request->runs > 1); field++)
			put_bare(writer, "");
		end_line(writer, request, &ratio, "");
	}
}

void print_fields(FILE *to, const struct results *results, const struct results *baseline)
{
	struct pmcd_writer writer = pmcd_csv_writer(to, results->sets->request->separator);
	const struct pmcd_plan *plan = results->report.plan;

	for_each_event(i, plan) {
		for_each_subject(subject, results) {
			if (!plan->columns[i].is_hidden)
				write_line(&writer, results, baseline, subject, i);
			if (results->sets->request->metrics)
				write_further_ratios(&writer, results, subject, i);
		}
	}
	if (plan->nr_passes > 1 && !results->fault) {
		putc('#', to);
		print_likeness(to, results);
	}
}
