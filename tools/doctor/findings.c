// SPDX-License-Identifier: MIT
/* Prints the doctor's findings, as text or as one JSON object. */
#include <pmcdirect_text.h>
#include <stdarg.h>

#include "doctor/findings.h"

static bool json, lenient;
static unsigned int nr_findings, nr_problems;

void begin_findings(bool as_json)
{
	json = as_json;
	fputs(json ? "{\"findings\":[" : "", stdout);
}

/* While this is on, problems are reported as notes. */
void tolerate_problems(bool on)
{
	lenient = on;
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
		printf("%s\n{\"level\":\"%s\",\"id\":\"%s\",\"message\":", nr_findings ? "," : "",
		       levels[level], id);
		pmcd_put_json(stdout, words);
		printf(",\"remedy\":");
		pmcd_put_json(stdout, remedy);
		putchar('}');
	} else {
		printf("%-8s ", levels[level]);
		pmcd_put_plain(stdout, words, 0);
		putchar('\n');
		if (remedy)
			printf("%-8s $ %s\n", "", remedy);
	}
	nr_findings++;
	nr_problems += level == PROBLEM;
}

/* Returns whether none of the findings was a problem. */
bool end_findings(void)
{
	if (json)
		printf("\n],\"works\":%s}\n", nr_problems ? "false" : "true");
	return !nr_problems;
}
