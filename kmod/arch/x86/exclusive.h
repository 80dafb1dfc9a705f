/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_X86_EXCLUSIVE_H
#define PMCD_X86_EXCLUSIVE_H

#include <linux/cpumask.h>
#include <uapi/pmcdirect.h>

bool pmcd_x86_is_reserved(void);
bool pmcd_x86_is_exclusive(int cpu);
int pmcd_x86_claim_cpu(int cpu, struct pmcd_refusal *why);
void pmcd_x86_release_cpu(int cpu);
void pmcd_x86_unreserve(void);
int pmcd_x86_reserve(const struct cpumask *cpus, struct pmcd_refusal *why);

#endif
