/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_TASK_SCHED_HOOKS_H
#define PMCD_TASK_SCHED_HOOKS_H

int pmcd_sched_hooks_get(void);
void pmcd_sched_hooks_put(void);
int pmcd_sched_hooks_get_for_kvm(void);
void pmcd_sched_hooks_put_for_kvm(void);
int pmcd_sched_hooks_init(void);
void pmcd_sched_hooks_exit(void);

#endif
