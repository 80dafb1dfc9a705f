/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_BASE_OPTIONS_H
#define PMCD_TOOLS_BASE_OPTIONS_H

#include <getopt.h>
#include <stdbool.h>

#include "base/command.h"

#define EXIT_USAGE	2

#define OPTION_HELP	{ "help", no_argument, NULL, 'h' }
#define OPTION_JSON	{ "json", no_argument, NULL, 'j' }

int finish(int status);
int run_command(const struct command *command, int argc, char **argv);
__attribute__((noreturn, format(printf, 1, 2))) void fail_usage(const char *format, ...);
__attribute__((format(printf, 1, 2))) void warn_plainly(const char *format, ...);
int next_option(int argc, char **argv, const char *letters, const struct option *options);
unsigned int number_for(const char *option, unsigned long least, unsigned long most);
bool only_option_is_json(int argc, char **argv);
char *append_events(char *list, const char *events);

#endif
