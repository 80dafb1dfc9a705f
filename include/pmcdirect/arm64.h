/* SPDX-License-Identifier: MIT */
/* Part of arch.h: the instructions that read a counter on arm64. */
#ifndef PMCDIRECT_ARM64_H
#define PMCDIRECT_ARM64_H

/* Nothing before it is still to retire, and nothing after it has begun. */
PMCD_INLINE void pmcd__fence(void)
{
	__asm__ __volatile__("isb" : : : "memory");
}

PMCD_INLINE unsigned long pmcd__thread(void)
{
	unsigned long pointer;

	__asm__ __volatile__("mrs %0, tpidr_el0" : "=r" (pointer));
	return pointer;
}

/* Branch targets are checked only in a program that was all compiled for that. */
#ifdef __ARM_FEATURE_BTI_DEFAULT
#define PMCD__SLOTS	"pmcd__slots_bti"
#define PMCD__LANDING	"hint #34\n"
#define PMCD__STRIDE	16
#else
#define PMCD__SLOTS	"pmcd__slots"
#define PMCD__LANDING	""
#define PMCD__STRIDE	8
#endif

/*
 * The counter's number is part of the instruction, so a read calls into a table
 * of all 32 and the clock, which the linker keeps once. PMSELR_EL0 would cost a
 * barrier, cannot select the cycle counter, and may change under us.
 */
PMCD_INLINE unsigned long pmcd__place(uint32_t slot)
{
	unsigned long table;

	__asm__(".ifndef " PMCD__SLOTS "\n"
		".pushsection .text.pmcd__slots,\"axG\",%%progbits," PMCD__SLOTS ",comdat\n"
		".weak " PMCD__SLOTS "\n"
		".hidden " PMCD__SLOTS "\n"
		".balign 16\n"
		PMCD__SLOTS ":\n"
		".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,"
		"16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"
		PMCD__LANDING
		"	mrs	x16, pmevcntr\\n\\()_el0\n"
		"	ret\n"
		"	.balign 8\n"
		".endr\n"
		PMCD__LANDING
		"	mrs	x16, pmccntr_el0\n"
		"	ret\n"
		"	.balign 8\n"
		PMCD__LANDING
		"	mrs	x16, cntvct_el0\n"
		"	ret\n"
		".popsection\n"
		".endif\n"
		"	adrp	%0, " PMCD__SLOTS "\n"
		"	add	%0, %0, :lo12:" PMCD__SLOTS
		: "=r" (table));
	return table + (unsigned long)slot * PMCD__STRIDE;
}

#define PMCD__PAIRS_STORES	1

/* Two neighbouring words in one instruction, which no interrupt can divide. */
#define PMCD__LOAD_PAIR(first, second, address)					\
	__asm__ __volatile__("ldp %0, %1, %2" : "=r" (first), "=r" (second)	\
			     : PMCD__PAIR(*(address)) : "memory")

/* gcc does not pair a term's loads by itself. clang does, and knows no offset in an operand. */
#ifdef __clang__
#define PMCD__PAIR	"Q"
#define PMCD__LOAD_FIELDS(first, second, address) \
	__asm__ __volatile__("" : "=r" (first), "=r" (second) \
			     : "0" (*(address)), "1" ((address)[1]))
#else
#define PMCD__PAIR	"Ump"
#define PMCD__LOAD_FIELDS	PMCD__LOAD_PAIR
#endif

PMCD_INLINE uint64_t pmcd__read_at(unsigned long place)
{
	register uint64_t value __asm__("x16");

	__asm__ __volatile__("blr %1" : "=r" (value) : "r" (place) : "x30");
	return value;
}

#define PMCD__HAS_GUARDS	1

PMCD_INLINE uint64_t pmcd__read_guarded(unsigned long place, const volatile void *word)
{
	register const volatile void *guards __asm__("x17") = word;
	register uint64_t value __asm__("x16");

	__asm__ __volatile__("blr %1" : "=r" (value) : "r" (place), "r" (guards) : "x30");
	return value;
}

#define PMCD__CLOCK_SLOT	32

PMCD_INLINE uint64_t pmcd__read_clock(void)
{
	uint64_t ticks;

	__asm__ __volatile__("mrs %0, cntvct_el0" : "=r" (ticks));
	return ticks;
}

#define PMCD__READ_TERM(at)						\
	"	ldr	x16, [%[page], %c[place] + " at "]\n"		\
	"	blr	x16\n"						\
	"	str	x16, [%[snapshot], %c[value] + " at "]\n"

#define PMCD__JUMP_OR_LOOP						\
	"	cmp	%[n], 3\n"					\
	"	b.hi	4f\n"						\
	"	b.eq	3f\n"						\
	"	cmp	%[n], 1\n"					\
	"	b.hi	2f\n"						\
	"	b.eq	1f\n"						\
	"	ldr	%w[n], [%[page], %c[nr_events]]\n"		\
	"5:	subs	%[n], %[n], 1\n"				\
	"	b.le	1f\n"						\
	"	add	x16, %[page], %[n], lsl 5\n"			\
	"	ldr	x16, [x16, %c[place]]\n"			\
	"	blr	x16\n"						\
	"	add	x30, %[snapshot], %[n], lsl 5\n"		\
	"	str	x16, [x30, %c[value]]\n"			\
	"	b	5b\n"

#define PMCD__READ_CLOBBERS	"x16", "x30"

#endif
