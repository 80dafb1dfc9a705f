/* SPDX-License-Identifier: GPL-2.0 */
/* What twins.c needs of the library, in the terms of another language. */
#ifndef SELFTESTS_TWINS_H
#define SELFTESTS_TWINS_H

#include <sets/exported.h>

int pmcd_open(struct pmcd **set, const char *events, const void *options);
unsigned int pmcd_delta(const struct pmcd *set, const void *before, const void *after,
			uint64_t *counts);

#endif
