/* SPDX-License-Identifier: GPL-2.0 */
/* What the selftests need to know about Arm, in either instruction set. */
#ifndef SELFTESTS_ARM_H
#define SELFTESTS_ARM_H

/* SW_INCR happens only when asked for, so its count is known on any number of CPUs. */
#define WORK			"r0"
#define WORK_PERF_TYPE		PERF_TYPE_RAW
#define WORK_PERF_CONFIG	0
#define WORK_UNIT		1
#define MOST_STRAY		0
#define MOST_MISSING		0

/* Distinct events that each take a general counter. */
#define SPARE_EVENT_FIRST	0x40
#define SPARE_EVENT_FORMAT	"r%x:f"
#define COMPETING_CODE		0x10
#define MISSING_EVENT		"ref-cycles"

#define PERF_USER_ACCESS	"/proc/sys/kernel/perf_user_access"
#define PERF_USER_ACCESS_DEFAULT "0"
#define PERF_USER_READ_CONFIG1	2

#define BARE_READ_SIGNAL	SIGILL

/* The slot and instruction that open access gives, and an event that advances in the kernel. */
#define OPEN_CYCLES		31
#define OPEN_FURTHER		"cycles:k"
#define OPEN_FURTHER_FORMAT	"(counter %u)"

#ifdef __aarch64__
#define OPEN_INSTRUCTION	"pmccntr_el0"
#define INCREMENT		"msr pmswinc_el0, %0; isb"
#else
#define OPEN_INSTRUCTION	"c9, c13, 0"
#define INCREMENT		"mcr p15, 0, %0, c9, c12, 4; isb"
#endif

/* Needs a set that counts WORK, which is what allows the instruction. */
static inline void work(unsigned int units)
{
	while (units--)
		asm volatile(INCREMENT : : "r" (0x7fffffffUL));
}

/* Exactly two instructions for each turn. */
static inline __attribute__((always_inline)) void spin(unsigned long turns)
{
	asm volatile("1: subs %0, %0, #1; bne 1b" : "+r" (turns) : : "cc");
}

static inline uint64_t bare_read(void)
{
	return pmcd__read_at(pmcd__place(PMCD_ARM_CYCLE_SLOT));
}

/* The index in perf's page, less one, is a slot. */
static inline uint64_t perf_counter(uint32_t index)
{
	return pmcd__read_at(pmcd__place(index - 1));
}

#endif
