// SPDX-License-Identifier: MIT
/* The writer of CSV. Each outermost record is a line, with the fields of those inside it. */
#include <pmcdirect_text.h>

#include "lib/results/writer.h"

static void put(struct pmcd_writer *writer, const char *key, const char *text, bool is_text)
{
	if (writer->has_fields)
		fputs(writer->separator, writer->to);
	writer->has_fields = true;
	text = writer->writes_keys ? key : text ?: "";
	if (is_text)
		pmcd_put_csv(writer->to, text, writer->separator);
	else
		fputs(text, writer->to);
}

static void mark(struct pmcd_writer *writer, const char *key UNUSED, char bracket)
{
	writer->depth += bracket == '{' || bracket == '[' ? 1 : -1;
	if (writer->depth)
		return;
	putc('\n', writer->to);
	writer->has_fields = false;
	writer->writes_keys = false;
}

struct pmcd_writer pmcd_csv_writer(FILE *to, const char *separator)
{
	return (struct pmcd_writer){ to, put, mark, .separator = separator };
}
