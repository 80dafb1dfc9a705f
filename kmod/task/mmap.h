/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_TASK_MMAP_H
#define PMCD_TASK_MMAP_H

#include "task/set.h"

int pmcd_mmap_prepare(struct pmcd_set *set, struct file *file);
int pmcd_mmap(struct file *file, struct vm_area_struct *vma);
int pmcd_mmap_init(void);
void pmcd_mmap_exit(void);

#endif
