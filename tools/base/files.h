/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_BASE_FILES_H
#define PMCD_TOOLS_BASE_FILES_H

#include <stdbool.h>

const char *first_line(const char *path);
const char *field_of(const char *path, const char *key);
const char *last_part_of(const char *path);
bool is_readable(int fd);
bool exists(const char *pattern);
const char *release(void);
const char *in_modules(const char *name);
bool system_is_like(const char *distribution);

#endif
