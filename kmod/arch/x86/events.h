/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_X86_EVENTS_H
#define PMCD_X86_EVENTS_H

#include <linux/cpumask.h>
#include <uapi/pmcdirect.h>

bool pmcd_x86_needs_privilege(const struct pmcd_event *event);
int pmcd_x86_validate_event(const struct pmcd_event *event, const struct cpumask *cpus,
			    struct pmcd_refusal *why);
int pmcd_x86_check_listed(int cpu, u64 code, struct pmcd_refusal *why);
int pmcd_x86_check_raw(int cpu, u64 code, struct pmcd_refusal *why);
int pmcd_x86_encode(int cpu, const struct pmcd_event *event, u64 *select,
		    struct pmcd_refusal *why);

#endif
