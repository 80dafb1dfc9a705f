/* SPDX-License-Identifier: MIT */
/* What the samples add up to. It grows with the number of distinct stacks, and not with time. */
#ifndef PMCD_TOOLS_RECORD_PROFILE_H
#define PMCD_TOOLS_RECORD_PROFILE_H

#include "lib/results/model.h"
#include "record/objects.h"
#include "record/rings.h"

/* Some samples of one event, and how many events they stand for. */
struct tally {
	double count;
	uint64_t samples;
};

struct line {
	const char *file;
	int number;
	double count;
};

/**
 * struct function - a function, or all that has no name in one object
 * @key: its object, and its address or else NO_ADDRESS
 * @name: NULL if it has none
 * @named: in the kernel, each address has an entry, which in the end points to its function
 * @index: its place among the functions of the finished profile
 * @seen_in: the last stack that added to @total, so that recursion counts once
 * @self: for each event, what was sampled in the function itself
 * @total: for each event, the count in it and in what it has called
 * @lines: its lines, the greatest count of the first event first
 * @nr_lines: the length of @lines
 */
struct function {
	struct key key;
	const char *name;
	struct function *named;
	size_t index;
	const void *seen_in;
	struct tally self[MOST_SAMPLED];
	double total[MOST_SAMPLED];
	struct line *lines;
	size_t nr_lines;
};

/* An offset in an object, with what has been found out about it. @count is of the first event. */
struct spot {
	struct key key;
	uint64_t address;
	struct function *function;
	struct rules *rules;
	double count;
};

/* Its key is the stack of its callers, or NULL, and its innermost function. */
struct stack {
	struct key key;
	struct tally self[];
};

/**
 * struct profile - starts as zeros, but for the first field
 * @request: the options
 * @events: what is sampled
 * @rings: where the samples come from
 * @spots: a struct spot for each address that was seen
 * @functions: a struct function for each function
 * @stacks: a struct stack for each stack that was seen, and for each beginning of one
 * @sums: all samples of each event
 * @squares: for each event, the sum of the squares of its samples' counts
 * @lost: how many records did not fit into their buffer
 * @throttled: how often the kernel has paused an event, because it interrupted too often
 * @cut: the first event's count in stacks that were longer than their copy
 * @stuck: the same for others that lack their outer callers
 * @misses_program: whether perf has let go of a privileged program
 * @sorted: when it is finished, the functions, the greatest first
 * @nr_sorted: the length of @sorted
 * @metrics: the ratios of the events
 * @warnings: what may have spoilt it
 */
struct profile {
	const struct request *request;
	struct events events;
	struct rings rings;
	struct table spots;
	struct table functions;
	struct table stacks;
	struct tally sums[MOST_SAMPLED];
	double squares[MOST_SAMPLED];
	uint64_t lost;
	uint64_t throttled;
	double cut;
	double stuck;
	bool misses_program;
	struct function **sorted;
	size_t nr_sorted;
	struct pmcd_metrics *metrics;
	struct pmcd_texts warnings;
};

/* samples.c */
void take_record(const struct perf_event_header *record, void *profile);
struct stack *need_stack(struct profile *profile, struct stack *callers, struct function *function);

/* names.c */
void name_kernels_functions(struct profile *profile);
const char *readable_name(const struct function *function);

/* finish.c */
void finish_profile(struct profile *profile);
double percent_of(const struct profile *profile, unsigned int event, double count);
double margin_of(const struct profile *profile, unsigned int event, double count);
double ratio_of(const struct profile *profile, const struct function *function, unsigned int index);

/* text.c and files.c */
void print_profile(FILE *to, const struct profile *profile);
void write_json(FILE *to, const struct profile *profile, int status);
void write_folded(FILE *to, const struct profile *profile);

static inline struct function *function_of(const struct stack *stack)
{
	return (struct function *)(uintptr_t)stack->key.number;
}

static inline struct object *object_of(const struct function *function)
{
	return function->key.owner;
}

#define KERNEL		"[kernel]"
#define for_each_sampled(event, profile) \
	for (unsigned int event = 0; event < (profile)->events.count; event++)

#endif
