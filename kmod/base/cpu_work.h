/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_BASE_CPU_WORK_H
#define PMCD_BASE_CPU_WORK_H

#include <linux/types.h>

bool pmcd_run_on_cpu(int cpu, void (*function)(void *data), void *data, unsigned long timeout);

#endif
