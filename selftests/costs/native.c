// SPDX-License-Identifier: GPL-2.0
/*
 * Nanoseconds on a real CPU, for what needs no root, module or counter.
 *
 * A shared machine interrupts a program, and slows it while a sibling thread is busy. So each row
 * is timed in many short batches, the rows take turns so that all see the same conditions, and the
 * figure is the batch that a twentieth of them beat. The very fastest batch could be a fluke.
 */
#include <pmcdirect_regions.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "costs.h"

#define BATCH		200
#define MOST_ROUNDS	20000
#define SECONDS		3
#define MOST_ROWS	20

#if defined(__x86_64__)
#define FENCE		"lfence"
#define READ_CLOCK(to)	((to) = __builtin_ia32_rdtsc())
#elif defined(__aarch64__)
#define FENCE		"isb"
#define READ_CLOCK(to)	({ __asm__ __volatile__("mrs %0, cntvct_el0" : "=r" (to)); })
#endif

/**
 * struct row - one line of the table
 * @what: its label
 * @repeat: what is timed, or NULL if this machine refuses it
 * @subject: the argument of @repeat
 * @is_reading: the figure is what @repeat adds to readings, and not how long it takes
 * @batches: the figure of each batch
 */
struct row {
	char what[64];
	repeater *repeat;
	void *subject;
	bool is_reading;
	double batches[MOST_ROUNDS];
};

static struct row rows[MOST_ROWS];
static int nr_rows, nr_rounds;
static struct pmcd_snapshot before, after;
static uint64_t readings;

static inline void sample_and_delta(struct pmcd *set)
{
	pmcd_start(set, &before);
	pmcd_stop(set, &after);
	pmcd_delta(set, &before, &after, results);
	readings += results[0];
}

static inline void call_clock_twice(void)
{
	struct timespec first, second;

	clock_gettime(CLOCK_MONOTONIC, &first);
	clock_gettime(CLOCK_MONOTONIC, &second);
	readings += (second.tv_sec - first.tv_sec) * 1000000000LL + second.tv_nsec - first.tv_nsec;
}

DEFINE_REPEATER(do_nothing, void *, (void)0)
DEFINE_REPEATER(sample, struct pmcd *, pmcd_start(subject, &before); pmcd_stop(subject, &after))
DEFINE_REPEATER(whole_sample, struct pmcd *, sample_and_delta(subject))
DEFINE_REPEATER(read_set, struct pmcd *, pmcd_read(subject, results))
DEFINE_REPEATER(region, void *, pmcd_region_begin("one"); pmcd_region_end("one"))
DEFINE_REPEATER(two_calls, void *, call_clock_twice())
DEFINE_REPEATER(read_fd, long, results[1] = read(subject, results, sizeof(*results)))

#ifdef READ_CLOCK
/* These are the three barriers that pmcd_start() and pmcd_stop() have. */
static inline void read_clock_twice(void)
{
	uint64_t first, second;

	__asm__ __volatile__(FENCE : : : "memory");
	READ_CLOCK(first);
	__asm__ __volatile__(FENCE : : : "memory");
	__asm__ __volatile__(FENCE : : : "memory");
	READ_CLOCK(second);
	readings += second - first;
}

DEFINE_REPEATER(two_by_hand, void *, read_clock_twice())
#endif

static struct row *add_row(const char *source, const char *what, repeater *repeat, void *subject)
{
	struct row *row = &rows[nr_rows++];

	snprintf(row->what, sizeof(row->what), "%s: %s", source, what);
	row->repeat = repeat;
	row->subject = subject;
	return row;
}

static struct row *add_call(const char *event, const char *what, repeater *repeat, struct pmcd *set)
{
	return add_row(event, what, set ? repeat : NULL, set);
}

static struct pmcd *add_clock(const char *event, const char *reading)
{
	struct pmcd *set = try_to_open(event);

	add_call(event, "pmcd_start, pmcd_stop", sample, set);
	add_call(event, "pmcd_start, pmcd_stop, pmcd_delta", whole_sample, set);
	add_call(event, reading, whole_sample, set)->is_reading = true;
	add_call(event, "pmcd_read", read_set, set);
	return set;
}

static void add_rows(void)
{
	long fd = open_page_faults();

	add_row("the loop", "nothing", do_nothing, NULL);
	setenv("PMCDIRECT_EVENTS", "time", true);
	add_call("time", "a region", region, add_clock("time", "what an empty sample reads"));
#ifdef __x86_64__
	add_clock("tsc", "what an empty sample reads, in ticks");
#endif
#ifdef READ_CLOCK
	add_row("by hand", "two fenced reads of the clock", two_by_hand, NULL);
#endif
	add_row("clock_gettime()", "two calls", two_calls, NULL);
	add_row("clock_gettime()", "what lies between them", two_calls, NULL)->is_reading = true;
	add_call("page-faults", "pmcd_read", read_set, try_to_open("page-faults"));
	add_row("page-faults", "perf's read()", fd < 0 ? NULL : read_fd, (void *)fd);
}

static double run_batch(const struct row *row)
{
	struct timespec began, ended;

	/* The other rows have pushed this one out of the caches and the branch predictor. */
	row->repeat(row->subject, BATCH / 10);
	readings = 0;
	clock_gettime(CLOCK_MONOTONIC, &began);
	row->repeat(row->subject, BATCH);
	clock_gettime(CLOCK_MONOTONIC, &ended);
	if (row->is_reading)
		return readings;
	return (ended.tv_sec - began.tv_sec) * 1e9 + ended.tv_nsec - began.tv_nsec;
}

static int compare(const void *a, const void *b)
{
	double first = *(const double *)a, second = *(const double *)b;

	return (first > second) - (first < second);
}

static double figure_of(struct row *row)
{
	qsort(row->batches, nr_rounds, sizeof(*row->batches), compare);
	return row->batches[nr_rounds / 20] / BATCH;
}

/* The sets stay open, so this is for a process of its own. */
void compare_clocks(void)
{
	time_t deadline = time(NULL) + SECONDS;
	double loop;

	add_rows();
	for (; nr_rounds < MOST_ROUNDS && time(NULL) <= deadline; nr_rounds++)
		for (struct row *row = rows; row < rows + nr_rows; row++)
			if (row->repeat)
				row->batches[nr_rounds] = run_batch(row);

	print_heading("nanoseconds");
	loop = figure_of(rows);
	for (struct row *row = rows + 1; row < rows + nr_rows; row++) {
		if (row->repeat)
			print_fraction(row->what, figure_of(row) - (row->is_reading ? 0 : loop));
		else
			print_absent(row->what, "refused");
	}
}
