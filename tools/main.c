// SPDX-License-Identifier: MIT
/* The pmcdirect command: finds the subcommand that is wanted, and runs it. */
#include <err.h>
#include <pmcdirect.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "access/access.h"
#include "base/command.h"
#include "base/options.h"
#include "doctor/doctor.h"
#include "info/info.h"
#include "list/list.h"
#include "plot/launch.h"
#include "record/launch.h"
#include "results/commands.h"
#include "roofs/roofs.h"
#include "stat/stat.h"

static const struct command * const commands[] = {
	&doctor_command, &info_command, &list_command, &stat_command, &record_command,
	&report_command, &compare_command, &plot_command, &roofs_command, &enable_command,
	&disable_command, NULL
};

static void print_usage(FILE *to)
{
	const struct command * const *command;

	fputs("Usage: pmcdirect COMMAND [OPTION]...\n       pmcdirect --version\n\n", to);
	for (command = commands; *command; command++)
		fprintf(to, "  %-9s %s\n", (*command)->name, (*command)->summary);
	fputs("\n'pmcdirect COMMAND --help' tells more.\n", to);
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
	if (!*command)
		errx(EXIT_USAGE, "there is no command '%s': see 'pmcdirect --help'", argv[1]);
	return run_command(*command, argc - 1, argv + 1);
}
