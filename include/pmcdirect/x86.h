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

PMCD_INLINE unsigned long pmcd__thread(void)
{
	unsigned long pointer;

#ifdef __x86_64__
	__asm__ __volatile__("mov %%fs:0, %0" : "=r" (pointer));
#else
	__asm__ __volatile__("mov %%gs:0, %0" : "=r" (pointer));
#endif
	return pointer;
}

#define pmcd__is_clock(place)	((uint32_t)(place) == PMCD_X86_TSC_SLOT)

PMCD_INLINE uint64_t pmcd__read_clock(void)
{
	unsigned long low, high;

	__asm__ __volatile__("rdtsc" : "=a" (low), "=d" (high));
	return (uint64_t)high << 32 | low;
}

PMCD_INLINE unsigned long pmcd__place(uint32_t slot)
{
	return slot;
}

PMCD_INLINE uint64_t pmcd__read_at(unsigned long place)
{
	unsigned long low, high;

	__asm__ __volatile__("rdpmc" : "=a" (low), "=d" (high) : "c" (place));
	return (uint64_t)high << 32 | low;
}

#endif
