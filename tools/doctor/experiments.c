// SPDX-License-Identifier: MIT
/*
 * Counts a known loop in each of the ways that a program can. A count is the least of several
 * samples of the loop, less the least of as many without it. That takes off what the code round
 * the loop costs, and most of what interrupts add.
 */
#include <errno.h>
#include <inttypes.h>
#include <pmcdirect.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "doctor/experiments.h"
#include "doctor/loop.h"
#include "doctor/perf.h"

#define INSTRUCTIONS	4000000
#define PARTS		4
#define TURNS		(INSTRUCTIONS / 2 / PARTS)
#define SAMPLES		3
#define IDLE_US		60000
#define READS		2000

/**
 * struct bench - how one experiment takes a sample
 * @site: where
 * @set: of what
 * @take: returns the count, or UINT64_MAX if the sample is invalid
 * @between: optional: comes between two parts of the loop
 * @expected_flags: those that @between has to cause
 * @flags: those of all samples together
 * @turns: those of the sample that is being taken
 * @rival: a pipe to a process that runs the same loop, and one back from it
 */
struct bench {
	const struct site *site;
	struct pmcd *set;
	uint64_t (*take)(struct bench *bench, unsigned long turns);
	void (*between)(struct bench *bench, int part);
	unsigned int expected_flags;
	unsigned int flags;
	unsigned long turns;
	int rival[2];
};

void conclude(struct outcome *outcome, enum level level, const char *format, ...)
{
	va_list arguments;

	outcome->level = level;
	va_start(arguments, format);
	vsnprintf(outcome->words, sizeof(outcome->words), format, arguments);
	va_end(arguments);
}

static void run_loop(struct bench *bench, unsigned long turns)
{
	bench->turns = turns;
	for (int part = 0; part < PARTS; part++) {
		spin(turns);
		if (bench->between)
			bench->between(bench, part);
	}
}

static uint64_t take_snapshots(struct bench *bench, unsigned long turns)
{
	struct pmcd_snapshot before, after;
	unsigned int flags;
	uint64_t count;

	pmcd_start(bench->set, &before);
	run_loop(bench, turns);
	pmcd_stop(bench->set, &after);
	flags = pmcd_delta(bench->set, &before, &after, &count);
	bench->flags |= flags;
	return flags & PMCD_INVALID ? UINT64_MAX : count;
}

static uint64_t take_totals(struct bench *bench, unsigned long turns)
{
	uint64_t before, after;

	if (pmcd_read_cpu(bench->set, PMCD_ALL_CPUS, &before))
		return UINT64_MAX;
	run_loop(bench, turns);
	return pmcd_read_cpu(bench->set, PMCD_ALL_CPUS, &after) ? UINT64_MAX : after - before;
}

static uint64_t least_of(struct bench *bench, unsigned long turns)
{
	uint64_t least = UINT64_MAX;

	for (int i = 0; i < SAMPLES; i++) {
		uint64_t count = bench->take(bench, turns);

		least = count < least ? count : least;
	}
	return least;
}

/*
 * An x86 CPU counts one more instruction for each interrupt, and the Cortex-A9 counts some that
 * never retire. Where kernel mode is counted, so are whole interrupts and switches.
 */
static int64_t tolerance(const struct bench *bench)
{
	return INSTRUCTIONS / (pmcd_properties(bench->set) & PMCD_UNFILTERED ? 10 : 200);
}

static void judge(struct bench *bench, struct outcome *outcome)
{
	uint64_t empty = least_of(bench, 1), whole = least_of(bench, TURNS + 1);
	int64_t count = whole - empty;

	if (empty == UINT64_MAX || whole == UINT64_MAX)
		conclude(outcome, PROBLEM, "every sample was invalid: %s", pmcd_error());
	else if (llabs(count - INSTRUCTIONS) > tolerance(bench))
		conclude(outcome, PROBLEM, "%" PRId64 " instructions for %d, which is off by more "
			 "than %" PRId64, count, INSTRUCTIONS, tolerance(bench));
	else if (bench->expected_flags & ~bench->flags)
		conclude(outcome, PROBLEM, "the count is right, but no sample was flagged");
	else
		conclude(outcome, GOOD, "%" PRId64 " instructions for %d", count, INSTRUCTIONS);
}

/* Returns whether the set is open. An experiment that this machine cannot do gives only a note. */
static bool prepare(struct bench *bench, const char *events, struct outcome *outcome)
{
	int result;

	move_to_cpu(bench->site->cpu);
	result = open_for_loop(&bench->set, events);
	if (result)
		conclude(outcome, result == -EOPNOTSUPP ? NOTE : PROBLEM, "not tried: %s",
			 pmcd_error());
	return !result;
}

static void count_inline(const struct site *site, struct outcome *outcome)
{
	struct bench bench = { site, .take = take_snapshots };

	if (!prepare(&bench, "instructions", outcome))
		return;
	if (pmcd_properties(bench.set) & PMCD_READS_BY_SYSCALL)
		conclude(outcome, NOTE, "not tried: every read is a system call here");
	else
		judge(&bench, outcome);
}

static void count_by_syscall(const struct site *site, struct outcome *outcome)
{
	struct bench bench = { site, .take = take_totals };

	if (prepare(&bench, "instructions", outcome))
		judge(&bench, outcome);
}

/* Checks our count and perf's, each while the other is counting too. */
static void count_beside_perf(const struct site *site, struct outcome *outcome)
{
	struct bench ours = { site, .take = take_snapshots }, perfs = ours;
	struct outcome by_perf;

	if (!prepare(&ours, "instructions", outcome))
		return;
	setenv(BACKEND, "perf", true);
	if (pmcd_open(&perfs.set, "instructions", NULL)) {
		conclude(outcome, NOTE, "not tried: %s", pmcd_error());
		return;
	}
	judge(&perfs, &by_perf);
	judge(&ours, outcome);
	if (outcome->level == GOOD) {
		struct outcome by_us = *outcome;

		conclude(outcome, by_perf.level, "%s, and perf has %s", by_us.words, by_perf.words);
	}
}

static bool follows_threads(struct outcome *outcome)
{
	if (counts_only_cpus())
		conclude(outcome, NOTE, "not tried: only whole CPUs can be counted here");
	return !counts_only_cpus();
}

static void let_rival_run(struct bench *bench, int part __attribute__((unused)))
{
	unsigned long turns = bench->turns;

	if (write(bench->rival[1], &turns, sizeof(turns)) <= 0 ||
	    read(bench->rival[0], &turns, sizeof(turns)) <= 0)
		abort();
}

/* The rival runs as many turns as we do, so a count that wrongly included it would double. */
static bool start_rival(struct bench *bench)
{
	int there[2], back[2];
	unsigned long turns;
	pid_t rival;

	if (pipe(there) || pipe(back))
		return false;
	rival = fork();
	if (!rival) {
		close(there[1]);
		while (read(there[0], &turns, sizeof(turns)) > 0) {
			spin(turns);
			if (write(back[1], &turns, sizeof(turns)) <= 0)
				break;
		}
		_exit(EXIT_SUCCESS);
	}
	bench->rival[0] = back[0];
	bench->rival[1] = there[1];
	return rival > 0;
}

static void count_over_switches(const struct site *site, struct outcome *outcome)
{
	struct bench bench = { site, .take = take_snapshots, .between = let_rival_run,
			       .expected_flags = PMCD_SWITCHED };

	if (!prepare(&bench, "instructions", outcome) || !follows_threads(outcome))
		return;
	if (start_rival(&bench))
		judge(&bench, outcome);
	else
		conclude(outcome, PROBLEM, "there is no room for a second process");
}

/* Moves to the other CPU after the first of a sample's four parts. */
static void migrate(struct bench *bench, int part)
{
	if (!part)
		move_to_cpu(sched_getcpu() == bench->site->cpu ? bench->site->other_cpu :
								 bench->site->cpu);
}

static void count_over_migrations(const struct site *site, struct outcome *outcome)
{
	struct bench bench = { site, .take = take_snapshots, .between = migrate,
			       .expected_flags = PMCD_MIGRATED };
	char cpus[32];
	int result;

	conclude(outcome, NOTE, "not tried: there is no other CPU");
	if (site->other_cpu < 0 || !follows_threads(outcome))
		return;
	move_to_cpu(site->cpu);
	snprintf(cpus, sizeof(cpus), "%d,%d", site->cpu, site->other_cpu);
	result = pmcd_open(&bench.set, "instructions",
			   &(struct pmcd_options){ sizeof(struct pmcd_options), .cpus = cpus });
	if (result)
		conclude(outcome, result == -EOPNOTSUPP ? NOTE : PROBLEM, "not tried: %s",
			 pmcd_error());
	else
		judge(&bench, outcome);
}

/* Sleeps long enough for the deepest idle state, which may cut the counters' power. */
static void idle(struct bench *bench __attribute__((unused)), int part)
{
	if (part % 2)
		usleep(IDLE_US);
}

static void count_over_idle(const struct site *site, struct outcome *outcome)
{
	struct bench bench = { site, .take = take_snapshots, .between = idle,
			       .expected_flags = PMCD_SWITCHED };

	if (prepare(&bench, "instructions", outcome))
		judge(&bench, outcome);
}

static double now_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1e9 + time.tv_nsec;
}

/* Returns whether all reads worked. */
static bool time_reads(struct pmcd *set, double *ns, double *counted)
{
	for (int i = 0; i < SAMPLES; i++) {
		uint64_t first, last;
		double start = now_ns(), took;

		if (pmcd_read(set, &first))
			return false;
		for (int reads = 0; reads < READS; reads++)
			if (pmcd_read(set, &last))
				return false;
		took = (now_ns() - start) / READS;
		if (!i || took < *ns) {
			*ns = took;
			*counted = (double)(last - first) / READS;
		}
	}
	return true;
}

static void measure_cost(const struct site *site, struct outcome *outcome)
{
	struct bench bench = { site };
	double ns = 0, cycles = 0;

	if (!prepare(&bench, "cycles", outcome))
		return;
	if (!time_reads(bench.set, &ns, &cycles))
		conclude(outcome, PROBLEM, "%s", pmcd_error());
	else if (pmcd_properties(bench.set) & PMCD_READS_BY_SYSCALL)
		conclude(outcome, GOOD, "%.0f ns, by system call", ns);
	else
		conclude(outcome, cycles ? GOOD : PROBLEM, "%.1f ns, and %.1f cycles", ns, cycles);
}

const struct experiment experiments[] = {
	{ "full_inline",	"inline",		count_inline },
	{ "full_syscall",	"by system call",	count_by_syscall },
	{ "full_perf",		"beside perf",		count_beside_perf },
	{ "full_switches",	"over switches",	count_over_switches },
	{ "full_migrations",	"over migrations",	count_over_migrations },
	{ "full_idle",		"over idle",		count_over_idle },
	{ "full_cost",		"cost of a read",	measure_cost },
	{ }
};
