// SPDX-License-Identifier: GPL-2.0
/* Our reads, in a loop, and what an empty measurement counts. */
#include <math.h>
#include <stdlib.h>

#include "costs.h"

#define READS	2000

DEFINE_REPEATER(do_nothing, void *, (void)0)
DEFINE_REPEATER(read_set, struct pmcd *, pmcd_read(subject, results))

/* As a program has it that knows its counter, and keeps the value in a register. */
#if defined(__aarch64__)
#define BARE_READ	"mrs %0, pmccntr_el0" : "=r" (value) :
#elif defined(__arm__)
#define BARE_READ	"mrc p15, 0, %0, c9, c13, 0" : "=r" (value) :
#elif defined(__riscv)
#define BARE_READ	"rdcycle %0" : "=r" (value) :
#else
#define BARE_READ	"rdpmc" : "=a" (value) : "c" (subject) : "edx"
#endif

static inline void read_once(unsigned long subject __attribute__((unused)))
{
	unsigned long value;

	__asm__ __volatile__(BARE_READ);
}

DEFINE_REPEATER(read_bare, unsigned long, read_once(subject))

struct cost measure_read(repeater repeat, void *subject)
{
	return difference(measure(repeat, subject, READS), measure(do_nothing, NULL, READS), 1);
}

struct cost measure_set(struct pmcd *set)
{
	return measure_read(read_set, set);
}

static __attribute__((noinline)) double count_empty_sample(struct pmcd *set)
{
	struct pmcd_snapshot before, after;

	pmcd_start(set, &before);
	pmcd_stop(set, &after);
	return pmcd_delta(set, &before, &after, results) ? INFINITY : (double)results[0];
}

static __attribute__((noinline)) double count_empty_window(struct pmcd *set)
{
	struct pmcd_window window;

	if (pmcd_enter(set, &window))
		errx(1, "%s", pmcd_error());
	return pmcd_leave(set, &window, results) ? INFINITY : (double)results[0];
}

static double least_count(double (*count)(struct pmcd *set), const char *event)
{
	struct pmcd *set = open_set(event, NULL);
	double least = INFINITY;

	for (int i = 0; i < READS; i++)
		least = fmin(least, count(set));
	pmcd_close(set);
	return least;
}

static void print_empty(const char *what, double (*count)(struct pmcd *set))
{
	print_cost(what, (struct cost){
		least_count(count, EVENT), least_count(count, "cycles"), NAN
	});
}

void measure_without_module(void)
{
	struct pmcd *set;

	setenv("PMCDIRECT_BACKEND", "perf", true);
	set = open_set(EVENT, NULL);
	print_cost("read: pmcd_read, through perf", measure_set(set));
	pmcd_close(set);
	print_empty("empty window: pmcd_start, pmcd_stop, through perf", count_empty_sample);
	unsetenv("PMCDIRECT_BACKEND");
}

void compare_reads(void)
{
	struct pmcd *one = open_set(EVENT, NULL);
	struct pmcd *four = open_set(EVENT "," EVENT "," EVENT "," EVENT, NULL);
	unsigned long place = pmcd__page(one)->terms[0].place;

	print_cost("read: the bare instruction", measure_read(read_bare, (void *)place));
	print_cost("read: pmcd_read", measure_set(one));
	print_cost("read: pmcd_read, each further counter",
		   difference(measure_set(four), measure_set(one), 3));
	pmcd_close(one);
	pmcd_close(four);
	measure_rivals();
	print_empty("empty window: pmcd_start, pmcd_stop", count_empty_sample);
	print_empty("empty window: pmcd_enter, pmcd_leave", count_empty_window);
}
