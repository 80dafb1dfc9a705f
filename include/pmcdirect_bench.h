/* SPDX-License-Identifier: MIT */
/* Part of libpmcdirect: measures functions many times over, and compares them. */
#ifndef PMCDIRECT_BENCH_H
#define PMCDIRECT_BENCH_H

#include <stdio.h>

#include "pmcdirect.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The results of a benchmark. */
struct pmcd_results;

/**
 * struct pmcd_bench_case - one function to be measured
 * @name: what the report calls it. The text is copied. With NULL, the case gets a number.
 * @function: is called once for each sample
 * @argument: is passed to @function
 * @bytes: how many bytes a call deals with, for the figures per byte; or 0
 * @reserved: zero
 */
struct pmcd_bench_case {
	const char *name;
	void (*function)(void *argument);
	void *argument;
	uint64_t bytes;
	uintptr_t reserved[2];
};

#define PMCD_BENCH_QUIET	(1U << 0)	/* show no progress, even on a terminal */

/**
 * struct pmcd_bench_options - how to measure. Zeros are the defaults.
 * @size: sizeof(struct pmcd_bench_options)
 * @flags: PMCD_BENCH_QUIET
 * @samples: how many calls of each function to measure in each pass. The default is 1001,
 *	or as few as 11 if no more fit into a second.
 * @warmups: how many calls to make before the samples. The default is 16, or as few as 1
 *	if no more fit into a tenth of a second.
 * @events: as for pmcd_open(). The default is cycles, and instructions where
 *	the CPU has them.
 */
struct pmcd_bench_options {
	uint32_t size;
	uint32_t flags;
	uint32_t samples;
	uint32_t warmups;
	const char *events;
};

/* In a sample's flags, beside those of pmcd_delta(): the figures leave it out. */
#define PMCD_BENCH_DROPPED	(1U << 16)

/**
 * struct pmcd_bench_stats - one event of one function. It may grow at the end.
 * @name: the name of the case
 * @event: the name of the event, as from pmcd_event_label()
 * @bytes: as in struct pmcd_bench_case
 * @minimum: the least count for one call, with @overhead taken off
 * @median: the middle count, or the lower of the two middle ones, with @overhead taken off
 * @maximum: the greatest count, with @overhead taken off
 * @spread: the range of the middle half of the samples
 * @overhead: the least that an empty function counted, its call and return included
 * @pass: the pass in which the event was counted, from 0
 * @properties: what pmcd_properties() returned for the set of that pass
 * @nr_samples: the length of @counts and @flags
 * @nr_invalid: how many samples were dropped as invalid
 * @nr_switched: how many of the valid samples were switched or migrated
 * @nr_kept: how many samples are in the figures. Switched ones are kept if too few are clean.
 * @counts: the samples in order, as they were read, and so with @overhead still in them
 * @flags: for each sample, the flags of pmcd_delta(), and PMCD_BENCH_DROPPED
 * @mean: the mean count, with @overhead taken off. Like @maximum, it shows a rare slow call.
 * @nr_below_overhead: how many of the kept samples counted less than @overhead. The
 *	figures have them as 0, which then only means "too little to measure".
 * @reserved: zero
 */
struct pmcd_bench_stats {
	const char *name;
	const char *event;
	uint64_t bytes;
	uint64_t minimum;
	uint64_t median;
	uint64_t maximum;
	uint64_t spread;
	uint64_t overhead;
	uint32_t pass;
	uint32_t properties;
	uint32_t nr_samples;
	uint32_t nr_invalid;
	uint32_t nr_switched;
	uint32_t nr_kept;
	const uint64_t *counts;
	const uint32_t *flags;
	double mean;
	uint32_t nr_below_overhead;
	uint32_t reserved;
};

enum pmcd_bench_format {
	PMCD_BENCH_TABLE	= 0,
	PMCD_BENCH_CSV		= 1,
	PMCD_BENCH_JSON		= 2
};

/**
 * pmcd_bench() - measure functions in the calling thread
 * @results: receives the results, or NULL after a failure
 * @cases: the functions; the report compares the others with the first
 * @nr_cases: the length of @cases
 * @options: how to measure, or NULL for the defaults
 *
 * With more events than counters, it makes several passes. A C++ exception from a
 * function passes through, and leaves nothing open.
 *
 * Return: 0 or a negative errno, which is -EIO if a function got no valid sample,
 *	and -ENOMEM if the samples would not fit into the available memory.
 */
int pmcd_bench(struct pmcd_results **results, const struct pmcd_bench_case *cases,
	       unsigned int nr_cases, const struct pmcd_bench_options *options);

/**
 * pmcd_bench_get() - the figures and samples for one function and event
 * @results: from pmcd_bench()
 * @case_index: which function
 * @event_index: which event
 *
 * Return: figures that last as long as @results, or NULL if either index is past the end.
 */
const struct pmcd_bench_stats *pmcd_bench_get(const struct pmcd_results *results,
					      unsigned int case_index, unsigned int event_index);

/**
 * pmcd_bench_print() - write a report
 * @results: from pmcd_bench()
 * @to: the stream to write to
 * @format: a table for people, CSV or JSON
 *
 * Return: 0 or a negative errno.
 */
int pmcd_bench_print(const struct pmcd_results *results, FILE *to, enum pmcd_bench_format format);

/**
 * pmcd_bench_free() - free results
 * @results: from pmcd_bench(), or NULL
 */
void pmcd_bench_free(struct pmcd_results *results);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
