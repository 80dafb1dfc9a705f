/* SPDX-License-Identifier: MIT */
#ifndef PMCD_COMMAND_H
#define PMCD_COMMAND_H

#include <getopt.h>
#include <pmcdirect.h>
#include <stdbool.h>
#include <stdio.h>

#include "../lib/text.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))

#define EXIT_USAGE	2

/* Whether some programs with a bare read also write to the PMU, and can be allowed to. */
#if defined(__aarch64__) || defined(__arm__)
#define PROGRAMS_WRITE	true
#else
#define PROGRAMS_WRITE	false
#endif

#define OPTION_HELP	{ "help", no_argument, NULL, 'h' }
#define OPTION_JSON	{ "json", no_argument, NULL, 'j' }

/**
 * struct command - one thing that pmcdirect does
 * @name: as it is typed
 * @summary: a line for the list of commands
 * @help: its options, and what it does
 * @most_operands: how many words may follow the options
 * @usage_status: the exit status for bad usage, if not EXIT_USAGE
 * @run: gets the words from @name on, and returns the exit status
 */
struct command {
	const char *name;
	const char *summary;
	const char *help;
	int most_operands;
	int usage_status;
	int (*run)(int argc, char **argv);
};

extern const struct command info_command, list_command, stat_command, doctor_command,
	enable_command, disable_command;

/* main.c. next_option() is getopt_long(), but deals with --help and bad usage itself. */
int next_option(int argc, char **argv, const char *letters, const struct option *options);
bool only_option_is_json(int argc, char **argv);
__attribute__((noreturn, format(printf, 1, 2))) void fail_usage(const char *format, ...);
char *append_events(char *list, const char *events);
void *must(void *allocated);

/* files.c */
const char *first_line(const char *path);
const char *field_of(const char *path, const char *key);
bool exists(const char *pattern);
const char *release(void);
const char *in_modules(const char *name);
bool system_is_like(const char *distribution);

/* holders.c */
unsigned int get_holders(int cpu, struct pmcd_holder **holders);
const char *holder_kind(const struct pmcd_holder *holder);
void print_holder(FILE *to, const struct pmcd_holder *holder);

/* persist.c. @names are those of the further events. */
void persist(const struct pmcd_open_access *access, char * const *names);
void unpersist(void);
bool is_persistent(void);

#endif
