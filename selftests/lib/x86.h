/* SPDX-License-Identifier: GPL-2.0 */
/* What the selftests need to know about x86. */
#ifndef SELFTESTS_X86_H
#define SELFTESTS_X86_H

/*
 * No event happens only on request. So a unit of work is many more instructions
 * than a test spends on anything else, and counts are compared in whole units.
 */
#define WORK			"instructions"
#define WORK_PERF_TYPE		PERF_TYPE_HARDWARE
#define WORK_PERF_CONFIG	PERF_COUNT_HW_INSTRUCTIONS
#define WORK_UNIT		400000
#define MOST_STRAY		(WORK_UNIT / 40)
#define MOST_MISSING		0

/*
 * Distinct events that each take a general counter, and can take any. From Ice Lake on, most codes
 * below 0x90 have only four of the eight. So these are kinds of branch, and differ in their masks.
 */
#define SPARE_EVENT_FIRST	0x40
#define SPARE_EVENT_FORMAT	"r%xc4:f"
#define SPARE_PERF_CONFIG	0x40c4
#define COMPETING_CODE		0xc5
#define MISSING_EVENT		"iTLB-stores"

#define PERF_USER_ACCESS	"/sys/bus/event_source/devices/cpu/rdpmc"
#define PERF_USER_ACCESS_DEFAULT "1"
#define PERF_USER_READ_CONFIG1	0

#define BARE_READ_SIGNAL	SIGSEGV

/* The slot and instruction that open access gives, and an event that advances in the kernel. */
#define OPEN_CYCLES		(is_intel() ? 0x40000001 : 0)
#define OPEN_INSTRUCTION	(is_intel() ? "rdpmc, with 0x40000001" : "rdpmc, with 0x0")
#define OPEN_FURTHER		"instructions:k"
#define OPEN_FURTHER_FORMAT	"0x%x in ecx"

/* Exactly two instructions for each turn. */
static inline __attribute__((always_inline)) void spin(uint64_t turns)
{
	asm volatile("1: dec %0; jnz 1b" : "+r" (turns) : : "cc");
}

static inline void work(unsigned int units)
{
	if (units)
		spin((uint64_t)units * WORK_UNIT / 2);
}

static inline uint64_t bare_read(void)
{
	return pmcd__read_at(pmcd__place(0));
}

/* The index in perf's page, less one, is a slot. */
static inline uint64_t perf_counter(uint32_t index)
{
	return pmcd__read_at(pmcd__place(index - 1));
}

static inline bool is_intel(void)
{
	return __builtin_cpu_is("intel");
}

#endif
