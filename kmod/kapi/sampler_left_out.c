// SPDX-License-Identifier: GPL-2.0
/* This replaces sampler.c, so that its callers still load, and learn why they cannot sample. */
#include <linux/export.h>
#include <linux/pmcdirect.h>

#include "base/refusal.h"
#include "kapi/sampler_cpu.h"

int pmcd__sampler_start(struct pmcd_sampler **result, const struct pmcd_sampler_options *options,
			struct pmcd_refusal *why, const char *owner)
{
	struct pmcd_refusal unwanted;

	why = why ?: &unwanted;
	*why = PMCD_NO_REFUSAL;
	*result = NULL;
	return pmcd_refuse(why, IS_ENABLED(CONFIG_PMCDIRECT_SAMPLER) ? PMCD_REASON_NO_INTERRUPT :
								       PMCD_REASON_LEFT_OUT);
}
EXPORT_SYMBOL_GPL(pmcd__sampler_start);

void pmcd_sampler_stop(struct pmcd_sampler *sampler)
{
}
EXPORT_SYMBOL_GPL(pmcd_sampler_stop);

struct pmcd_sampler_stats pmcd_sampler_stats(const struct pmcd_sampler *sampler)
{
	return (struct pmcd_sampler_stats){ };
}
EXPORT_SYMBOL_GPL(pmcd_sampler_stats);
