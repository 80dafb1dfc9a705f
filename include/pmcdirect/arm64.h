/* SPDX-License-Identifier: MIT */
/* Part of arch.h: the instructions that read a counter on arm64. */
#ifndef PMCDIRECT_ARM64_H
#define PMCDIRECT_ARM64_H

/* Nothing before it is still to retire, and nothing after it has begun. */
PMCD_INLINE void pmcd__fence(void)
{
	__asm__ __volatile__("isb" : : : "memory");
}

/*
 * The counter's number is part of the instruction, so this calls into a table
 * of all 32, which the linker keeps once. PMSELR_EL0 would cost a barrier,
 * cannot select the cycle counter, and may change under us.
 */
PMCD_INLINE uint64_t pmcd__read_slot(uint32_t slot)
{
	register uint64_t value __asm__("x16");

	__asm__ __volatile__(".ifndef pmcd__slots\n"
			     ".pushsection .text.pmcd__slots,\"axG\",%%progbits,pmcd__slots,comdat\n"
			     ".weak pmcd__slots\n"
			     ".hidden pmcd__slots\n"
			     ".balign 16\n"
			     "pmcd__slots:\n"
			     ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,"
			     "16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"
			     "	hint	#34\n"		/* bti c */
			     "	mrs	x16, pmevcntr\\n\\()_el0\n"
			     "	ret\n"
			     "	.balign 16\n"
			     ".endr\n"
			     "	hint	#34\n"
			     "	mrs	x16, pmccntr_el0\n"
			     "	ret\n"
			     ".popsection\n"
			     ".endif\n"
			     "	adrp	x17, pmcd__slots\n"
			     "	add	x17, x17, :lo12:pmcd__slots\n"
			     "	add	x17, x17, %w1, uxtw #4\n"
			     "	blr	x17"
			     : "=r" (value) : "r" (slot) : "x17", "x30");
	return value;
}

#endif
