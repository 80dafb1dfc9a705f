// SPDX-License-Identifier: MIT
/*
 * How long does one multiplication take, and how many can the CPU do at once? An addition takes
 * one cycle, so the column "vs first" has the latencies in cycles, even with no counters.
 */
#include <err.h>
#include <pmcdirect_bench.h>

PMCD_BENCH_SEQUENCE(addition, unsigned long, PMCD_IN_INTEGER, 3, x += x);
PMCD_BENCH_SEQUENCE(integer_square, unsigned long, PMCD_IN_INTEGER, 3, x *= x);
PMCD_BENCH_SEQUENCE(float_square, double, PMCD_IN_FLOAT, 1, x *= x);

int main(void)
{
	const struct pmcd_bench_sequence *sequences[] = {
		&addition, &integer_square, &float_square
	};
	struct pmcd_results *results;

	if (pmcd_bench_sequences(&results, sequences, 3, NULL) < 0 ||
	    pmcd_bench_print(results, stdout, PMCD_BENCH_TABLE) < 0)
		errx(1, "%s", pmcd_error());
	pmcd_bench_free(results);
	return 0;
}
