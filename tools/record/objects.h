/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_RECORD_OBJECTS_H
#define PMCD_TOOLS_RECORD_OBJECTS_H

#include <elfutils/libdwfl.h>
#include <stdbool.h>

#include "record/table.h"

#define NO_ADDRESS	UINT64_MAX

struct symbol {
	uint64_t address;
	const char *name;
	uint32_t size;
	int rank;
};

/**
 * struct object - a file of code, or what has no file, such as the kernel
 * @key: its path, and a hash of what tells it from other files with that path
 * @fd: holds the file from its mapping on, whatever happens to its path; or -1
 * @changed: when the file was last written, in nanoseconds
 * @is_loaded: whether the rest has been filled in
 * @elf: NULL if it cannot be read
 * @module: NULL likewise
 * @bias: what @module adds to the file's own addresses
 * @symbols: by their addresses
 * @nr_symbols: the length of @symbols
 */
struct object {
	struct key key;
	int fd;
	uint64_t changed;
	bool is_loaded;
	Elf *elf;
	Dwfl_Module *module;
	uint64_t bias;
	struct symbol *symbols;
	size_t nr_symbols;
};

/* What perf or /proc says of some code. @time is the monotonic clock's, or 0 for /proc. */
struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	uint64_t inode;
	uint64_t time;
	const char *path;
	struct object *object;
};

struct object *object_named(const char *name);
struct object *object_for(const struct mapping *mapping, int pid);
uint64_t address_in(struct object *object, uint64_t offset);
bool is_entry(const struct object *object, uint64_t address);
const struct symbol *symbol_at(const struct object *object, uint64_t address);
const char *line_at(const struct object *object, uint64_t address, int *line);

static inline const char *path_of(const struct object *object)
{
	return object->key.owner;
}

#endif
