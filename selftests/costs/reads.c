// SPDX-License-Identifier: GPL-2.0
/* Our reads, in a loop, and what an empty measurement counts. */
#include <math.h>
#include <stdio.h>

#include "costs.h"

#define READS		2000
#define SLOW_READS	200
#define SLOW		500
#define WINDOWS		200

DEFINE_REPEATER(do_nothing, void *, (void)0)
DEFINE_REPEATER(read_set, struct pmcd *, pmcd_read(subject, results))
DEFINE_REPEATER(read_1, struct pmcd *, pmcd_read_n(subject, 1, results))
DEFINE_REPEATER(read_2, struct pmcd *, pmcd_read_n(subject, 2, results))
DEFINE_REPEATER(read_4, struct pmcd *, pmcd_read_n(subject, 4, results))

/* An emulator takes long over system calls, and a short run of them can miss every interrupt. */
struct cost measure_read(repeater repeat, void *subject)
{
	long times = measure(repeat, subject, 4).instructions > SLOW ? SLOW_READS : READS;

	return difference(measure(repeat, subject, times), measure(do_nothing, NULL, READS), 1);
}

struct cost measure_set(struct pmcd *set)
{
	return measure_read(read_set, set);
}

/* Each leaves the counts of an empty window in results[], and returns its flags. */
typedef unsigned int window_counter(struct pmcd *set);

static __attribute__((noinline)) unsigned int count_sample(struct pmcd *set)
{
	struct pmcd_snapshot before, after;

	pmcd_start(set, &before);
	pmcd_stop(set, &after);
	return pmcd_delta(set, &before, &after, results);
}

DEFINE_REPEATER(take_sample, struct pmcd *, count_sample(subject))

/* All that a sample takes, which is more than an empty one counts. */
struct cost measure_sample(struct pmcd *set)
{
	return measure_read(take_sample, set);
}

static __attribute__((noinline)) unsigned int count_window(struct pmcd *set)
{
	struct pmcd_window window;

	if (pmcd_enter(set, &window))
		return PMCD_INVALID;
	return pmcd_leave(set, &window, results);
}

#define DEFINE_WINDOW(n)								\
	static __attribute__((noinline)) unsigned int count_window_##n(struct pmcd *set) \
	{										\
		struct pmcd_window_n window;						\
											\
		if (pmcd_enter_n(set, &window, n))					\
			return PMCD_INVALID;						\
		return pmcd_leave_n(set, &window, n, results);				\
	}

DEFINE_WINDOW(2)
DEFINE_WINDOW(4)

/* That event, @n times. They share a counter, and are read as different ones would be. */
static struct pmcd *open_copies(const char *event, unsigned int n)
{
	char list[100], *end = list;

	while (n--)
		end += sprintf(end, "%s,", event);
	return open_set(list, NULL);
}

/*
 * For the one that counts most among the first @judged of @n events. The result is infinite if
 * the set has no such window.
 */
static double least_count(window_counter *count, const char *event, unsigned int n,
			  unsigned int judged)
{
	struct pmcd *set = open_copies(event, n);
	double least = INFINITY;

	for (int i = 0; i < WINDOWS; i++) {
		double worst = count(set) ? INFINITY : 0;

		for (unsigned int place = 0; place < judged; place++)
			worst = fmax(worst, results[place]);
		least = fmin(least, worst);
	}
	pmcd_close(set);
	return least;
}

static void print_empty(const char *what, window_counter *count, unsigned int n,
			unsigned int judged)
{
	struct cost cost = { least_count(count, EVENT, n, judged), NAN, NAN };

	if (!is_emulated())
		cost.cycles = least_count(count, "cycles", n, judged);
	print_cost(what, cost);
}

void print_empty_sample(const char *what)
{
	print_empty(what, count_sample, 1, 1);
}

DEFINE_LONE(lone_nothing, void *, (void)0)
DEFINE_LONE(lone_read, struct pmcd *, pmcd_read(subject, results))
DEFINE_LONE(lone_read_1, struct pmcd *, pmcd_read_n(subject, 1, results))

struct cost measure_lone(repeater repeat, void *subject)
{
	return difference(measure(repeat, subject, READS), measure(lone_nothing, NULL, READS), 1);
}

/* Only one set is open at a time, because through perf each takes counters of its own. */
static struct cost measure_copies(repeater repeat, unsigned int n)
{
	struct pmcd *set = open_copies(EVENT, n);
	struct cost cost = measure_read(repeat, set);

	pmcd_close(set);
	return cost;
}

void measure_own_reads(void)
{
	struct cost one = measure_copies(read_set, 1), one_n = measure_copies(read_1, 1);
	struct cost four = measure_copies(read_set, 4), four_n = measure_copies(read_4, 4);
	struct pmcd *set = open_copies(EVENT, 1);

	print_cost("read: pmcd_read", one);
	print_cost("read: pmcd_read_n", one_n);
	print_cost("read: pmcd_read, each further counter", difference(four, one, 3));
	print_cost("read: pmcd_read_n, each further counter", difference(four_n, one_n, 3));
	print_cost("a lone read: pmcd_read", measure_lone(lone_read, set));
	print_cost("a lone read: pmcd_read_n", measure_lone(lone_read_1, set));
	print_cost("a whole sample: pmcd_start, pmcd_stop, pmcd_delta", measure_sample(set));
	pmcd_close(set);
	print_cost("read of 2: pmcd_read", measure_copies(read_set, 2));
	print_cost("read of 2: pmcd_read_n", measure_copies(read_2, 2));
	print_cost("read of 4: pmcd_read", four);
	print_cost("read of 4: pmcd_read_n", four_n);

	print_empty("empty window: pmcd_start, pmcd_stop", count_sample, 1, 1);
	print_empty("empty window of 2: pmcd_start, the worst event", count_sample, 2, 2);
	print_empty("empty window of 4: pmcd_start, the first event", count_sample, 4, 1);
	print_empty("empty window of 4: pmcd_start, the worst event", count_sample, 4, 4);
	print_empty("empty window: pmcd_enter, pmcd_leave", count_window, 1, 1);
	print_empty("empty window of 2: pmcd_enter_n, the worst event", count_window_2, 2, 2);
	print_empty("empty window of 4: pmcd_enter_n, the worst event", count_window_4, 4, 4);
}

/* The first @n of these that the CPU has. Returns NULL if it cannot count so many together. */
static struct pmcd *open_different(unsigned int n)
{
	static const char * const events[] = {
		EVENT, "cycles", "branches", "branch-misses", "stalled-cycles-frontend",
		"stalled-cycles-backend", "dTLB-load-misses", "dTLB-store-misses",
		/* QEMU's Cortex-A72 has none of those, but to perf each mode is another event. */
		EVENT ":uk", EVENT ":k", NULL
	};
	char list[200], *end = list;

	for (const char * const *event = events; n && *event; event++) {
		if (!pmcd_check(*event, NULL)) {
			end += sprintf(end, "%s,", *event);
			n--;
		}
	}
	return n ? NULL : try_to_open(list);
}

static struct cost measure_different(repeater repeat, unsigned int n)
{
	struct pmcd *set = open_different(n);
	struct cost cost = set ? measure_read(repeat, set) : (struct cost){ INFINITY };

	pmcd_close(set);
	return cost;
}

/* Through perf, copies of an event share one perf event, so they could be cheaper than these. */
void measure_different_events(void)
{
	struct cost four = measure_different(read_set, 4), four_n = measure_different(read_4, 4);

	print_cost("read of 2 different: pmcd_read", measure_different(read_set, 2));
	print_cost("read of 2 different: pmcd_read_n", measure_different(read_2, 2));
	print_cost("read of 4 different: pmcd_read", four);
	print_cost("read of 4 different: pmcd_read_n", four_n);
	print_cost("read: pmcd_read, each further different counter",
		   difference(four, measure_copies(read_set, 1), 3));
	print_cost("read: pmcd_read_n, each further different counter",
		   difference(four_n, measure_copies(read_1, 1), 3));
}
