/* SPDX-License-Identifier: MIT */
#ifndef PMCD_BASE_READ_LINE_H
#define PMCD_BASE_READ_LINE_H

#include <stdbool.h>
#include <stddef.h>

bool pmcd_read_line(const char *path, const char *start, char *rest, size_t size);

#endif
