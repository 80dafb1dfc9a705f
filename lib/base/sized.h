/* SPDX-License-Identifier: MIT */
#ifndef PMCD_BASE_SIZED_H
#define PMCD_BASE_SIZED_H

#include <stddef.h>

int pmcd_copy_sized(void *to, size_t known, const void *from, size_t least, const char *type);
int pmcd_clear_sized(void *answer, size_t least, const char *type);

#endif
