// SPDX-License-Identifier: MIT
/* The pmcdirect command: finds out which of its jobs is wanted. */
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

static const struct command * const commands[] = { &enable_command, &disable_command, NULL };
static const struct command *chosen;

static void print_usage(FILE *to)
{
	const struct command * const *command;

	fputs("Usage: pmcdirect COMMAND [OPTION]...\n\n", to);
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

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
	int letter = getopt_long(argc, argv, letters, options, NULL);

	if (letter == 'h') {
		fputs(chosen->help, stdout);
		exit(finish(EXIT_SUCCESS));
	}
	if (letter == '?')
		errx(EXIT_USAGE, "see 'pmcdirect %s --help'", chosen->name);
	if (letter < 0 && optind < argc)
		errx(EXIT_USAGE, "unexpected '%s': see 'pmcdirect %s --help'", argv[optind],
		     chosen->name);
	return letter;
}

static bool asks_for_help(const char *word)
{
	return !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
}

int main(int argc, char **argv)
{
	const struct command * const *command = commands;

	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (asks_for_help(argv[1])) {
		print_usage(stdout);
		return finish(EXIT_SUCCESS);
	}

	while (*command && strcmp((*command)->name, argv[1]))
		command++;
	chosen = *command;
	if (!chosen)
		errx(EXIT_USAGE, "there is no command '%s': see 'pmcdirect --help'", argv[1]);
	return finish(chosen->run(argc - 1, argv + 1));
}
