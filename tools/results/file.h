/* SPDX-License-Identifier: MIT */
/* The JSON of a saved file, for the reader. Whatever fails ends the program with a message. */
#ifndef PMCD_TOOLS_RESULTS_FILE_H
#define PMCD_TOOLS_RESULTS_FILE_H

#include <jansson.h>
#include <stdbool.h>

/* compare keeps the status 1 for a regression. */
#define EXIT_BAD_INPUT	2

/* The JSON that has not been parsed yet lies from @next to @end. */
struct file {
	const char *path;
	char *bytes;
	const char *next;
	const char *end;
};

/**
 * struct list - an array that is being gone through
 * @file: where it is from
 * @array: the array, or NULL if it is part of an object that is too large to be parsed whole
 * @index: that of the next element of @array
 * @next: without @array, the bracket or comma before the next element
 * @element: without @array, the latest element
 */
struct list {
	const struct file *file;
	const json_t *array;
	size_t index;
	const char *next;
	json_t *element;
};

/* A missing array is taken for an empty one, unless @is_needed. */
#define for_each_element(one, file, object, key, is_needed)			\
	for (struct list list_ = list_in(file, object, key, is_needed);		\
	     (one = next_element(&list_));)

struct list list_in(const struct file *file, const json_t *object, const char *key, bool is_needed);
json_t *next_element(struct list *list);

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
