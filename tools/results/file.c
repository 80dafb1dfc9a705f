// SPDX-License-Identifier: MIT
/* Reads the JSON of a file of saved results, and ends the program if it is none. */
#include <errno.h>
#include <pmcdirect_text.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

#include "base/util.h"
#include "results/file.h"

#define MOST_MEGABYTES	256
#define MOST_BYTES	(MOST_MEGABYTES << 20)
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

void refuse(const char *path, const char *format, ...)
{
	va_list arguments;
	char words[512];

	va_start(arguments, format);
	vsnprintf(words, sizeof(words), format, arguments);
	va_end(arguments);
	fputs("pmcdirect: '", stderr);
	pmcd_put_plain(stderr, path, 0);
	fputs("' ", stderr);
	pmcd_put_plain(stderr, words, 0);
	putc('\n', stderr);
	exit(EXIT_BAD_INPUT);
}

static void check_size(const struct file *file, off_t size)
{
	if (size > MOST_BYTES)
		refuse(file->path, "is larger than %d MB, which is the limit: save fewer samples",
		       MOST_MEGABYTES);
}

static char *read_bytes(const struct file *file, size_t *size)
{
	FILE *from = strcmp(file->path, "-") ? fopen(file->path, "re") : stdin;
	size_t room = BUFSIZ;
	struct stat status;
	char *bytes = NULL;

	must_work(from || errno != ENOMEM);
	if (!from || fstat(fileno(from), &status))
		refuse(file->path, "cannot be opened: %s", strerror(errno));
	check_size(file, status.st_size);
	room += status.st_size;
	for (*size = 0; !feof(from); room *= 2) {
		bytes = must(realloc(bytes, room + 1));
		*size += fread(bytes + *size, 1,
			       (room < MOST_BYTES ? room : MOST_BYTES + 1) - *size, from);
		if (ferror(from))
			refuse(file->path, "cannot be read: %s", strerror(errno));
		check_size(file, *size);
		room = room < MOST_BYTES ? room : MOST_BYTES;
	}
	bytes = must(realloc(bytes, *size + 1));
	bytes[*size] = 0;
	fclose(from);
	return bytes;
}

/* Jansson would report a lack of memory as a fault in the file. */
static void *allocate(size_t size)
{
	return must(malloc(size));
}

struct file open_file(const char *path)
{
	struct file file = { path };
	size_t size;

	json_set_alloc_funcs(allocate, free);
	file.bytes = read_bytes(&file, &size);
	file.next = file.bytes;
	file.end = file.bytes + size;
	return file;
}

/* Returns NULL after the last. Files that were joined may each have brought a byte order mark. */
json_t *next_object(struct file *file)
{
	json_error_t error;
	json_t *object;

	file->next += strspn(file->next, " \t\r\n" BYTE_ORDER_MARK);
	if (file->next == file->end)
		return NULL;
	object = json_loadb(file->next, file->end - file->next,
			    JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &error);
	if (object) {
		file->next += error.position;
		return object;
	}
	if (json_error_code(&error) == json_error_premature_end_of_input)
		refuse(file->path, "is cut off: save it again, and let the program end");
	for (const char *earlier = file->bytes; earlier < file->next; earlier++)
		error.line += *earlier == '\n';
	refuse(file->path, "is not JSON, as line %d shows (%s): give a file that was saved as JSON",
	       error.line, error.text);
}

static __attribute__((noreturn)) void refuse_member(const struct file *file, const char *key)
{
	refuse(file->path, "lacks a valid \"%s\": give the file as pmcdirect wrote it", key);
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

double number_or_zero(const struct file *file, const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);

	return value && !json_is_null(value) ? count_of(file, value, key) : 0;
}

const char *text_or_null(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}
