// SPDX-License-Identifier: MIT
/* Reads a file of saved results, and ends the program if it is none. */
#include <errno.h>
#include <pmcdirect_text.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

#include "base/util.h"
#include "results/file.h"

/* In memory a file takes up to twenty times its size. */
#define MOST_MEGABYTES	256
#define MOST_BYTES	(MOST_MEGABYTES << 20)
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

void refuse(const struct file *file, const char *format, ...)
{
	va_list arguments;
	char words[512];

	va_start(arguments, format);
	vsnprintf(words, sizeof(words), format, arguments);
	va_end(arguments);
	fputs("pmcdirect: '", stderr);
	pmcd_put_plain(stderr, file->path, 0);
	fputs("' ", stderr);
	pmcd_put_plain(stderr, words, 0);
	putc('\n', stderr);
	exit(EXIT_BAD_INPUT);
}

static void check_size(const struct file *file, off_t size)
{
	if (size > MOST_BYTES)
		refuse(file, "is larger than %d MB, which is the limit: save fewer samples",
		       MOST_MEGABYTES);
}

static char *read_bytes(const struct file *file, size_t *size)
{
	FILE *from = strcmp(file->path, "-") ? fopen(file->path, "re") : stdin;
	size_t room = BUFSIZ;
	struct stat status;
	char *bytes = NULL;

	if (!from || fstat(fileno(from), &status))
		refuse(file, "cannot be opened: %s", strerror(errno));
	check_size(file, status.st_size);
	for (*size = 0; !feof(from); room *= 2) {
		bytes = must(realloc(bytes, room + 1));
		*size += fread(bytes + *size, 1,
			       (room < MOST_BYTES ? room : MOST_BYTES + 1) - *size, from);
		if (ferror(from))
			refuse(file, "cannot be read: %s", strerror(errno));
		check_size(file, *size);
		room = room < MOST_BYTES ? room : MOST_BYTES;
	}
	bytes = must(realloc(bytes, *size + 1));
	bytes[*size] = 0;
	fclose(from);
	return bytes;
}

static void parse(struct file *file, const char *next, const char *end)
{
	json_error_t error;

	if (!strncmp(next, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		next += strlen(BYTE_ORDER_MARK);
	file->objects = must(json_array());
	for (; (next += strspn(next, " \t\r\n")) < end; next += error.position) {
		json_t *object = json_loadb(next, end - next,
					    JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL,
					    &error);

		if (!object && json_error_code(&error) == json_error_premature_end_of_input)
			refuse(file, "is cut off: save it again, and let the program end");
		if (!object)
			refuse(file, "is not JSON, as line %d shows (%s): give a file that was "
			       "saved as JSON",
			       error.line, error.text);
		json_array_append_new(file->objects, object);
	}
	file->first = json_array_get(file->objects, 0);
	if (!file->first)
		refuse(file, "is empty: save it again, and let the program end");
}

static enum kind kind_of(const struct file *file, const json_t *object)
{
	if (json_object_get(object, "results"))
		return BENCHMARK;
	if (json_object_get(object, "regions"))
		return REGIONS;
	if (!json_object_get(object, "events") || !json_object_get(object, "command"))
		refuse(file, "has no results: give the JSON of a benchmark, of regions or of "
		       "'pmcdirect stat'");
	return json_object_get(object, "interval_end") ? INTERVALS : RUNS;
}

const char *name_of_kind(enum kind kind)
{
	return kind == BENCHMARK ? "a benchmark" : kind == REGIONS ? "regions" :
	       kind == RUNS ? "runs of stat" : "intervals of stat";
}

void read_file(struct file *file, const char *path)
{
	json_t *object;
	size_t size, i;
	char *bytes;

	file->path = path;
	bytes = read_bytes(file, &size);
	parse(file, bytes, bytes + size);
	free(bytes);
	file->kind = kind_of(file, file->first);
	json_array_foreach(file->objects, i, object) {
		if (kind_of(file, object) != file->kind || (i && file->kind == REGIONS))
			refuse(file, "has %s after %s: save each in a file of its own",
			       name_of_kind(kind_of(file, object)), name_of_kind(file->kind));
	}
}

void check_same_kind(const struct file *one, const struct file *other)
{
	if (one->kind != other->kind)
		refuse(other, "has %s, and '%s' has %s: give files of one kind",
		       name_of_kind(other->kind), one->path, name_of_kind(one->kind));
}

static void put_warning(const char *words)
{
	fputs("pmcdirect: warning: ", stderr);
	pmcd_put_plain(stderr, words, 0);
	putc('\n', stderr);
}

/* The first release saved no context. */
void warn_of_other_context(const struct file *one, const struct file *other)
{
	json_t *ours = json_object_get(one->first, "context"), *value;
	json_t *theirs = json_object_get(other->first, "context");
	const char *key;
	char words[1024];

	if (!ours || !theirs) {
		snprintf(words, sizeof(words), "'%s' does not say which machine it is from",
			 (ours ? other : one)->path);
		put_warning(words);
	}
	json_object_foreach(ours, key, value) {
		const char *text = json_string_value(json_object_get(theirs, key));

		if (!text || !json_is_string(value) || !strcmp(text, json_string_value(value)) ||
		    !strcmp(key, "library"))
			continue;
		snprintf(words, sizeof(words), "the %s differs: '%s' in '%s', and '%s' in '%s'",
			 strcmp(key, "counting") ? key : "way of counting",
			 json_string_value(value), one->path, text, other->path);
		put_warning(words);
	}
}

static __attribute__((noreturn)) void refuse_member(const struct file *file, const char *key)
{
	refuse(file, "lacks a valid \"%s\": give the file as pmcdirect wrote it", key);
}

json_t *member(const struct file *file, const json_t *object, const char *key, json_type type)
{
	json_t *value = json_object_get(object, key);

	if (!value || json_typeof(value) != type)
		refuse_member(file, key);
	return value;
}

const char *text_in(const struct file *file, const json_t *object, const char *key)
{
	return json_string_value(member(file, object, key, JSON_STRING));
}

double count_of(const struct file *file, const json_t *value, const char *key)
{
	if (!json_is_real(value) || json_real_value(value) < 0 || json_real_value(value) > 0x1p64)
		refuse_member(file, key);
	return json_real_value(value);
}

double number_in(const struct file *file, const json_t *object, const char *key)
{
	return count_of(file, json_object_get(object, key), key);
}
