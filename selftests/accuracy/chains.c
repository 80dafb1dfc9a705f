// SPDX-License-Identifier: MIT
/* Compiled once, so that every library measures the same machine code. */
#include "chains.h"

#define TIMES_4(step)	step; step; step; step
#define TIMES_10(step)	TIMES_4(step); TIMES_4(step); step; step

#define MULTIPLY_10(x)		TIMES_10((x) *= (x); __asm__ __volatile__("" : "+r" (x)))
#define MULTIPLY_40(x)		TIMES_4(MULTIPLY_10(x))
#define MULTIPLY_100(x)		TIMES_10(MULTIPLY_10(x))
#define MULTIPLY_400(x)		TIMES_10(MULTIPLY_40(x))
#define MULTIPLY_4000(x)	TIMES_10(MULTIPLY_400(x))

static unsigned long carried = 3;

#define CHAIN(length)								\
	void chain_of_##length(void *unused __attribute__((unused)))		\
	{									\
		unsigned long x = 3;						\
										\
		__asm__ __volatile__("" : "+r" (x));				\
		MULTIPLY_##length(x);						\
	}									\
										\
	static void dependent_##length(void *unused __attribute__((unused)))	\
	{									\
		unsigned long x = carried;					\
										\
		MULTIPLY_##length(x);						\
		carried = x;							\
	}

CHAIN(40)
CHAIN(100)
CHAIN(400)
CHAIN(4000)

static void nothing(void *unused __attribute__((unused)))
{
}

const struct chain chains[NR_CHAINS] = {
	{ "0", nothing, nothing },
	{ "40", chain_of_40, dependent_40 },
	{ "100", chain_of_100, dependent_100 },
	{ "400", chain_of_400, dependent_400 },
	{ "4000", chain_of_4000, dependent_4000 },
};
