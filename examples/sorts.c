// SPDX-License-Identifier: MIT
/* Which of two sorts is faster at which size? PMCDIRECT_OUTPUT=sorts.json saves the results. */
#include <err.h>
#include <pmcdirect_bench.h>
#include <stdlib.h>

static const uint64_t sizes[] = { 4, 8, 16, 32, 64, 128, 256, 512 };
static uint64_t size;
static int numbers[512];

static void shuffle(void *unused __attribute__((unused)))
{
	for (uint64_t i = 0; i < size; i++)
		numbers[i] = random() % 1000;
}

static int by_value(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static void sort_with_qsort(void *unused __attribute__((unused)))
{
	qsort(numbers, size, sizeof(*numbers), by_value);
}

static void sort_by_insertion(void *unused __attribute__((unused)))
{
	for (size_t i = 1, place; i < size; i++) {
		int number = numbers[i];

		for (place = i; place && numbers[place - 1] > number; place--)
			numbers[place] = numbers[place - 1];
		numbers[place] = number;
	}
}

static void sum(void *unused __attribute__((unused)))
{
	int total = 0;

	for (size_t i = 0; i < size; i++) {
		total += numbers[i];
		PMCD_KEEP(total);
	}
}

int main(void)
{
	const struct pmcd_bench_case cases[] = {
		{ "qsort", sort_with_qsort, .bytes = sizeof(int), .setup = shuffle },
		{ "insertion", sort_by_insertion, .bytes = sizeof(int), .setup = shuffle },
		{ "only a sum", sum, .bytes = sizeof(int) },
	};
	const struct pmcd_bench_options options = {
		.size = sizeof(options), .samples = 101,
		.values = sizes, .nr_values = sizeof(sizes) / sizeof(*sizes), .value = &size,
	};
	struct pmcd_results *results;

	if (pmcd_bench(&results, cases, 3, &options) < 0 ||
	    pmcd_bench_print(results, stdout, PMCD_BENCH_TABLE) < 0)
		errx(1, "%s", pmcd_error());
	pmcd_bench_free(results);
	return 0;
}
