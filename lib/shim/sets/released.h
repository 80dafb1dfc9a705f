/* SPDX-License-Identifier: MIT */
/* Programs built with the first release's header call these, which today's does not declare. */
#ifndef PMCD_SETS_RELEASED_H
#define PMCD_SETS_RELEASED_H

#include <pmcdirect.h>

#pragma GCC visibility push(default)
int pmcd__read_by_ioctl(const struct pmcd *set, uint64_t *counts);
int pmcd__refuse_window(const struct pmcd *set);
unsigned int pmcd__judge_window(const struct pmcd *set, uint32_t seq, uint32_t gaps);
#pragma GCC visibility pop

#endif
