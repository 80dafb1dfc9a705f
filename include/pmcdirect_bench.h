/* SPDX-License-Identifier: MIT */
/* Part of libpmcdirect: measures functions many times over, and compares them. */
#ifndef PMCDIRECT_BENCH_H
#define PMCDIRECT_BENCH_H

#include <stdio.h>

#include "pmcdirect.h"
#include "pmcdirect_metrics.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The results of a benchmark. */
struct pmcd_results;

/**
 * struct pmcd_bench_case - one function to be measured
 * @name: what the report calls it. The text is copied. With NULL, the case gets a number.
 * @function: is called once for each sample, or several times if it is short; see the options
 * @argument: is passed to @function and @setup
 * @bytes: how many bytes a call deals with, for the figures per byte; or 0. In a sweep, the bytes
 *	for each unit of the parameter.
 * @reserved: another name for the room that @setup takes
 * @setup: optional: is called before each call, and is not counted. If the options give a
 *	batch, it is called once for each batch.
 */
struct pmcd_bench_case {
	const char *name;
	void (*function)(void *argument);
	void *argument;
	uint64_t bytes;

	__extension__ union {
		uintptr_t reserved[2];
		void (*setup)(void *argument);
	};
};

#define PMCD_BENCH_QUIET	(1U << 0)	/* show no progress, even on a terminal */
#define PMCD_BENCH_ONE_THREAD	(1U << 1)	/* count the calling thread alone */

/**
 * struct pmcd_bench_options - how to measure. Zeros are the defaults.
 * @size: sizeof(struct pmcd_bench_options)
 * @flags: PMCD_BENCH_QUIET, PMCD_BENCH_ONE_THREAD
 * @samples: how many samples of each function to take in each pass. The default is 1001,
 *	or as few as 11 if no more fit into a second.
 * @warmups: how many samples to throw away before those. The default is 16, or as few as 1
 *	if no more fit into a tenth of a second.
 * @events: as for pmcd_open(). The default is PMCDIRECT_EVENTS, or else cycles, instructions
 *	and time, as far as this machine can count them.
 * @batch: how many calls a sample has. The figures are still for one call. By default, a
 *	function that is too short for cycles or a clock gets as many as it needs. With other
 *	events alone, or with both @samples and @warmups given, the default is 1.
 * @nr_values: for a sweep, the length of @values
 * @values: for a sweep, the sizes or other values at which each case is measured
 * @value: for a sweep, the variable that is set to one of @values before a case's setup
 * @parameter: for a sweep, what the report calls that variable. The default is "size".
 */
struct pmcd_bench_options {
	uint32_t size;
	uint32_t flags;
	uint32_t samples;
	uint32_t warmups;
	const char *events;
	uint32_t batch;
	uint32_t nr_values;
	const uint64_t *values;
	uint64_t *value;
	const char *parameter;
};

/* In a sample's flags, beside those of pmcd_delta(): the figures leave it out. */
#define PMCD_BENCH_DROPPED	(1U << 16)

/**
 * struct pmcd_bench_stats - one event of one function. It may grow at the end.
 * @name: the name of the case
 * @event: the name of the event, as from pmcd_event_label()
 * @bytes: how many one call deals with, or 0
 * @minimum: the least count for one call, with @overhead taken off
 * @median: the middle count, or the lower of the two middle ones, with @overhead taken off
 * @maximum: the greatest count, with @overhead taken off
 * @spread: the range of the middle half of the samples
 * @overhead: what measuring adds to a sample, by the median of an empty function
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
 * @batch: how many calls a sample has. @overhead and @counts are those of whole samples.
 * @value: in a sweep, that of the parameter
 * @fine_minimum: @minimum, not rounded to a whole number
 * @fine_median: likewise for @median
 * @fine_maximum: likewise for @maximum
 * @fine_spread: likewise for @spread
 * @fixed_cost: in a sweep, where the straight line through the case's medians is at the value 0.
 *	It is NaN without two different values, as are the next two.
 * @slope: what that line adds for each unit of the value
 * @fit_error: how far the worst median is from that line, as a fraction of the greater of the two
 * @difference: of one call, from one of the first case at the same value
 * @unit: "ns" for a time, or "" for a count
 * @doubt: NULL, or why the figures may lack or include other threads' work. There is then no
 *	interval in @difference.
 * @bytes_per_second: for a time, @bytes over the median; or else NaN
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
	uint64_t batch;
	uint64_t value;
	double fine_minimum;
	double fine_median;
	double fine_maximum;
	double fine_spread;
	double fixed_cost;
	double slope;
	double fit_error;
	struct pmcd_difference difference;
	const char *unit;
	const char *doubt;
	double bytes_per_second;
};

enum pmcd_bench_format {
	PMCD_BENCH_TABLE	= 0,
	PMCD_BENCH_CSV		= 1,
	PMCD_BENCH_JSON		= 2
};

/**
 * pmcd_bench() - measure functions, with the work that they hand to other threads
 * @results: receives the results, or NULL after a failure
 * @cases: the functions; the report compares the others with the first
 * @nr_cases: the length of @cases
 * @options: how to measure, or NULL for the defaults
 *
 * The cases take turns. With more events than counters, it makes several passes. A C++ exception
 * from a function passes through, and leaves nothing open.
 *
 * The environment may add metrics (PMCDIRECT_METRICS), choose among the cases (PMCDIRECT_FILTER),
 * and name a file for the results (PMCDIRECT_OUTPUT). The results have only the chosen cases.
 *
 * Return: 0 or a negative errno, which is -EIO if a function got no valid sample,
 *	and -ENOMEM if the samples would not fit into the available memory.
 */
int pmcd_bench(struct pmcd_results **results, const struct pmcd_bench_case *cases,
	       unsigned int nr_cases, const struct pmcd_bench_options *options);

/**
 * struct pmcd_bench_sequence - a few instructions, as PMCD_BENCH_SEQUENCE() defines them
 * @name: what the report calls them
 * @latency: runs them PMCD_BENCH_REPEATS times, each time on the result of the time before
 * @throughput: runs them as often, in eight chains that do not wait for each other
 * @bare_latency: @latency without them
 * @bare_throughput: @throughput without them
 */
struct pmcd_bench_sequence {
	const char *name;
	void (*latency)(void *unused);
	void (*throughput)(void *unused);
	void (*bare_latency)(void *unused);
	void (*bare_throughput)(void *unused);
};

/**
 * pmcd_bench_sequences() - measure the latency and the throughput of short instruction sequences
 * @results: as for pmcd_bench(). Each sequence gives two cases: its latency, then its throughput.
 * @sequences: the addresses of what PMCD_BENCH_SEQUENCE() has defined
 * @nr_sequences: the length of @sequences
 * @options: as for pmcd_bench(), but with no sweep
 *
 * Return: as for pmcd_bench().
 */
int pmcd_bench_sequences(struct pmcd_results **results,
			 const struct pmcd_bench_sequence * const *sequences,
			 unsigned int nr_sequences, const struct pmcd_bench_options *options);

/**
 * pmcd_bench_warning() - what may have spoilt the figures, such as a busy sibling thread
 * @results: from pmcd_bench()
 * @index: which warning
 *
 * Return: a text that lasts as long as @results, or NULL if @index is past the last.
 */
const char *pmcd_bench_warning(const struct pmcd_results *results, unsigned int index);

/**
 * pmcd_bench_get() - the figures and samples for one function and event
 * @results: from pmcd_bench()
 * @case_index: which function. In a sweep, the first function at each value comes first, then
 *	the second at each value, and so on.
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

/* The compiler has to work @value out, and to finish all stores before. */
#define PMCD_KEEP(value)	__asm__ __volatile__("" : : "r,m" (value) : "memory")
/* The compiler has to forget what it knows about @variable, such as that it is a constant. */
#ifdef __clang__
#define PMCD_HIDE(variable)	__asm__ __volatile__("" : "+r,m" (variable) : : "memory")
#else
#define PMCD_HIDE(variable)	__asm__ __volatile__("" : "+m,r" (variable) : : "memory")
#endif

/* The kinds of register, for PMCD_BENCH_SEQUENCE(). Vectors are in those for floating point. */
#define PMCD_IN_INTEGER		"+r"
#if defined(__x86_64__) || defined(__i386__)
#define PMCD_IN_FLOAT		"+x"
#elif defined(__riscv)
#define PMCD_IN_FLOAT		"+f"
#else
#define PMCD_IN_FLOAT		"+w"
#endif

#define PMCD_BENCH_REPEATS	256

/*
 * Defines the struct pmcd_bench_sequence @name. The last argument is a statement that changes the
 * variable x, which has @type, begins as @start, and is kept in that kind of register:
 *
 *   PMCD_BENCH_SEQUENCE(square, uint64_t, PMCD_IN_INTEGER, 3, x *= x);
 */
#define PMCD_BENCH_SEQUENCE(name, type, kind, start, ...)				\
	PMCD__CHAINS(name##_latency, type, kind, start, a, a, a, a, a, a, a, __VA_ARGS__) \
	PMCD__CHAINS(name##_throughput, type, kind, start, b, c, d, e, f, g, h, __VA_ARGS__) \
	PMCD__CHAINS(name##_bare_latency, type, kind, start, a, a, a, a, a, a, a, (void)0) \
	PMCD__CHAINS(name##_bare_throughput, type, kind, start, b, c, d, e, f, g, h, (void)0) \
	static const struct pmcd_bench_sequence name = {				\
		#name, name##_latency, name##_throughput, name##_bare_latency,		\
		name##_bare_throughput							\
	}

#define PMCD__STEP(type, kind, chain, ...) do {						\
	type x = pmcd__chains.chain;							\
	__VA_ARGS__;									\
	__asm__ __volatile__("" : kind(x));						\
	pmcd__chains.chain = x;								\
} while (0)

#define PMCD__STEPS(type, kind, p, q, r, s, t, u, v, ...)				\
	PMCD__STEP(type, kind, a, __VA_ARGS__); PMCD__STEP(type, kind, p, __VA_ARGS__);	\
	PMCD__STEP(type, kind, q, __VA_ARGS__); PMCD__STEP(type, kind, r, __VA_ARGS__);	\
	PMCD__STEP(type, kind, s, __VA_ARGS__); PMCD__STEP(type, kind, t, __VA_ARGS__);	\
	PMCD__STEP(type, kind, u, __VA_ARGS__); PMCD__STEP(type, kind, v, __VA_ARGS__)

#define PMCD__TWICE(...)	__VA_ARGS__; __VA_ARGS__
#define PMCD__32_TIMES(...) \
	PMCD__TWICE(PMCD__TWICE(PMCD__TWICE(PMCD__TWICE(PMCD__TWICE(__VA_ARGS__)))))

/* gcc would make one of two equal functions jump to the other, and the jump would count. */
#ifdef __clang__
#define PMCD__UNMERGED
#else
#define PMCD__UNMERGED		__attribute__((__no_icf__))
#endif

#define PMCD__CHAINS(function, type, kind, start, p, q, r, s, t, u, v, ...)		\
	static PMCD__UNMERGED void function(void *pmcd__unused __attribute__((__unused__))) \
	{										\
		struct { type a, b, c, d, e, f, g, h; } pmcd__chains = {		\
			start, start, start, start, start, start, start, start		\
		};									\
		PMCD__STEPS(type, kind, p, q, r, s, t, u, v, (void)0);			\
		PMCD__32_TIMES(PMCD__STEPS(type, kind, p, q, r, s, t, u, v, __VA_ARGS__)); \
	}

/* Saved results name the compiler of the program, which only the program knows. */
#ifdef __OPTIMIZE__
#define PMCD__OPTIMIZED		""
#else
#define PMCD__OPTIMIZED		", not optimizing"
#endif
#ifdef __clang__
#define PMCD__COMPILER		__VERSION__ PMCD__OPTIMIZED
#else
#define PMCD__COMPILER		"gcc " __VERSION__ PMCD__OPTIMIZED
#endif

int pmcd__bench(struct pmcd_results **results, const struct pmcd_bench_case *cases,
		unsigned int nr_cases, const struct pmcd_bench_options *options,
		const char *compiler);
int pmcd__bench_sequences(struct pmcd_results **results,
			  const struct pmcd_bench_sequence * const *sequences,
			  unsigned int nr_sequences, const struct pmcd_bench_options *options,
			  const char *compiler);

#define pmcd_bench(...)			pmcd__bench(__VA_ARGS__, PMCD__COMPILER)
#define pmcd_bench_sequences(...)	pmcd__bench_sequences(__VA_ARGS__, PMCD__COMPILER)

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
