// SPDX-License-Identifier: MIT
/* The fields that every format has, and the groups of fields that all kinds of results share. */
#include <inttypes.h>
#include <pmcdirect_text.h>

#include "lib/results/writer.h"

void pmcd_write_text(struct pmcd_writer *writer, const char *key, const char *text)
{
	writer->put(writer, key, text, true);
}

void pmcd_write_texts(struct pmcd_writer *writer, const char *key, char * const *texts,
		      size_t count)
{
	pmcd_begin_list(writer, key);
	for_each_in(text, texts, count)
		pmcd_write_text(writer, NULL, *text);
	pmcd_end_list(writer);
}

void pmcd_write_truth(struct pmcd_writer *writer, const char *key, bool truth)
{
	writer->put(writer, key, truth ? "true" : "false", false);
}

void pmcd_write_whole(struct pmcd_writer *writer, const char *key, uint64_t number)
{
	struct pmcd_words words;

	snprintf(words.text, sizeof(words.text), "%" PRIu64, number);
	writer->put(writer, key, words.text, false);
}

void pmcd_write_figure(struct pmcd_writer *writer, const char *key, struct pmcd_figure figure)
{
	struct pmcd_words words = { "<overhead" };

	if (!isfinite(figure.value))
		return writer->put(writer, key, NULL, false);
	if (!writer->is_for_people)
		words = pmcd_all_digits(figure.value, strcmp(figure.unit, "s") ? 3 : 9);
	else if (figure.doubt != pmcd_below_overhead)
		snprintf(words.text, sizeof(words.text), "%.32s%s%s",
			 pmcd_three_digits(figure.value, !*figure.unit).text,
			 !strcmp(figure.unit, "%") && strcmp(key, "%") ? "%" : "",
			 figure.doubt ? "?" : "");
	writer->put(writer, key, words.text, false);
}

void pmcd_write_context(struct pmcd_writer *writer, const struct pmcd_context *context)
{
	pmcd_begin_record(writer, "context");
	for (int i = 0; i < NR_CONTEXT_FIELDS; i++)
		pmcd_write_text(writer, pmcd_context_names[i],
				*context->fields[i] ? context->fields[i] : NULL);
	pmcd_end_record(writer);
}

void pmcd_put_context(FILE *to, unsigned int properties)
{
	struct pmcd_writer writer = pmcd_json_writer(to);
	struct pmcd_context context;

	pmcd_context_find(&context, NULL, properties);
	writer.depth = 1;
	pmcd_write_context(&writer, &context);
}

/* In a table such a figure has a question mark, but in JSON it has to stay a number. */
void pmcd_write_doubt(struct pmcd_writer *writer, const char *key, struct pmcd_figure figure)
{
	if (figure.doubt && isfinite(figure.value))
		pmcd_write_text(writer, key, figure.doubt);
}

/* Writes the metrics whose formula begins with @event, or all of them if that is negative. */
void pmcd_write_metrics(struct pmcd_writer *writer, const struct pmcd_report *report,
			const struct pmcd_row *row, int event)
{
	unsigned int worth = writer->worth;

	pmcd_begin_record(writer, "metrics");
	for_each_metric(derived, report->plan)
		if (event < 0 || (int)derived->event == event)
			pmcd_write_figure(pmcd_worth(writer, worth),
					  writer->is_for_people ? derived->metric->unit :
								  derived->metric->name,
					  pmcd_metric_of(report, row, derived));
	pmcd_end_record(pmcd_worth(writer, WORTH_ALL));
	if (writer->is_for_people)
		return;

	pmcd_begin_record(writer, "metric_doubts");
	for_each_metric(derived, report->plan)
		if (event < 0 || (int)derived->event == event)
			pmcd_write_doubt(writer, derived->metric->name,
					 pmcd_metric_of(report, row, derived));
	pmcd_end_record(writer);
}

/* An event's label with its unit, such as "time, ns". */
struct pmcd_words pmcd_heading_of(const struct pmcd_column *column)
{
	struct pmcd_words words;

	snprintf(words.text, sizeof(words.text), "%.*s%s%.*s%s",
		 column->is_of_machine ? 42 : 56, column->label, *column->unit ? ", " : "",
		 column->is_of_machine ? 10 : 4, column->unit,
		 column->is_of_machine ? ", machine" : "");
	return words;
}
