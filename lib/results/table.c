// SPDX-License-Identifier: MIT
/*
 * The writer of tables, for a terminal or in Markdown. Each outermost record is a line, whose first
 * field is its name. The records are gone through once to measure the columns, and then to print.
 */
#define _GNU_SOURCE
#include <pmcdirect_text.h>
#include <stdarg.h>

#include "lib/results/writer.h"

#define GAP		2
/* A longer name has a line to itself, above its figures. */
#define WIDEST_NAME	48

struct column {
	char *heading;
	int width;
	unsigned int worth;
	bool is_text;
};

/**
 * struct table - one that is being written
 * @writer: comes first, so that its functions can find the rest
 * @in_markdown: the format
 * @is_measured: whether the records are now being printed
 * @lacks_memory: whether a column could not be added
 * @columns: as the first record has them
 * @nr_columns: the length of @columns
 * @from: beside the names, the first column of those that are being printed
 * @to: the column after the last of those
 * @next: the column of the next field
 * @blanks: how many are due before the next text. None are printed at the end of a line.
 */
struct table {
	struct pmcd_writer writer;
	bool in_markdown;
	bool is_measured;
	bool lacks_memory;
	struct column *columns;
	size_t nr_columns;
	size_t from;
	size_t to;
	size_t next;
	int blanks;
};

static int width_of(const char *text)
{
	int width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

static void measure(struct table *table, const char *key, const char *text, bool is_text)
{
	int width = table->writer.indent + width_of(text ?: "");
	struct column *column;

	if (table->next == table->nr_columns && pmcd_append(table->columns, table->nr_columns))
		table->columns[table->next] = (struct column){ pmcd_strdup(key), width_of(key) };
	if (table->next >= table->nr_columns || !table->columns[table->next].heading) {
		table->lacks_memory = true;
		return;
	}
	column = &table->columns[table->next];
	column->is_text = is_text;
	if (width > column->width && (table->next || width <= WIDEST_NAME))
		column->width = width;
	if (text && table->writer.worth > column->worth)
		column->worth = table->writer.worth;
}

/* Whatever could be markup, a link or a mention gets a backslash. */
void pmcd_put_markdown(FILE *to, const char *text)
{
	for (; *text; text++) {
		if (strchr("\\`*_[]<>|&~#@!$:", *text))
			putc('\\', to);
		putc((unsigned char)*text < ' ' || *text == 0x7f ? '?' : *text, to);
	}
}

static void print(struct table *table, const char *text)
{
	const struct column *column = &table->columns[table->next];
	int room = column->width - table->writer.indent - width_of(text);
	FILE *to = table->writer.to;

	if (table->next &&
	    (table->next < table->from || table->next >= table->to || !column->worth))
		return;
	if (table->in_markdown) {
		fputs(table->next ? " " : "| ", to);
		pmcd_put_markdown(to, text);
		fputs(" |", to);
		return;
	}
	table->blanks += table->writer.indent + (column->is_text ? 0 : room);
	if (*text) {
		fprintf(to, "%*s", table->blanks, "");
		pmcd_put_plain(to, text, 0);
		table->blanks = 0;
	}
	if (room < 0)
		putc('\n', to);
	table->blanks += GAP + (room < 0 ? column->width : column->is_text ? room : 0);
}

static void put(struct pmcd_writer *writer, const char *key, const char *text, bool is_text)
{
	struct table *table = (struct table *)writer;

	if (table->is_measured)
		print(table, text ?: is_text ? "" : "-");
	else
		measure(table, key, text, is_text);
	table->next++;
	writer->worth = WORTH_ALL;
	writer->indent = 0;
}

static void end_line(struct table *table)
{
	if (table->is_measured)
		putc('\n', table->writer.to);
	table->next = 0;
	table->blanks = 0;
}

static void mark(struct pmcd_writer *writer, const char *key UNUSED, char bracket)
{
	writer->depth += bracket == '{' || bracket == '[' ? 1 : -1;
	if (!writer->depth)
		end_line((struct table *)writer);
}

/* Returns the column after the last that fits beside the names, from @from on. */
static size_t end_of_room(const struct table *table, size_t from)
{
	int width = table->columns->width;
	size_t end = from;

	for (; end < table->nr_columns; end++) {
		width += table->columns[end].worth ? GAP + table->columns[end].width : 0;
		if (width > TABLE_WIDTH && end > from && !table->in_markdown)
			break;
	}
	return end;
}

static void drop_what_does_not_fit(struct table *table)
{
	while (end_of_room(table, 1) < table->nr_columns) {
		struct column *least = NULL;

		for_each_in(column, table->columns, table->nr_columns)
			if (column->worth && column->worth < WORTH_ALL &&
			    (!least || column->worth <= least->worth))
				least = column;
		if (!least)
			return;
		least->worth = WORTH_NOTHING;
	}
}

static void print_headings(struct table *table)
{
	for_each_in(column, table->columns, table->nr_columns)
		put(&table->writer, NULL, column->heading, true);
	end_line(table);
	if (!table->in_markdown)
		return;
	for_each_in(column, table->columns, table->nr_columns)
		if (column->worth)
			fputs(column->is_text ? "|---" : "|--:", table->writer.to);
	fputs("|\n", table->writer.to);
}

/* Columns that neither fit nor may be dropped follow in a further block, with the names again. */
bool pmcd_write_table(FILE *to, bool in_markdown,
		      void (*fill)(struct pmcd_writer *writer, const void *context),
		      const void *context)
{
	struct table table = { { to, put, mark, true, .worth = WORTH_ALL }, in_markdown };

	fill(&table.writer, context);
	table.is_measured = table.nr_columns && !table.lacks_memory;
	if (table.is_measured)
		drop_what_does_not_fit(&table);
	for (table.from = 1; table.is_measured && table.from < table.nr_columns;
	     table.from = table.to) {
		table.to = end_of_room(&table, table.from);
		fputs(table.from > 1 ? "\n" : "", to);
		print_headings(&table);
		fill(&table.writer, context);
	}
	for_each_in(column, table.columns, table.nr_columns)
		pmcd_free(column->heading);
	pmcd_free(table.columns);
	return !table.lacks_memory;
}

/* Prints a sentence under a table, broken into lines of the same width. */
void pmcd_put_note(FILE *to, const char *format, ...)
{
	va_list arguments;
	char text[2048];

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	for (char *line = text, *end; line; line = end) {
		end = strlen(line) > TABLE_WIDTH ? memrchr(line, ' ', TABLE_WIDTH + 1) : NULL;
		if (end)
			*end++ = 0;
		pmcd_put_plain(to, line, 0);
		putc('\n', to);
	}
}
