// SPDX-License-Identifier: MIT
/*
 * Benchmarks whose right answer is known, for selftests/qemu/rig/accuracy.py. Each has the default
 * options, and prints a line for each case: its name, its median time and its verdict.
 */
#include <err.h>
#include <pmcdirect_bench.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "chains.h"

/* That is more than a second-level cache holds, and more than a TLB covers with small pages. */
#define MEMORY_BITS	24

/*
 * WORK in the environment sets this, so that a slower run has the same binary and the same command
 * line. The functions that use it take time in proportion to it.
 */
static unsigned long work = 1000;
static unsigned char *memory;

static void compute(void *unused)
{
	unsigned long x = 3;

	for (unsigned long i = 0; i < work; i++) {
		x *= x;
		__asm__ __volatile__("" : "+r" (x));
	}
}

/* Each address depends on the load before it, and follows no pattern that a prefetcher knows. */
static void chase(void *unused)
{
	static uint32_t at;

	for (unsigned long i = 0; i < work / 10; i++)
		at = at * 1664525 + 1013904223 + memory[at >> (32 - MEMORY_BITS)];
}

static void fault(void *unused)
{
	memory[0] = 1;
	madvise(memory, 1, MADV_DONTNEED);
}

struct rarity {
	unsigned int calls;
	unsigned int one_in;
};

/* The slow call takes eleven times as long as the others. */
static void seldom_slow(void *argument)
{
	struct rarity *rarity = argument;

	compute(NULL);
	if (++rarity->calls == rarity->one_in) {
		rarity->calls = 0;
		for (int i = 0; i < 10; i++)
			compute(NULL);
	}
}

static void map_memory(int flags)
{
	memory = mmap(NULL, 1 << MEMORY_BITS, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
	if (memory == MAP_FAILED)
		err(1, "mmap");
}

static void (*function_called(const char *name))(void *)
{
	if (!strcmp(name, "short"))
		return chain_of_40;
	if (!strcmp(name, "long"))
		return chain_of_4000;
	if (!strcmp(name, "compute"))
		return compute;
	if (!strcmp(name, "memory")) {
		map_memory(MAP_POPULATE);
		return chase;
	}
	if (!strcmp(name, "faults")) {
		map_memory(0);
		return fault;
	}
	errx(2, "there is no function '%s'", name);
}

static void measure(const struct pmcd_bench_case *cases, unsigned int nr_cases)
{
	const struct pmcd_bench_stats *stats;
	struct pmcd_results *results;

	if (pmcd_bench(&results, cases, nr_cases, NULL))
		errx(1, "%s", pmcd_error());
	for (unsigned int i = 0; i < nr_cases; i++) {
		for (unsigned int event = 0; (stats = pmcd_bench_get(results, i, event)); event++) {
			if (!strcmp(stats->event, "time"))
				break;
		}
		if (!stats)
			errx(1, "time is not among the default events");
		printf("%s %f %u\n", stats->name, stats->fine_median, stats->difference.verdict);
	}
	pmcd_bench_free(results);
}

int main(int argc, char **argv)
{
	struct pmcd_bench_case cases[NR_CHAINS] = { { "first" }, { "second" } };
	const char *mode = argc == 3 ? argv[1] : "", *asked = getenv("WORK");

	if (asked)
		work = atol(asked);

	if (!strcmp(mode, "chains")) {
		for (int i = 0; i < NR_CHAINS; i++) {
			cases[i].name = chains[i].length;
			cases[i].function = chains[i].independent;
			if (!strcmp(argv[2], "dependent"))
				cases[i].function = chains[i].dependent;
		}
		measure(cases, NR_CHAINS);
	} else if (!strcmp(mode, "one") || !strcmp(mode, "twins")) {
		unsigned int nr_cases = !strcmp(mode, "twins") ? 2 : 1;

		cases[0].function = function_called(argv[2]);
		cases[1].function = cases[0].function;
		measure(cases, nr_cases);
	} else if (!strcmp(mode, "seldom")) {
		struct rarity rarities[] = { { }, { .one_in = atoi(argv[2]) } };

		for (int i = 0; i < 2; i++) {
			cases[i].function = seldom_slow;
			cases[i].argument = &rarities[i];
		}
		measure(cases, 2);
	} else if (!strcmp(mode, "spin")) {
		for (int i = atoi(argv[2]); i > 0; i--)
			compute(NULL);
	} else {
		errx(2, "usage: chains [in]dependent | one|twins FUNCTION | seldom N | spin N");
	}
	return 0;
}
