/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_CORE_VALIDATE_H
#define PMCD_CORE_VALIDATE_H

#include <linux/cpumask.h>
#include <uapi/pmcdirect.h>

int pmcd_validate_events(const struct pmcd_event *events, unsigned int nr_events,
			 const struct cpumask *cpus, struct pmcd_refusal *why);
int pmcd_choose_cpus(struct cpumask *chosen, const struct cpumask *given, struct pmcd_refusal *why);

#endif
