/* SPDX-License-Identifier: MIT */
/* The JSON of a saved file, for the reader. Whatever fails ends the program with a message. */
#ifndef PMCD_TOOLS_RESULTS_FILE_H
#define PMCD_TOOLS_RESULTS_FILE_H

#include <jansson.h>

/* compare keeps the status 1 for a regression. */
#define EXIT_BAD_INPUT	2

/* The JSON that has not been parsed yet lies from @next to @end. */
struct file {
	const char *path;
	char *bytes;
	const char *next;
	const char *end;
};

__attribute__((noreturn, format(printf, 2, 3)))
void refuse(const char *path, const char *format, ...);

struct file open_file(const char *path);
json_t *next_object(struct file *file);

/* These refuse the file unless the member is there, and of that type. */
json_t *member(const struct file *file, const json_t *object, const char *key, json_type type);
const char *text_in(const struct file *file, const json_t *object, const char *key);
double number_in(const struct file *file, const json_t *object, const char *key);
double count_of(const struct file *file, const json_t *value, const char *key);

/* These give 0 and NULL if the member is missing or null, as in files of earlier versions. */
double number_or_zero(const struct file *file, const json_t *object, const char *key);
const char *text_or_null(const json_t *object, const char *key);

#endif
