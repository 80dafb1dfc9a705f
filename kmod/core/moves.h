/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_CORE_MOVES_H
#define PMCD_CORE_MOVES_H

#include <linux/percpu.h>
#include <linux/types.h>

/* Two snapshots that find a counter stopped, and this number equal, lie in the same stop. */
DECLARE_PER_CPU(unsigned int, pmcd_restarts);

/* The backend calls this when perf may have stopped this CPU's counters, and they now run. */
static inline void pmcd_cpu_note_restart(void)
{
	raw_cpu_inc(pmcd_restarts);
}

void pmcd_cpu_mark_stale(bool stale);
void pmcd_cpu_begin_moves(void);
void pmcd_cpu_end_moves(void);
bool pmcd_cpu_is_moving(void);

#endif
