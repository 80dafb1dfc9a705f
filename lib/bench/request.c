// SPDX-License-Identifier: MIT
/* Checks what a benchmark is asked to measure, and turns that into rows. */
#include <errno.h>
#include <stdlib.h>

#include "lib/base/base.h"
#include "lib/bench/request.h"

#define OPTIONS_V1_SIZE		(offsetof(struct pmcd_bench_options, events) + sizeof(char *))

#define MOST_SAMPLES		100000000
#define MOST_BATCH		1000000
#define MOST_ROWS		100000000

int pmcd_read_bench_options(struct pmcd_bench_options *options,
			    const struct pmcd_bench_options *given)
{
	int err = pmcd_copy_sized(options, sizeof(*options), given, OPTIONS_V1_SIZE,
				  "pmcd_bench_options");

	if (err)
		return err;
	if (options->flags & ~PMCD_BENCH_QUIET)
		return pmcd_fail(EINVAL, "options.flags has unknown bits: zero the structure "
				 "before filling it in");
	if (options->samples > MOST_SAMPLES)
		return pmcd_fail(E2BIG, "options.samples is %u: ask for at most %d",
				 options->samples, MOST_SAMPLES);
	if (options->batch > MOST_BATCH)
		return pmcd_fail(E2BIG, "options.batch is %u: ask for at most %d", options->batch,
				 MOST_BATCH);
	if (!options->nr_values != !options->values || !options->nr_values != !options->value)
		return pmcd_fail(EINVAL, "a sweep needs all of options.values, options.nr_values "
				 "and options.value: set the three, or none");
	return 0;
}

static int alloc_rows(struct pmcd_row **rows, const void *cases, uint64_t count)
{
	if (!cases || !count)
		return pmcd_fail(EINVAL, "there is nothing to measure: give at least one case");
	*rows = count <= MOST_ROWS ? calloc(count, sizeof(**rows)) : NULL;
	return *rows ? (int)count : pmcd_fail_for_samples();
}

/*
 * This function and the next return the number of rows, or a negative errno. The caller frees
 * *@rows even after a failure.
 */
int pmcd_rows_of_cases(struct pmcd_row **rows, const struct pmcd_bench_case *cases,
		       unsigned int nr_cases, const struct pmcd_bench_options *options)
{
	unsigned int nr_values = options->nr_values ?: 1;
	int count = alloc_rows(rows, cases, (uint64_t)nr_cases * nr_values);

	for (int i = 0; i < count; i++) {
		const struct pmcd_bench_case *one = &cases[i / nr_values];
		uint64_t value = options->nr_values ? options->values[i % nr_values] : 0;

		if (!one->function || (!one->setup && one->reserved[1]))
			return pmcd_fail(EINVAL, "case %u has no function, or reserved fields that "
					 "are not zero: give it an initializer with one",
					 i / nr_values + 1);
		(*rows)[i] = (struct pmcd_row){
			.name		= one->name,
			.suffix		= "",
			.number		= i / nr_values + 1,
			.function	= one->function,
			.setup		= one->setup,
			.argument	= one->argument,
			.bytes		= one->bytes * (options->nr_values ? value : 1),
			.value		= value,
			.repeats	= 1,
			.first		= i % nr_values,
		};
	}
	return count;
}

int pmcd_rows_of_sequences(struct pmcd_row **rows,
			   const struct pmcd_bench_sequence * const *sequences,
			   unsigned int nr_sequences, const struct pmcd_bench_options *options)
{
	int count = alloc_rows(rows, sequences, 2ULL * nr_sequences);

	if (options->nr_values)
		return pmcd_fail(EINVAL, "a sequence has no parameter: leave the sweep out");
	for (int i = 0; i < count; i++) {
		const struct pmcd_bench_sequence *one = sequences[i / 2];

		if (!one || !one->latency || !one->throughput || !one->bare_latency ||
		    !one->bare_throughput)
			return pmcd_fail(EINVAL, "sequence %d lacks a function: define it with "
					 "PMCD_BENCH_SEQUENCE()",
					 i / 2 + 1);
		(*rows)[i] = (struct pmcd_row){
			.name		= one->name,
			.suffix		= i % 2 ? ", throughput" : ", latency",
			.number		= i / 2 + 1,
			.function	= i % 2 ? one->throughput : one->latency,
			.bare		= i % 2 ? one->bare_throughput : one->bare_latency,
			.repeats	= PMCD_BENCH_REPEATS,
			.first		= i % 2,
		};
	}
	return count;
}

int pmcd_choose_bench_events(struct pmcd_bench_options *options)
{
	struct pmcd *set;
	int err;

	if (!options->events) {
		err = pmcd_open(&set, "instructions", NULL);
		pmcd_close(set);
		options->events = err == -EOPNOTSUPP ? "cycles" : "cycles,instructions";
	}
	/*
	 * Check all events now, so that a bad one does not fail after the earlier passes have run.
	 */
	return pmcd_check(options->events, NULL);
}
