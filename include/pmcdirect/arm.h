/* SPDX-License-Identifier: MIT */
/* Part of arch.h: reading a counter in a 32-bit Arm program, on either kernel. */
#ifndef PMCDIRECT_ARM_H
#define PMCDIRECT_ARM_H

/* It sees only this much of a counter. */
#define PMCD__VALUE	uint32_t

/* An assembler for ARMv6 does not know ISB. */
#if defined(__ARM_ARCH) && __ARM_ARCH >= 7
#define PMCD__ISB	"isb"
#else
#define PMCD__ISB	".inst 0xf57ff06f"
#endif

/* Nothing before it is still to retire, and nothing after it has begun. */
PMCD_INLINE void pmcd__fence(void)
{
#ifdef __KERNEL__
	isb();
#else
	__asm__ __volatile__(PMCD__ISB : : : "memory");
#endif
}

/* A program for ARMv6 may run on a core that has no ISB. No set is read inline there. */
#if !defined(__ARM_ARCH) || __ARM_ARCH < 7
#define PMCD__MAY_LACK_FENCE	1
#endif

PMCD_INLINE unsigned long pmcd__thread(void)
{
	unsigned long pointer;

	__asm__ __volatile__("mrc p15, 0, %0, c13, c0, 3" : "=r" (pointer));
	return pointer;
}

PMCD_INLINE unsigned long pmcd__place(uint32_t slot)
{
	return slot;
}

/* perf's driver, or a signal handler, may select another counter under us. */
PMCD_INLINE uint32_t pmcd__read_at(unsigned long slot)
{
	uint32_t value, selected;

	if (slot == PMCD_ARM_CYCLE_SLOT) {
		__asm__ __volatile__("mrc p15, 0, %0, c9, c13, 0" : "=r" (value));
		return value;
	}
	do {
		__asm__ __volatile__("mcr p15, 0, %2, c9, c12, 5\n"
				     PMCD__ISB "\n"
				     "mrc p15, 0, %0, c9, c13, 2\n"
				     "mrc p15, 0, %1, c9, c12, 5"
				     : "=&r" (value), "=&r" (selected) : "r" (slot));
	} while (pmcd__unlikely(selected != slot));
	return value;
}

/*
 * A window of several events needs nearly all registers. This makes the compiler move other values
 * out of them, rather than the window's. It leaves out those that may be the frame pointer.
 */
#define pmcd__free_registers() \
	__asm__ __volatile__("" : : : "r4", "r5", "r6", "r8", "r9", "r10")

/* As pmcd__read_at(), from the slot in r0 into r1. */
#define PMCD__READ_SLOT							\
	"	cmp	r0, #" PMCD__TEXT_OF(PMCD_ARM_CYCLE_SLOT) "\n"	\
	"	bne	6f\n"						\
	"	mrc	p15, 0, r1, c9, c13, 0\n"			\
	"	b	7f\n"						\
	"6:	mcr	p15, 0, r0, c9, c12, 5\n"			\
	"	" PMCD__ISB "\n"					\
	"	mrc	p15, 0, r1, c9, c13, 2\n"			\
	"	mrc	p15, 0, r2, c9, c12, 5\n"			\
	"	cmp	r2, r0\n"					\
	"	bne	6b\n"						\
	"7:\n"

#define PMCD__READ_TERM(at)						\
	"	ldr	r0, [%[page], %[place] + " at "]\n"		\
	PMCD__READ_SLOT							\
	"	str	r1, [%[snapshot], %[value] + " at "]\n"

#define PMCD__JUMP_OR_LOOP						\
	"	cmp	%[n], #3\n"					\
	"	bhi	4f\n"						\
	"	beq	3f\n"						\
	"	cmp	%[n], #1\n"					\
	"	bhi	2f\n"						\
	"	beq	1f\n"						\
	"	ldr	%[n], [%[page], %[nr_events]]\n"		\
	"5:	subs	%[n], %[n], #1\n"				\
	"	ble	1f\n"						\
	"	add	r0, %[page], %[n], lsl #5\n"			\
	"	ldr	r0, [r0, %[place]]\n"				\
	PMCD__READ_SLOT							\
	"	add	r0, %[snapshot], %[n], lsl #5\n"		\
	"	str	r1, [r0, %[value]]\n"				\
	"	b	5b\n"

#define PMCD__READ_CLOBBERS	"r0", "r1", "r2"

#endif
