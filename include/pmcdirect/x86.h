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

#define PMCD__CLOCK_SLOT	PMCD_X86_TSC_SLOT
#define PMCD__CLOCK_NEEDS_TEST	1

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

struct pmcd__halves {
	unsigned long low;
	unsigned long high;
};

#define PMCD__RAW	struct pmcd__halves

PMCD_INLINE PMCD__RAW pmcd__read_raw(unsigned long place)
{
	PMCD__RAW raw;

	__asm__ __volatile__("rdpmc" : "=a" (raw.low), "=d" (raw.high) : "c" (place));
	return raw;
}

#define pmcd__pin_raw(raw)	__asm__ __volatile__("" : "+r" ((raw).low), "+r" ((raw).high))

PMCD_INLINE uint64_t pmcd__value_of(PMCD__RAW raw)
{
	return (uint64_t)raw.high << 32 | raw.low;
}

/* Two stores are one instruction less than a shift, an or and a store. */
PMCD_INLINE void pmcd__store_raw(uint64_t *to, PMCD__RAW raw)
{
	typedef volatile uint32_t __attribute__((__may_alias__)) half;

	((half *)to)[0] = (uint32_t)raw.low;
	((half *)to)[1] = (uint32_t)raw.high;
}

PMCD_INLINE uint64_t pmcd__read_at(unsigned long place)
{
#ifdef __x86_64__
	uint64_t value;

	/* gcc would put the halves together in rdx, and then move them. */
	__asm__ __volatile__("rdpmc; shl $32, %%rdx; or %%rdx, %0"
			     : "=a" (value) : "c" (place) : "rdx", "cc");
	return value;
#else
	return pmcd__value_of(pmcd__read_raw(place));
#endif
}

#define PMCD__READ_TERM(at)						\
	"	mov	%c[place] + " at "(%[page]), %%ecx\n"		\
	"	rdpmc\n"						\
	"	mov	%%eax, %c[value] + " at "(%[snapshot])\n"	\
	"	mov	%%edx, %c[value] + 4 + " at "(%[snapshot])\n"

#define PMCD__JUMP_OR_LOOP						\
	"	cmp	$3, %k[n]\n"					\
	"	ja	4f\n"						\
	"	je	3f\n"						\
	"	cmp	$1, %k[n]\n"					\
	"	ja	2f\n"						\
	"	je	1f\n"						\
	"	imul	$32, %c[nr_events](%[page]), %k[n]\n"		\
	"5:	sub	$32, %k[n]\n"					\
	"	jle	1f\n"						\
	"	mov	%c[place](%[page], %[n]), %%ecx\n"		\
	"	cmp	$" PMCD__TEXT_OF(PMCD_X86_TSC_SLOT) ", %%ecx\n"	\
	"	je	6f\n"						\
	"	rdpmc\n"						\
	"7:	mov	%%eax, %c[value](%[snapshot], %[n])\n"		\
	"	mov	%%edx, %c[value] + 4(%[snapshot], %[n])\n"	\
	"	jmp	5b\n"						\
	"6:	rdtsc\n"						\
	"	jmp	7b\n"

#define PMCD__READ_CLOBBERS	"eax", "ecx", "edx"

#endif
