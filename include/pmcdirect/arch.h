/* SPDX-License-Identifier: MIT */
/*
 * Part of <pmcdirect.h> and <linux/pmcdirect.h>. Each architecture has:
 *
 *   pmcd__fence()       orders a read against the code round it
 *   pmcd__thread()      the thread pointer, which stands for the thread in its pages
 *   pmcd__place(slot)   says how to get at a counter, as in struct pmcd_term
 *   pmcd__read_at()     reads the counter in that place
 *   PMCD__READ_TERM(at) the instructions that read the term at that offset. A term has 32 bytes.
 *   PMCD__JUMP_OR_LOOP  those that begin pmcd__read_others(). If [n] is 1, 2, 3 or 4, they jump to
 *                       that label. If it is 0, they read all terms in a loop and go to label 1.
 *   PMCD__READ_CLOBBERS the registers that those two change
 *
 * It may also have its own form of each of the defaults below. Where a program can read the clock
 * that Linux keeps time by, it has PMCD__CLOCK_SLOT and pmcd__read_clock().
 */
#ifndef PMCDIRECT_ARCH_H
#define PMCDIRECT_ARCH_H

#define PMCD_INLINE		static __inline__ __attribute__((__always_inline__, __unused__))
#define pmcd__likely(test)	__builtin_expect(!!(test), 1)
#define pmcd__unlikely(test)	__builtin_expect(!!(test), 0)
/* The compiler has to have the variable ready here, and may not use it earlier. */
#define pmcd__pin(variable)	__asm__ __volatile__("" : "+r" (variable))
#define PMCD__TEXT(words)	#words
#define PMCD__TEXT_OF(macro)	PMCD__TEXT(macro)

#if defined(__aarch64__)
#include "arm64.h"
#elif defined(__arm__)
#include "arm.h"
#elif defined(__x86_64__) || defined(__i386__)
#include "x86.h"
#elif defined(__riscv) && __riscv_xlen == 64
#include "riscv.h"
#else
#error "pmcdirect does not support this architecture"
#endif

#ifndef PMCD__VALUE
#define PMCD__VALUE		uint64_t
#endif

#ifndef PMCD__PAIRS_STORES
#define PMCD__PAIRS_STORES	0
#endif

#ifndef PMCD__MAY_LACK_FENCE
#define PMCD__MAY_LACK_FENCE	0
#endif

#ifndef pmcd__free_registers
#define pmcd__free_registers()	((void)0)
#endif

#ifndef PMCD__CLOCK_SLOT
#define pmcd__read_clock()	0
#endif

/* Where a read is a call, the clock is a place like any other. */
#ifndef PMCD__CLOCK_NEEDS_TEST
#define PMCD__CLOCK_NEEDS_TEST	0
#endif
#define pmcd__is_clock(place)	(PMCD__CLOCK_NEEDS_TEST && (uint32_t)(place) == PMCD_X86_TSC_SLOT)

/*
 * On arm64 and RISC-V, perf takes the right to read a counter away together with the counter.
 * There a place may begin with a guard, which skips the read unless @word->has_counters.
 */
#ifndef PMCD__HAS_GUARDS
#define PMCD__HAS_GUARDS	0
#define pmcd__read_guarded(place, word)	((void)(word), pmcd__read_raw(place))
#endif

/* A counter's value as the instruction leaves it. Putting it together can wait. */
#ifndef PMCD__RAW
#define PMCD__RAW		PMCD__VALUE
#define pmcd__read_raw(place)	pmcd__read_at(place)
#define pmcd__pin_raw(raw)	pmcd__pin(raw)
#define pmcd__value_of(raw)	(raw)
#define pmcd__store_raw(to, raw) (*(to) = (raw))
#endif

PMCD_INLINE PMCD__VALUE pmcd__read_any(unsigned long place)
{
	return pmcd__unlikely(pmcd__is_clock(place)) ? pmcd__read_clock() : pmcd__read_at(place);
}

#endif
