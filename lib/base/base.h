/* SPDX-License-Identifier: MIT */
/* What all of the library uses: errors, small files of the kernel, and the choice of a way. */
#ifndef PMCD_BASE_H
#define PMCD_BASE_H

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))

/* For what memset() clears during a measurement. Its instructions depend on the alignment. */
#define SAME_COST		__attribute__((aligned(64)))

#define NOINLINE		__attribute__((noinline))
#define UNUSED			__attribute__((unused))

#define PMU_FOLDERS		"/sys/bus/event_source/devices/"

#define MAX_CPUS		8192
#define MAX_EVENT_TEXT		2047

/* As secure_getenv(), which Android's C library lacks. */
static inline const char *pmcd_getenv(const char *name)
{
	return getauxval(AT_SECURE) ? NULL : getenv(name);
}

/* lasting.c */
bool pmcd_is_lasting(const void *address);

/* memory.c. An arena starts as zeros. */
struct pmcd_arena {
	struct pmcd_chunk *latest;
};

void pmcd_use_arena(struct pmcd_arena *arena);
void pmcd_free_arena(struct pmcd_arena *arena);
void *pmcd_realloc(void *memory, size_t size);
void pmcd_free(void *memory);
char *pmcd_strdup(const char *text);

/* FNV-1a of @text, after @seed. Its low bits choose the branches of a tree that finds names. */
static inline uint32_t pmcd_hash(uint64_t seed, const char *text)
{
	uint32_t hash = seed * 0x9e3779b97f4a7c15ULL >> 32;

	while (*text)
		hash = (hash ^ (unsigned char)*text++) * 16777619;
	return hash ^ hash >> 16;
}

/* Makes room for one more element. An array is full when its count is a power of two. */
static inline void *pmcd_grow(void *array, size_t count, size_t size)
{
	return count & (count - 1) ? array : pmcd_realloc(array, (count ? 2 * count : 1) * size);
}

/* Returns the address of a new last element, or NULL if there is no memory. */
#define pmcd_append(array, count) ({						\
	void *grown_ = pmcd_grow(array, count, sizeof(*(array)));		\
										\
	(array) = grown_ ?: (array);						\
	grown_ ? &(array)[(count)++] : NULL;					\
})

/* The program's name. glibc, musl and bionic all have it, and no header of theirs declares it. */
extern const char *__progname;

/* error.c */
extern const char pmcd_no_descriptors[];

/* Both return -@code. Only the first is safe in a signal handler. */
int pmcd_fail_with(int code, const char *constant);
__attribute__((format(printf, 2, 3))) int pmcd_fail(int code, const char *format, ...);

/* For ENOMEM, or for EAGAIN from mmap(). */
int pmcd_fail_for_memory(int code);

/* Adds to the message of the last pmcd_fail(). */
__attribute__((format(printf, 1, 2))) void pmcd_error_append(const char *format, ...);

/* Either way of counting says these, of the number that a set was to attach to. */
#define NO_SUCH_TASK	"there is no running process or thread %d: 'ps -eL' lists them"
#define DENIED_TASK \
	"counting %d needs the right to trace it: run as root, or as its user if it is dumpable"

/* read_line.c */
bool pmcd_read_record(const char *path, char end, const char *start, char *rest, size_t size);

static inline bool pmcd_read_line(const char *path, const char *start, char *rest, size_t size)
{
	return pmcd_read_record(path, '\n', start, rest, size);
}

/* cgroup.c. A walk goes from the control group of the process to the root, and starts as zeros. */
struct pmcd_cgroup_walk {
	bool has_begun;
	char path[PATH_MAX / 2];
};

bool pmcd_next_cgroup_setting(struct pmcd_cgroup_walk *walk, const char *name, char *text,
			      size_t size);

/* sized.c */
int pmcd_check_size(const void *given, size_t least, const char *type, const char *role);
int pmcd_copy_sized(void *to, size_t known, const void *from, size_t least, const char *type);

/* Zeroes all but the size of a structure that is to receive an answer. */
static inline int pmcd_clear_sized(void *answer, size_t least, const char *type)
{
	int err = pmcd_check_size(answer, least, type, "the answer");

	if (!err)
		memset((uint32_t *)answer + 1, 0, *(uint32_t *)answer - sizeof(uint32_t));
	return err;
}

/* descriptors.c */
bool pmcd_has_few_descriptors(void);
/* The command sets it: that never closes the library's descriptors, and needs few of its own. */
extern bool pmcd_owns_descriptors;
int pmcd_keep_descriptor(int fd);
void pmcd_drop_descriptor(int fd, bool is_still_ours);

/* backend.c */
#define TRACEPOINT_OPTIONS	"CONFIG_FTRACE and CONFIG_ENABLE_DEFAULT_TRACERS"

enum pmcd_why_not_module {
	MODULE_IS_USABLE,
	MODULE_IS_MISSING,
	MODULE_IS_CLOSED,	/* to this user */
	MODULE_IS_KEPT_OUT,	/* of this container */
	MODULE_IS_UNWANTED,	/* by the environment */
	MODULE_LACKS_TRACEPOINTS,
	MODULE_IS_UNFIT,	/* for what the command asks */
};

bool pmcd_backend_is_chosen(void);
int pmcd_choose_backend(int *fd, enum pmcd_why_not_module *why_not);
const char *pmcd_how_to_get_module(enum pmcd_why_not_module why_not);
int pmcd_errno_without_module(enum pmcd_why_not_module why_not);
int pmcd_fail_for_module(enum pmcd_why_not_module why_not, const char *what);

#endif
