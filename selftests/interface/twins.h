/* SPDX-License-Identifier: GPL-2.0 */
/* What twins.c needs of the library, in the terms of another language. */
#ifndef SELFTESTS_TWINS_H
#define SELFTESTS_TWINS_H

#include <stdint.h>

struct pmcd;

int pmcd_open(struct pmcd **set, const char *events, const void *options);
void pmcd_start(const struct pmcd *set, void *snapshot);
void pmcd_stop(const struct pmcd *set, void *snapshot);
int pmcd_read(const struct pmcd *set, uint64_t *counts);
unsigned int pmcd_delta(const struct pmcd *set, const void *before, const void *after,
			uint64_t *counts);

#endif
