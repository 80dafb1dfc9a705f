/* SPDX-License-Identifier: MIT */
/* Part of arch.h: the instructions that read a counter on 64-bit RISC-V. */
#ifndef PMCDIRECT_RISCV_H
#define PMCDIRECT_RISCV_H

/* The strongest order there is: to a fence, reading a CSR is device input. */
PMCD_INLINE void pmcd__fence(void)
{
	__asm__ __volatile__("fence iorw, iorw" : : : "memory");
}

PMCD_INLINE unsigned long pmcd__thread(void)
{
	unsigned long pointer;

	__asm__ __volatile__("mv %0, tp" : "=r" (pointer));
	return pointer;
}

/*
 * The counter's number is part of the instruction, so a read calls into a table
 * of all 32, which the linker keeps once.
 */
PMCD_INLINE unsigned long pmcd__place(uint32_t slot)
{
	unsigned long table;

	__asm__(".ifndef pmcd__slots\n"
		".pushsection .text.pmcd__slots,\"axG\",@progbits,pmcd__slots,comdat\n"
		".weak pmcd__slots\n"
		".hidden pmcd__slots\n"
		".balign 8\n"
		".option push\n"
		".option norvc\n"
		"pmcd__slots:\n"
		".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,"
		"16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
		"	csrr	t1, 0xc00 + \\n\n"
		"	jr	t0\n"
		".endr\n"
		".option pop\n"
		".popsection\n"
		".endif\n"
		"	lla	%0, pmcd__slots"
		: "=r" (table));
	return table + slot * 8UL;
}

/* A jump through t2 needs no landing pad, and t0 is the second link register. */
PMCD_INLINE uint64_t pmcd__read_at(unsigned long place)
{
	register unsigned long target __asm__("t2") = place;
	register uint64_t value __asm__("t1");

	__asm__ __volatile__("jalr t0, 0(%1)" : "=r" (value) : "r" (target) : "t0");
	return value;
}

#define PMCD__HAS_GUARDS	1

PMCD_INLINE uint64_t pmcd__read_guarded(unsigned long place, const volatile void *word)
{
	register const volatile void *guards __asm__("t3") = word;
	register unsigned long target __asm__("t2") = place;
	register uint64_t value __asm__("t1");

	__asm__ __volatile__("jalr t0, 0(%1)" : "=r" (value) : "r" (target), "r" (guards) : "t0");
	return value;
}

#define PMCD__CLOCK_SLOT	1

PMCD_INLINE uint64_t pmcd__read_clock(void)
{
	uint64_t ticks;

	__asm__ __volatile__("rdtime %0" : "=r" (ticks));
	return ticks;
}

#define PMCD__READ_TERM(at)						\
	"	ld	t2, %[place] + " at "(%[page])\n"		\
	"	jalr	t0, 0(t2)\n"					\
	"	sd	t1, %[value] + " at "(%[snapshot])\n"

#define PMCD__JUMP_OR_LOOP						\
	"	li	t0, 3\n"					\
	"	bgtu	%[n], t0, 4f\n"					\
	"	beq	%[n], t0, 3f\n"					\
	"	li	t0, 1\n"					\
	"	bgtu	%[n], t0, 2f\n"					\
	"	beq	%[n], t0, 1f\n"					\
	"	lwu	%[n], %[nr_events](%[page])\n"			\
	"	slli	%[n], %[n], 5\n"				\
	"5:	addi	%[n], %[n], -32\n"				\
	"	blez	%[n], 1f\n"					\
	"	add	t2, %[page], %[n]\n"				\
	"	ld	t2, %[place](t2)\n"				\
	"	jalr	t0, 0(t2)\n"					\
	"	add	t2, %[snapshot], %[n]\n"			\
	"	sd	t1, %[value](t2)\n"				\
	"	j	5b\n"

#define PMCD__READ_CLOBBERS	"t0", "t1", "t2"

#endif
