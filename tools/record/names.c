// SPDX-License-Identifier: MIT
/* Gives the functions the names that people know. */
#include <dlfcn.h>

#include "base/files.h"
#include "base/util.h"
#include "record/profile.h"

/* kallsyms has no sizes. An address that is further from its symbol is in code that has none. */
#define LONGEST_FUNCTION	(64 << 10)

/* An address that was sampled, and the nearest symbol below it and above the one before. */
struct wanted {
	struct function *function;
	uint64_t start;
	char *name;
};

static int by_address(const void *left, const void *right)
{
	uint64_t a = ((const struct wanted *)left)->function->key.number;
	uint64_t b = ((const struct wanted *)right)->function->key.number;

	return (a > b) - (a < b);
}

/* @line is like "ffffffff81000000 T name\t[module]". Other symbols only end a function. */
static void offer_symbol(struct wanted *all, size_t count, char *line)
{
	uint64_t address = strtoull(line, &line, 16);
	size_t low = 0, high = count;
	bool is_code;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (all[middle].function->key.number < address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == count || address < all[low].start || strlen(line) < 4 ||
	    all[low].function->key.number - address > LONGEST_FUNCTION)
		return;
	line[3 + strcspn(line + 3, "\t\n")] = 0;
	is_code = strchr("tTwW", line[1]) && strcmp(line + 3, "_etext") &&
		  strcmp(line + 3, "_einittext");
	if (address == all[low].start && all[low].name && (!is_code || line[3] == '_'))
		return;
	free(all[low].name);
	all[low].start = address;
	all[low].name = is_code ? must(strdup(line + 3)) : NULL;
}

/* The list is long, so it is read once at the end, and nothing else of it is kept. */
static void read_kallsyms(struct wanted *all, size_t count)
{
	FILE *list = fopen("/proc/kallsyms", "re");
	char line[1024];

	while (list && fgets(line, sizeof(line), list))
		offer_symbol(all, count, line);
	if (list)
		fclose(list);
}

/* Lets the first sampled address of each function stand for all of them. */
void name_kernels_functions(struct profile *profile)
{
	struct object *kernel = object_named(KERNEL);
	struct function *nameless = NULL;
	struct wanted *all = NULL, *first = NULL;
	size_t count = 0;

	for_each_entry_of(struct function, function, &profile->functions)
		if (object_of(function) == kernel)
			*(struct wanted *)must(pmcd_append(all, count)) =
				(struct wanted){ function };
	if (!count)
		return;
	qsort(all, count, sizeof(*all), by_address);
	read_kallsyms(all, count);
	for_each_in(one, all, count) {
		first = one->start ? one : first;
		if (first && first->name &&
		    one->function->key.number - first->start <= LONGEST_FUNCTION) {
			first->function->name = first->name;
			one->function->named = first->function;
		} else {
			nameless = nameless ?: one->function;
			one->function->named = nameless;
		}
	}
	free(all);
}

/* The C++ library is loaded only for a program that has it anyway. */
static const char *demangled(const char *name)
{
	static char *(*demangle)(const char *name, char *room, size_t *size, int *status);
	static bool has_tried;
	int status;

	if (strncmp(name, "_Z", 2))
		return name;
	if (!has_tried) {
		void *library = dlopen("libstdc++.so.6", RTLD_LAZY);

		demangle = library ? dlsym(library, "__cxa_demangle") : NULL;
		has_tried = true;
	}
	return (demangle ? demangle(name, NULL, NULL, &status) : NULL) ?: name;
}

/* What has no symbol goes by its file, in brackets. A symbol's version is left out. */
const char *readable_name(const struct function *function)
{
	const char *file = last_part_of(path_of(object_of(function)));

	if (function->name)
		return demangled(must(strndup(function->name, strcspn(function->name, "@"))));
	return *path_of(object_of(function)) == '[' ? file : text_of("[%s]", file);
}
