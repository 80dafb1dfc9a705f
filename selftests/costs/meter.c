// SPDX-License-Identifier: GPL-2.0
/*
 * Measures with something other than pmcdirect. On a real machine that is perf.
 * But its driver stops the counters for its own work at a switch, so in an exact
 * emulator it is the clock, which there does nothing but count instructions.
 */
#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "costs.h"

#define TRIALS	15
#define LABEL	"%-56s"

static int clock_ratio, instructions_fd, cycles_fd;

static int open_meter(uint64_t config)
{
	int fd = open_perf((struct perf_event_attr){ .config = config, .pinned = 1 }, 0);

	if (fd < 0)
		err(1, "perf cannot count CPU 0, which takes root and its driver");
	return fd;
}

void open_meters(int ns_per_instruction)
{
	clock_ratio = ns_per_instruction;
	if (clock_ratio)
		return;
	instructions_fd = open_meter(PERF_COUNT_HW_INSTRUCTIONS);
	cycles_fd = open_meter(PERF_COUNT_HW_CPU_CYCLES);
	printf(LABEL "  %12s %10s %10s\n", "", "instructions", "cycles", "ns");
}

static double read_meter(int fd)
{
	uint64_t count;

	if (read(fd, &count, sizeof(count)) != sizeof(count))
		errx(1, "perf has no counter left for measuring: end its other users");
	return count;
}

static struct cost so_far(void)
{
	struct timespec time;
	struct cost cost = { };

	clock_gettime(CLOCK_MONOTONIC, &time);
	cost.nanoseconds = time.tv_sec * 1e9 + time.tv_nsec;
	cost.instructions = instructions_fd ? read_meter(instructions_fd) :
					      cost.nanoseconds / clock_ratio;
	cost.cycles = clock_ratio ? 0 : read_meter(cycles_fd);
	return cost;
}

struct cost difference(struct cost from, struct cost taken, double divisor)
{
	return (struct cost){
		(from.instructions - taken.instructions) / divisor,
		(from.cycles - taken.cycles) / divisor,
		(from.nanoseconds - taken.nanoseconds) / divisor,
	};
}

/* The least is that of a run with no interrupt. */
static struct cost least_for(repeater *repeat, void *subject, long times)
{
	struct cost least = { INFINITY, INFINITY, INFINITY };

	for (int i = 0; i < TRIALS; i++) {
		struct cost cost = so_far();

		repeat(subject, times);
		cost = difference(so_far(), cost, 1);
		least.instructions = fmin(least.instructions, cost.instructions);
		least.cycles = fmin(least.cycles, cost.cycles);
		least.nanoseconds = fmin(least.nanoseconds, cost.nanoseconds);
	}
	return least;
}

/* By the difference between two lengths, so that beginning and measuring cost nothing. */
struct cost measure(repeater *repeat, void *subject, long times)
{
	struct cost once = least_for(repeat, subject, 1);

	return difference(least_for(repeat, subject, times + 1), once, times);
}

/* While the CPU sleeps, the clock goes on. */
struct cost measure_sleeper(repeater *repeat, void *subject, long times)
{
	struct cost cost;

	if (!clock_ratio)
		return measure(repeat, subject, times);
	instructions_fd = open_meter(PERF_COUNT_HW_INSTRUCTIONS);
	cost = measure(repeat, subject, times);
	close(instructions_fd);
	instructions_fd = 0;
	return cost;
}

void print_cost(const char *what, struct cost cost)
{
	printf(LABEL "  %12ld", what, lround(cost.instructions));
	if (!clock_ratio)
		printf(" %10.1f %10.1f", cost.cycles, cost.nanoseconds);
	putchar('\n');
}

void print_number(const char *what, double number)
{
	printf(LABEL "  %12ld\n", what, lround(number));
}

void print_absent(const char *what, const char *why)
{
	printf(LABEL "  (%s)\n", what, why);
}
