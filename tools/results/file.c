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
#define LARGEST_WHOLE	65536
#define BLANKS		" \t\r\n"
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

static __attribute__((noreturn)) void refuse_text(const struct file *file, const char *at,
						  const char *fault)
{
	int line = 1;

	if (at >= file->end)
		refuse(file->path, "is cut off: save it again, and let the program end");
	for (const char *earlier = file->bytes; earlier < at; earlier++)
		line += *earlier == '\n';
	refuse(file->path, "is not JSON, as line %d shows (%s): give a file that was saved as JSON",
	       line, fault);
}

static json_t *parse_whole(const struct file *file, const char **next)
{
	json_error_t error;
	json_t *value = json_loadb(*next, file->end - *next, JSON_DECODE_ANY |
				   JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &error);

	*next += error.position;
	if (!value)
		refuse_text(file, json_error_code(&error) == json_error_premature_end_of_input ?
				  file->end : *next - 1, error.text);
	return value;
}

/* Returns the next sign, which has to be one of @signs. */
static char expect(const struct file *file, const char **next, const char *signs)
{
	*next += strspn(*next, BLANKS);
	if (!**next || !strchr(signs, **next))
		refuse_text(file, *next, "a sign is missing");
	return *(*next)++;
}

/* Returns what follows the object or array that begins at @next, by its brackets alone. */
static const char *skip_brackets(const char *next)
{
	bool in_text = false;
	size_t depth = 0;

	do {
		in_text ^= *next == '"';
		if (!in_text)
			depth += (*next == '{' || *next == '[') - (*next == '}' || *next == ']');
		next += 1 + (*next == '\\' && next[1]);
	} while (depth && *next);
	return next;
}

/*
 * Jansson needs twenty times the size of what it parses. So it gets a large object member by
 * member, whose arrays stay unparsed. Their offsets stand in their place, as the only integers.
 */
static json_t *parse_in_pieces(const struct file *file, const char **next)
{
	json_t *object;

	if (**next != '{' || skip_brackets(*next) - *next < LARGEST_WHOLE)
		return parse_whole(file, next);
	object = json_object();
	++*next;
	while (true) {
		json_t *key = parse_whole(file, next), *value;
		const char *start;

		expect(file, next, ":");
		start = *next + strspn(*next, BLANKS);
		*next = *start == '[' ? skip_brackets(start) : start;
		value = *start == '[' ? json_integer(start - file->bytes) : parse_whole(file, next);
		json_object_set_new(object, json_string_value(key), value);
		json_decref(key);
		if (expect(file, next, ",}") == '}')
			return object;
	}
}

/* Returns NULL after the last. Files that were joined may each have brought a byte order mark. */
json_t *next_object(struct file *file)
{
	file->next += strspn(file->next, BLANKS BYTE_ORDER_MARK);
	return file->next < file->end ? parse_in_pieces(file, &file->next) : NULL;
}

/* Returns NULL after the last. An element lasts until the next call. */
json_t *next_element(struct list *list)
{
	bool is_first = !list->element;

	if (!list->next)
		return json_array_get(list->array, list->index++);
	json_decref(list->element);
	if (expect(list->file, &list->next, is_first ? "[" : ",]") == ']')
		return NULL;
	list->next += strspn(list->next, BLANKS);
	list->element = is_first && *list->next == ']' ? NULL :
							 parse_in_pieces(list->file, &list->next);
	return list->element;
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

struct list list_in(const struct file *file, const json_t *object, const char *key, bool is_needed)
{
	const json_t *value = json_object_get(object, key);

	if (json_is_integer(value))
		return (struct list){ file, .next = file->bytes + json_integer_value(value) };
	return (struct list){ file, is_needed ? member(file, object, key, JSON_ARRAY) : value };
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
