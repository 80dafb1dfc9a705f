// SPDX-License-Identifier: MIT
/* Prints the doctor's findings, as text or as one JSON object. */
#include <pmcdirect_text.h>
#include <stdarg.h>

#include "doctor/anonymous.h"
#include "doctor/findings.h"
#include "lib/results/writer.h"

static bool json, lenient;
static FILE *copy;
static struct pmcd_writer writer;
static unsigned int nr_problems;

void begin_findings(bool as_json)
{
	json = as_json;
	if (!json)
		return;
	writer = pmcd_json_writer(stdout);
	pmcd_begin_record(&writer, NULL);
	pmcd_begin_list(&writer, "findings");
}

/* While this is on, problems are reported as notes. */
void tolerate_problems(bool on)
{
	lenient = on;
}

/* From now on each finding also goes to @file, as text, and without the names of host and user. */
void copy_findings_to(FILE *file)
{
	copy = file;
}

static void print_finding(FILE *to, const char *level, const char *words, const char *remedy)
{
	fprintf(to, "%-8s ", level);
	pmcd_put_plain(to, words, 0);
	putc('\n', to);
	if (remedy)
		fprintf(to, "%-8s $ %s\n", "", remedy);
}

void report(enum level level, const char *id, const char *remedy, const char *format, ...)
{
	static const char * const levels[] = { "ok", "note", "problem" };
	va_list arguments;
	char words[1024];

	va_start(arguments, format);
	vsnprintf(words, sizeof(words), format, arguments);
	va_end(arguments);
	if (lenient && level == PROBLEM)
		level = NOTE;

	if (json) {
		pmcd_begin_record(&writer, NULL);
		pmcd_write_text(&writer, "level", levels[level]);
		pmcd_write_text(&writer, "id", id);
		pmcd_write_text(&writer, "message", words);
		pmcd_write_text(&writer, "remedy", remedy);
		pmcd_end_record(&writer);
	} else {
		print_finding(stdout, levels[level], words, remedy);
	}
	if (copy) {
		hide_names(words);
		print_finding(copy, levels[level], words, remedy);
	}
	nr_problems += level == PROBLEM;
}

/* Returns whether none of the findings was a problem. */
bool end_findings(void)
{
	if (json) {
		pmcd_end_list(&writer);
		pmcd_write_truth(&writer, "works", !nr_problems);
		pmcd_end_record(&writer);
	}
	return !nr_problems;
}
