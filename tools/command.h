/* SPDX-License-Identifier: MIT */
#ifndef PMCD_COMMAND_H
#define PMCD_COMMAND_H

#include <getopt.h>

#define EXIT_USAGE	2

/**
 * struct command - one thing that pmcdirect does
 * @name: as it is typed
 * @summary: a line for the list of commands
 * @help: its options, and what it does
 * @run: gets the words from @name on, and returns the exit status
 */
struct command {
	const char *name;
	const char *summary;
	const char *help;
	int (*run)(int argc, char **argv);
};

extern const struct command enable_command, disable_command;

/* getopt_long(), but it deals with --help, unknown options and stray words itself. */
int next_option(int argc, char **argv, const char *letters, const struct option *options);

#endif
