/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_CORE_MOVES_H
#define PMCD_CORE_MOVES_H

#include <linux/types.h>

void pmcd_cpu_mark_stale(bool stale);
void pmcd_cpu_begin_moves(void);
void pmcd_cpu_end_moves(void);
bool pmcd_cpu_is_moving(void);

#endif
