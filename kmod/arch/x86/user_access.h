/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_X86_USER_ACCESS_H
#define PMCD_X86_USER_ACCESS_H

#include <linux/mm_types.h>
#include <uapi/pmcdirect.h>

int pmcd_x86_enable_user_access(struct pmcd_refusal *why);
void pmcd_x86_disable_user_access(struct mm_struct *mm);
void pmcd_x86_forked(struct mm_struct *parent, struct mm_struct *child);
int pmcd_x86_enable_global_access(struct pmcd_refusal *why);
void pmcd_x86_disable_global_access(void);
bool pmcd_x86_flush_dirty_counters(int cpu);

#endif
