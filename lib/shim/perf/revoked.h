/* SPDX-License-Identifier: MIT */
/* Reads a counter that perf may have taken away a moment ago. */
#ifndef PMCD_PERF_REVOKED_H
#define PMCD_PERF_REVOKED_H

#include <pmcdirect.h>
#include <stdbool.h>

#ifdef __riscv
/* Returns whether the calling thread will survive pmcd_try_counter(). */
bool pmcd_catch_revoked_reads(void);

/* As pmcd__read_at(). The handler in revoked.c knows this read by t1, and clears t2. */
PMCD_INLINE bool pmcd_try_counter(uint32_t slot, uint64_t *value)
{
	register unsigned long target __asm__("t2") = pmcd__place(slot);
	register uint64_t result __asm__("t1") = ~target;

	__asm__ __volatile__("jalr t0, 0(%1)" : "+r" (result), "+r" (target) : : "t0");
	*value = result;
	return target;
}
#else
/* Elsewhere the right to read outlasts the counter. */
static inline bool pmcd_catch_revoked_reads(void)
{
	return true;
}

PMCD_INLINE bool pmcd_try_counter(uint32_t slot, uint64_t *value)
{
	*value = pmcd__read_at(pmcd__place(slot));
	return true;
}
#endif

#endif
