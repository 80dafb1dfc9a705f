/* SPDX-License-Identifier: MIT */
/* What each subcommand tells main(). */
#ifndef PMCD_TOOLS_BASE_COMMAND_H
#define PMCD_TOOLS_BASE_COMMAND_H

/**
 * struct command - one thing that pmcdirect does
 * @name: as it is typed
 * @summary: a line for the list of commands
 * @help: its options, and what it does
 * @most_operands: how many words may follow the options
 * @usage_status: the exit status for bad usage, if not EXIT_USAGE
 * @failure_status: that for a lack of memory or a failed write, if not EXIT_FAILURE
 * @explain_option: optional: may refuse an unknown option in words of its own
 * @run: gets the words from @name on, and returns the exit status
 */
struct command {
	const char *name;
	const char *summary;
	const char *help;
	int most_operands;
	int usage_status;
	int failure_status;
	void (*explain_option)(const char *word, int letter);
	int (*run)(int argc, char **argv);
};

#endif
