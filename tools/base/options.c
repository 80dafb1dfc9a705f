// SPDX-License-Identifier: MIT
/* Reads a subcommand's options, and ends the program after --help or bad usage. */
#include <err.h>
#include <pmcdirect_text.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/command.h"
#include "base/options.h"
#include "base/util.h"

static const struct command *chosen;

int failure_status(void)
{
	return chosen && chosen->failure_status ? chosen->failure_status : EXIT_FAILURE;
}

/* Fails if the output could not be written, so that no script trusts an incomplete result. */
int finish(int status)
{
	if (fflush(stdout) || ferror(stdout))
		err(failure_status(), "cannot write the output");
	return status;
}

/* Returns the exit status. */
int run_command(const struct command *command, int argc, char **argv)
{
	chosen = command;
	return finish(command->run(argc, argv));
}

void fail_usage(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vwarnx(format, arguments);
	va_end(arguments);
	exit(chosen->usage_status ?: EXIT_USAGE);
}

/* For a warning with text from a file, which must not control the terminal. */
void warn_plainly(const char *format, ...)
{
	va_list arguments;
	char words[1024];

	va_start(arguments, format);
	vsnprintf(words, sizeof(words), format, arguments);
	va_end(arguments);
	fputs("pmcdirect: warning: ", stderr);
	pmcd_put_plain(stderr, words, 0);
	putc('\n', stderr);
}

/* Like getopt_long(), but deals with --help and bad usage itself. */
int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
	int letter = getopt_long(argc, argv, letters, options, NULL);

	if (letter == 'h') {
		fputs(chosen->help, stdout);
		exit(finish(EXIT_SUCCESS));
	}
	if (letter == '?' && chosen->explain_option)
		chosen->explain_option(argv[optind - 1], optopt);
	if (letter == '?')
		fail_usage("see 'pmcdirect %s --help'", chosen->name);
	if (letter < 0 && argc - optind > chosen->most_operands)
		fail_usage("unexpected '%s': see 'pmcdirect %s --help'",
			   argv[optind + chosen->most_operands], chosen->name);
	return letter;
}

/* The argument of the option that has just been read. */
unsigned int number_for(const char *option, unsigned long least, unsigned long most)
{
	char *end;
	unsigned long number = strtoul(optarg, &end, 10);

	if (end == optarg || end[strspn(end, " \t\r\n")] || strchr(optarg, '-') || number < least ||
	    number > most)
		fail_usage("%s takes a whole number from %lu to %lu, not '%s'", option, least, most,
			   optarg);
	return number;
}

bool only_option_is_json(int argc, char **argv)
{
	static const struct option options[] = { OPTION_JSON, OPTION_HELP, { } };
	bool json = false;

	while (next_option(argc, argv, "jh", options) >= 0)
		json = true;
	return json;
}

/* As with perf, each -e adds to the list. */
char *append_events(char *list, const char *events)
{
	size_t used = list ? strlen(list) : 0;

	list = must(realloc(list, used + strlen(events) + 2));
	while (used && strchr(", \t\r\n", list[used - 1]))
		used--;
	sprintf(list + used, "%s%s", used ? "," : "", events);
	return list;
}
