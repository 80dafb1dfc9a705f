// SPDX-License-Identifier: GPL-2.0
#include <linux/atomic.h>
#include <linux/printk.h>

#include "base/assumptions.h"
#include "base/refusal.h"

static atomic_t failed;

/* Records the outcome of a check, and returns whether the assumption has held in all so far. */
bool pmcd_assume(u32 assumption, bool holds)
{
	if (!holds && !(atomic_fetch_or(assumption, &failed) & assumption))
		pr_notice("assumption %#x is false here: 'pmcdirect doctor' says what follows\n",
			  assumption);
	return !(pmcd_failed_assumptions() & assumption);
}

/* Like pmcd_assume(), but refuses the request if the assumption has failed. */
int pmcd_require(u32 assumption, bool holds, struct pmcd_refusal *why)
{
	return pmcd_assume(assumption, holds) ? 0 : pmcd_refuse(why, PMCD_REASON_ASSUMPTION);
}

u32 pmcd_failed_assumptions(void)
{
	return atomic_read(&failed);
}
