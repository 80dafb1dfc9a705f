// SPDX-License-Identifier: MIT
/* The writer of JSON. */
#include <pmcdirect_text.h>

#include "lib/results/writer.h"

static void begin_field(struct pmcd_writer *writer, const char *key)
{
	if (writer->has_fields)
		putc(',', writer->to);
	writer->has_fields = true;
	if (!key)
		return;
	pmcd_put_json(writer->to, key);
	putc(':', writer->to);
}

static void put(struct pmcd_writer *writer, const char *key, const char *text, bool is_text)
{
	begin_field(writer, key);
	if (is_text || !text)
		pmcd_put_json(writer->to, text);
	else
		fputs(text, writer->to);
}

static void mark(struct pmcd_writer *writer, const char *key, char bracket)
{
	bool begins = bracket == '{' || bracket == '[';

	if (begins)
		begin_field(writer, key);
	if (begins && !key && writer->depth && !writer->is_one_line)
		putc('\n', writer->to);
	putc(bracket, writer->to);
	writer->depth += begins ? 1 : -1;
	writer->has_fields = !begins && writer->depth;
	if (!writer->depth)
		putc('\n', writer->to);
}

struct pmcd_writer pmcd_json_writer(FILE *to)
{
	return (struct pmcd_writer){ to, put, mark };
}
