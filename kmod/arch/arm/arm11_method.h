/* SPDX-License-Identifier: GPL-2.0 */
/* The ARM1176's counters come from perf's driver, or without one are programmed directly. */
#ifndef PMCD_ARM_ARM11_METHOD_H
#define PMCD_ARM_ARM11_METHOD_H

#include "base/counter.h"

#define ARM11_NR_GENERAL	2
#define ARM11_CYCLES		0xff	/* a counter's code[0] is such a number */

/**
 * struct arm11_method - one method of getting counters
 * @claim: as in struct pmcd_backend, and in the same context
 * @release: likewise
 * @update: likewise
 */
struct arm11_method {
	int (*claim)(struct pmcd_counter *counter, struct pmcd_refusal *why);
	void (*release)(struct pmcd_counter *counter);
	void (*update)(struct pmcd_counter *counter);
};

extern const struct arm11_method pmcd_arm11_direct;

bool pmcd_arm11_is_stopped(const struct pmcd_counter *counter);

#ifdef CONFIG_ARM_PMU
const struct arm11_method *pmcd_arm11_find_pinned(int cpu);
#else
static inline const struct arm11_method *pmcd_arm11_find_pinned(int cpu)
{
	return ERR_PTR(-ENOENT);
}
#endif

#endif
