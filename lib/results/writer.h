/* SPDX-License-Identifier: MIT */
/*
 * Writes records of named fields. The same calls make JSON, CSV, a table or Markdown, and only
 * that format's file knows its punctuation. Check ferror() for failures.
 */
#ifndef PMCD_RESULTS_WRITER_H
#define PMCD_RESULTS_WRITER_H

#include "lib/results/model.h"

#define TABLE_WIDTH	100

/* A table that is too wide drops the columns of least worth. One of none is never shown. */
#define WORTH_NOTHING	0
#define WORTH_ALL	100

/**
 * struct pmcd_writer - where fields go
 * @to: the stream
 * @put: writes a field. @text is NULL if it has no value, and is a number or truth unless @is_text.
 * @mark: begins or ends a record or a list, as that bracket does in JSON
 * @is_for_people: whether figures are rounded to three digits, and marked if in doubt
 * @is_one_line: in JSON, whether the records of a list go without a line each
 * @writes_keys: in CSV, whether the fields' names are written in place of their values
 * @separator: in CSV, what stands between two fields
 * @has_fields: whether the record or list has one already
 * @depth: how many records and lists are open
 * @worth: in a table, that of the next field
 * @indent: in a table, the number of blanks before the next field
 */
struct pmcd_writer {
	FILE *to;
	void (*put)(struct pmcd_writer *writer, const char *key, const char *text, bool is_text);
	void (*mark)(struct pmcd_writer *writer, const char *key, char bracket);
	bool is_for_people;
	bool is_one_line;
	bool writes_keys;
	const char *separator;
	bool has_fields;
	unsigned int depth;
	unsigned int worth;
	unsigned int indent;
};

struct pmcd_words {
	char text[64];
};

/* json.c, csv.c and table.c. @fill writes a record for each line, and is called several times. */
struct pmcd_writer pmcd_json_writer(FILE *to);
struct pmcd_writer pmcd_csv_writer(FILE *to, const char *separator);
bool pmcd_write_table(FILE *to, bool in_markdown,
		      void (*fill)(struct pmcd_writer *writer, const void *context),
		      const void *context);
void pmcd_put_markdown(FILE *to, const char *text);
__attribute__((format(printf, 2, 3))) void pmcd_put_note(FILE *to, const char *format, ...);

/* writer.c. The key is NULL in a list. */
void pmcd_write_text(struct pmcd_writer *writer, const char *key, const char *text);
void pmcd_write_texts(struct pmcd_writer *writer, const char *key, char * const *texts,
		      size_t count);
void pmcd_write_truth(struct pmcd_writer *writer, const char *key, bool truth);
void pmcd_write_whole(struct pmcd_writer *writer, const char *key, uint64_t number);
void pmcd_write_figure(struct pmcd_writer *writer, const char *key, struct pmcd_figure figure);
void pmcd_write_doubt(struct pmcd_writer *writer, const char *key, struct pmcd_figure figure);
void pmcd_write_context(struct pmcd_writer *writer, const struct pmcd_context *context);
void pmcd_write_metrics(struct pmcd_writer *writer, const struct pmcd_report *report,
			const struct pmcd_row *row, int event);
struct pmcd_words pmcd_heading_of(const struct pmcd_column *column);

/* words.c */
struct pmcd_words pmcd_three_digits(double value, bool is_count);
struct pmcd_words pmcd_all_digits(double value, int places);
struct pmcd_words pmcd_signed_words(double value, const char *unit);
struct pmcd_words pmcd_difference_words(const struct pmcd_difference *difference, double base);
const char *pmcd_verdict_word(const struct pmcd_difference *difference);
const char *pmcd_statistic_word(const struct pmcd_difference *difference);

static inline void pmcd_begin_record(struct pmcd_writer *writer, const char *key)
{
	writer->mark(writer, key, '{');
}

static inline void pmcd_end_record(struct pmcd_writer *writer)
{
	writer->mark(writer, NULL, '}');
}

static inline void pmcd_begin_list(struct pmcd_writer *writer, const char *key)
{
	writer->mark(writer, key, '[');
}

static inline void pmcd_end_list(struct pmcd_writer *writer)
{
	writer->mark(writer, NULL, ']');
}

/* Sets the worth of the next field. A column has the greatest worth of its fields. */
static inline struct pmcd_writer *pmcd_worth(struct pmcd_writer *writer, unsigned int worth)
{
	writer->worth = worth;
	return writer;
}

#endif
