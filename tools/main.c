// SPDX-License-Identifier: MIT
/* The pmcdirect command: finds out which of its jobs is wanted, and reads options for them. */
#include <err.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

static const struct command * const commands[] = {
	&doctor_command, &info_command, &list_command, &stat_command, &enable_command,
	&disable_command, NULL
};

static const struct command *chosen;

static void print_usage(FILE *to)
{
	const struct command * const *command;

	fputs("Usage: pmcdirect COMMAND [OPTION]...\n       pmcdirect --version\n\n", to);
	for (command = commands; *command; command++)
		fprintf(to, "  %-9s %s\n", (*command)->name, (*command)->summary);
	fputs("\n'pmcdirect COMMAND --help' tells more.\n", to);
}

/* A script must not take a result that was lost for one that was given. */
static int finish(int status)
{
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the output");
	return status;
}

void *must(void *allocated)
{
	if (!allocated)
		errx(EXIT_FAILURE, "out of memory");
	return allocated;
}

void fail_usage(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vwarnx(format, arguments);
	va_end(arguments);
	exit(chosen->usage_status ?: EXIT_USAGE);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
	int letter = getopt_long(argc, argv, letters, options, NULL);

	if (letter == 'h') {
		fputs(chosen->help, stdout);
		exit(finish(EXIT_SUCCESS));
	}
	if (letter == '?')
		fail_usage("see 'pmcdirect %s --help'", chosen->name);
	if (letter < 0 && argc - optind > chosen->most_operands)
		fail_usage("unexpected '%s': see 'pmcdirect %s --help'",
			   argv[optind + chosen->most_operands], chosen->name);
	return letter;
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

static bool is_any(const char *word, const char *name, const char *letter)
{
	return !strcmp(word, letter) || !strcmp(word + strspn(word, "-"), name);
}

int main(int argc, char **argv)
{
	const struct command * const *command = commands;

	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (is_any(argv[1], "help", "-h")) {
		print_usage(stdout);
		return finish(EXIT_SUCCESS);
	}
	if (is_any(argv[1], "version", "-V")) {
		printf("pmcdirect %s\n", pmcd_version());
		return finish(EXIT_SUCCESS);
	}

	while (*command && strcmp((*command)->name, argv[1]))
		command++;
	chosen = *command;
	if (!chosen)
		errx(EXIT_USAGE, "there is no command '%s': see 'pmcdirect --help'", argv[1]);
	return finish(chosen->run(argc - 1, argv + 1));
}
