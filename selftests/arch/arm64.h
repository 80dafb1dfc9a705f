/* SPDX-License-Identifier: GPL-2.0 */
/* What the selftests need to know about arm64. */
#ifndef SELFTESTS_ARM64_H
#define SELFTESTS_ARM64_H

/* SW_INCR happens only when asked for, so its count is known on any number of CPUs. */
#define WORK			"r0"
#define WORK_PERF_TYPE		PERF_TYPE_RAW
#define WORK_PERF_CONFIG	0

/* Distinct events, from 0x40 up, that each take a general counter. */
#define SPARE_EVENT_FORMAT	"r%x:f"
#define MISSING_EVENT		"ref-cycles"

#define PERF_USER_ACCESS	"/proc/sys/kernel/perf_user_access"
#define PERF_USER_ACCESS_DEFAULT "0"
#define PERF_USER_READ_CONFIG1	2

#define BARE_READ_SIGNAL	SIGILL

/* Needs a set that counts WORK, which is what allows the instruction. */
static inline void work(unsigned int units)
{
	while (units--)
		asm volatile("msr pmswinc_el0, %0; isb" : : "r" (0x7fffffffUL));
}

static inline uint64_t work_in(uint64_t count)
{
	return count;
}

/* Exactly two instructions for each turn. */
static inline __attribute__((always_inline)) void spin(uint64_t turns)
{
	asm volatile("1: subs %0, %0, #1; b.ne 1b" : "+r" (turns) : : "cc");
}

static inline uint64_t bare_read(void)
{
	uint64_t value;

	asm volatile("mrs %0, pmccntr_el0" : "=r" (value));
	return value;
}

/* The index in perf's page, less one, is a slot. */
static inline uint64_t perf_counter(uint32_t index)
{
	return pmcd__read_slot(index - 1);
}

#endif
