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
#define WIDTH	72

static int clock_ratio, instructions_fd, cycles_fd;
static const char *row_suffix = "";

static int open_meter(uint64_t config)
{
	return open_perf((struct perf_event_attr){ .config = config, .pinned = 1 }, 0);
}

/* Returns false if perf cannot count CPU 0. */
bool open_meters(int ns_per_instruction)
{
	clock_ratio = ns_per_instruction;
	if (clock_ratio)
		return true;
	instructions_fd = open_meter(PERF_COUNT_HW_INSTRUCTIONS);
	cycles_fd = open_meter(PERF_COUNT_HW_CPU_CYCLES);
	if (instructions_fd < 0 || cycles_fd < 0)
		return false;
	printf("\n%*s  %12s %10s %10s\n", WIDTH, "", "instructions", "cycles", "ns");
	return true;
}

bool is_emulated(void)
{
	return clock_ratio;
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

/* Only in an emulator does a time tell the number of instructions. */
struct cost cost_of_time(double nanoseconds)
{
	return (struct cost){ clock_ratio ? nanoseconds / clock_ratio : NAN, NAN, nanoseconds };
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
	if (instructions_fd < 0)
		err(1, "perf cannot count CPU 0");
	cost = measure(repeat, subject, times);
	close(instructions_fd);
	instructions_fd = 0;
	return cost;
}

void end_rows_with(const char *suffix)
{
	row_suffix = suffix;
}

/* The rig takes the first two blanks in a row for the end of the label. */
static void print_label(const char *what)
{
	int length = printf("%s%s", what, row_suffix);

	printf("%*s  ", length < WIDTH ? WIDTH - length : 0, "");
}

void print_heading(const char *unit)
{
	printf("%*s  %12s\n", WIDTH, "", unit);
}

void print_cost(const char *what, struct cost cost)
{
	if (isinf(cost.instructions)) {
		print_absent(what, "refused");
		return;
	}
	print_label(what);
	if (isnan(cost.instructions))
		printf("%12s", "");
	else
		printf("%12ld", lround(cost.instructions));
	if (!clock_ratio)
		printf(" %10.1f %10.1f", cost.cycles, cost.nanoseconds);
	putchar('\n');
}

void print_number(const char *what, double number)
{
	print_label(what);
	printf("%12ld\n", lround(number));
}

void print_fraction(const char *what, double number)
{
	print_label(what);
	printf("%12.1f\n", number);
}

void print_absent(const char *what, const char *why)
{
	print_label(what);
	printf("(%s)\n", why);
}
