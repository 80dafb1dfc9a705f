// SPDX-License-Identifier: GPL-2.0
/*
 * Tells the kernel's inline reads when the counters of their CPU may not be where they
 * expect, and when they have been started again. User space needs none of this, since it never
 * runs in the middle of a move, or while perf has the counters stopped.
 */
#include <linux/export.h>
#include <linux/pmcdirect.h>

#include "core/moves.h"

DEFINE_PER_CPU(unsigned int, pmcd__unsettled);
EXPORT_PER_CPU_SYMBOL_GPL(pmcd__unsettled);
DEFINE_PER_CPU(unsigned int, pmcd_restarts);

/* In pmcd__unsettled: one bit for terms that are out of date, above a count of the moves. */
#define STALE	BIT(7)

/*
 * Says whether a pmcd_cpu_notify() is overdue, so that kernel code has to read the slow way.
 * Only x86 calls this from an NMI. There each per-CPU operation is one instruction, so an NMI
 * cannot split it.
 */
void pmcd_cpu_mark_stale(bool stale)
{
	if (stale)
		raw_cpu_or(pmcd__unsettled, STALE);
	else
		raw_cpu_add(pmcd__unsettled, -(raw_cpu_read(pmcd__unsettled) & STALE));
}

/* From a begin to its end, kernel code must not believe the counters. The pairs may nest. */
void pmcd_cpu_begin_moves(void)
{
	raw_cpu_inc(pmcd__unsettled);
	barrier();
}

void pmcd_cpu_end_moves(void)
{
	barrier();
	raw_cpu_dec(pmcd__unsettled);
}

bool pmcd_cpu_is_moving(void)
{
	return __this_cpu_read(pmcd__unsettled) & ~STALE;
}
