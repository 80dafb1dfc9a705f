// SPDX-License-Identifier: MIT
/* The part of pmcd_overhead() and pmcd_overhead_n() that need not be inline. */
#include <errno.h>
#include <pmcdirect.h>

#define TRIALS	100

int pmcd__keep_least(struct pmcd__trials *trials, unsigned int flags, unsigned int n,
		     const uint64_t *counts, uint64_t *least)
{
	for (unsigned int i = 0; i < n; i++) {
		if (!trials->count)
			least[i] = UINT64_MAX;
		if (!(flags & PMCD_INVALID) && counts[i] < least[i])
			least[i] = counts[i];
	}
	/* pmcd_error() has the reason of the last invalid sample. */
	trials->result = *least == UINT64_MAX ? -EIO : 0;
	return ++trials->count < TRIALS;
}
