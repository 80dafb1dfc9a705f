/* SPDX-License-Identifier: MIT */
/* Part of arch.h: the instructions that read a counter on x86. */
#ifndef PMCDIRECT_X86_H
#define PMCDIRECT_X86_H

/*
 * Nothing before it is still to complete, and nothing after it has begun. On AMD
 * that takes a setting, and the module offers inline reads only if Linux made it.
 */
PMCD_INLINE void pmcd__fence(void)
{
	__asm__ __volatile__("lfence" : : : "memory");
}

PMCD_INLINE uint64_t pmcd__read_slot(uint32_t slot)
{
	unsigned long low, high;

	if (pmcd__unlikely(slot == PMCD_X86_TSC_SLOT))
		__asm__ __volatile__("rdtsc" : "=a" (low), "=d" (high));
	else
		__asm__ __volatile__("rdpmc" : "=a" (low), "=d" (high) : "c" (slot));
	return (uint64_t)high << 32 | low;
}

#endif
