/* SPDX-License-Identifier: GPL-2.0 */
/* What the selftests need to know about RISC-V, as QEMU plays it. */
#ifndef SELFTESTS_RISCV_H
#define SELFTESTS_RISCV_H

#include <sys/mman.h>

/*
 * The only events that QEMU counts for each CPU and each mode are misses in its
 * own TLB. A unit of work is many more than a test causes otherwise.
 */
#define WORK			"dTLB-store-misses"
#define WORK_PERF_TYPE		PERF_TYPE_HW_CACHE
#define WORK_PERF_CONFIG	0x10103
#define WORK_UNIT		6000
#define MOST_STRAY		(WORK_UNIT / 10)
/* The first few stores of each work() may find their page still in the TLB. */
#define MOST_MISSING		(WORK_UNIT / 50)

/* The only distinct events to be had in numbers are the firmware's, on counters of its own. */
#define SPARE_EVENT_FIRST	0
#define SPARE_EVENT_FORMAT	"r8%015x"
#define COMPETING_CODE		(1ULL << 63 | 21)
#define MISSING_EVENT		"ref-cycles"

/* Whether this machine's general counters obey the mode filters. */
#define FILTERS_WORK		setting("FILTERS_WORK", 0)

#define PERF_USER_ACCESS	"/proc/sys/kernel/perf_user_access"
#define PERF_USER_ACCESS_DEFAULT "1"
#define PERF_USER_READ_CONFIG1	0

#define BARE_READ_SIGNAL	SIGILL

/* The slot and instruction that open access gives, and an event that advances in the kernel. */
#define OPEN_CYCLES		0
#define OPEN_INSTRUCTION	"rdcycle"
#define OPEN_FURTHER		"dTLB-load-misses:uk"
#define OPEN_FURTHER_FORMAT	"hpmcounter%u"

/* They share one entry of that TLB at any size, and are too many for its victim cache. */
#define RIVAL_PAGES		12
#define RIVAL_PAGE(n)		((char *)(((n) + 1UL) << 34))

static __attribute__((constructor)) void map_rival_pages(void)
{
	for (int n = 0; n < RIVAL_PAGES; n++)
		if (mmap(RIVAL_PAGE(n), 1, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS |
			 MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED)
			err(KSFT_FAIL, "mapping page %d", n);
}

static inline void work(unsigned int units)
{
	for (unsigned int i = 0; i < units * WORK_UNIT; i++)
		*(volatile char *)RIVAL_PAGE(i % RIVAL_PAGES) = 0;
}

/* Exactly two instructions for each turn. */
static inline __attribute__((always_inline)) void spin(uint64_t turns)
{
	asm volatile("1: addi %0, %0, -1; bnez %0, 1b" : "+r" (turns));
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

#endif
