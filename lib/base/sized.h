/* SPDX-License-Identifier: MIT */
#ifndef PMCD_BASE_SIZED_H
#define PMCD_BASE_SIZED_H

#include <stdint.h>
#include <string.h>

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

#endif
