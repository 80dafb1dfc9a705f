/* SPDX-License-Identifier: MIT */
/* The few registers that it takes to find a function's caller, under perf's and DWARF's numbers. */
#ifndef PMCD_TOOLS_RECORD_REGISTERS_H
#define PMCD_TOOLS_RECORD_REGISTERS_H

#include <stdint.h>

/* On x86, which has no link register, that is the counter again. */
enum role { COUNTER, STACK, FRAME, LINK, NR_ROLES };

#if defined(__x86_64__) || defined(__i386__)
#define PERFS_NUMBERS		8, 7, 6, 8
#define DWARF_NUMBERS_64	16, 7, 6, -1
#define DWARF_NUMBERS_32	8, 4, 5, -1
#elif defined(__aarch64__)
#define PERFS_NUMBERS		32, 31, 29, 30
#define DWARF_NUMBERS_64	-1, 31, 29, 30
#define DWARF_NUMBERS_32	15, 13, -1, 14
#elif defined(__arm__)
#define PERFS_NUMBERS		15, 13, 7, 14
#define DWARF_NUMBERS_64	-1, -1, -1, -1
#define DWARF_NUMBERS_32	15, 13, 7, 14
#else
#define PERFS_NUMBERS		0, 2, 8, 1
#define DWARF_NUMBERS_64	-1, 2, 8, 1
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
	return bit_for(COUNTER) | bit_for(STACK) | bit_for(FRAME) | bit_for(LINK);
}

/* A sample has the registers in the order of perf's numbers. */
static inline unsigned int place_of(enum role role)
{
	return __builtin_popcountll(sampled_registers() & (bit_for(role) - 1));
}

#endif
