/* SPDX-License-Identifier: MIT */
/* The few registers that it takes to find a function's caller, under perf's and DWARF's numbers. */
#ifndef PMCD_TOOLS_RECORD_REGISTERS_H
#define PMCD_TOOLS_RECORD_REGISTERS_H

#include <stdint.h>

/*
 * 32-bit Arm code has one frame pointer in Thumb state and another in Arm state. A role that a CPU
 * has no register for, as the link on x86, has perf's number for the counter again.
 */
enum role { COUNTER, STACK, LINK, FRAME, THUMBS_FRAME, ARMS_FRAME, NR_ROLES };

#if defined(__x86_64__) || defined(__i386__)
#define PERFS_NUMBERS		8, 7, 8, 6, 8, 8
#define DWARF_NUMBERS_64	16, 7, -1, 6, -1, -1
#define DWARF_NUMBERS_32	8, 4, -1, 5, -1, -1
#elif defined(__aarch64__)
#define PERFS_NUMBERS		32, 31, 30, 29, 7, 11
#define DWARF_NUMBERS_64	-1, 31, 30, 29, -1, -1
#define DWARF_NUMBERS_32	15, 13, 14, -1, 7, 11
#elif defined(__arm__)
#define PERFS_NUMBERS		15, 13, 14, 15, 7, 11
#define DWARF_NUMBERS_64	-1, -1, -1, -1, -1, -1
#define DWARF_NUMBERS_32	15, 13, 14, -1, 7, 11
#else
#define PERFS_NUMBERS		0, 2, 1, 8, 0, 0
#define DWARF_NUMBERS_64	-1, 2, 1, 8, -1, -1
#define DWARF_NUMBERS_32	DWARF_NUMBERS_64
#endif

#if defined(__aarch64__) || defined(__arm__)
#define HAS_THUMB		1
#else
#define HAS_THUMB		0
#endif

static inline uint64_t bit_for(enum role role)
{
	static const int numbers[NR_ROLES] = { PERFS_NUMBERS };

	return 1ULL << numbers[role];
}

static inline uint64_t sampled_registers(void)
{
	return bit_for(COUNTER) | bit_for(STACK) | bit_for(LINK) | bit_for(FRAME) |
	       bit_for(THUMBS_FRAME) | bit_for(ARMS_FRAME);
}

/* A sample has the registers in the order of perf's numbers. */
static inline unsigned int place_of(enum role role)
{
	return __builtin_popcountll(sampled_registers() & (bit_for(role) - 1));
}

#endif
