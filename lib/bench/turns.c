// SPDX-License-Identifier: MIT
/*
 * Takes the samples of one pass. In each round every row takes a few, so that a drift of the
 * machine falls on all alike, and yet most samples find their caches warm.
 */
#include <errno.h>
#include <pmcdirect_text.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "lib/bench/sample.h"
#include "lib/bench/turns.h"
#include "lib/bench/unwinder.h"

#define MS			1000000LL

#define FEWEST_SAMPLES		11
#define SAMPLING_TIME		(1000 * MS)
#define DEFAULT_WARMUPS		16
#define WARMING_TIME		(100 * MS)
#define OVERHEAD_SAMPLES	201
#define SAMPLES_IN_TURN		5
#define FEWEST_ROUNDS		20

#define PROGRESS_AFTER		(500 * MS)
#define PROGRESS_EVERY		(200 * MS)

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

void pmcd_begin_progress(struct pmcd_pass *pass)
{
	if (!(pass->options.flags & PMCD_BENCH_QUIET) && isatty(STDERR_FILENO))
		pass->progress_at = now() + PROGRESS_AFTER;
}

void pmcd_end_progress(struct pmcd_pass *pass)
{
	if (pass->progress_shown)
		fputs("\r\033[K", stderr);
}

static void show_progress(struct pmcd_pass *pass, const struct pmcd_bench_stats *stats)
{
	if (!pass->progress_at || now() < pass->progress_at)
		return;
	fputc('\r', stderr);
	pmcd_put_plain(stderr, stats->name, 0);
	fprintf(stderr, ": pass %u, sample %u", pass->number + 1, stats->nr_samples);
	if (pass->options.samples)
		fprintf(stderr, " of %u", pass->options.samples);
	fputs("\033[K", stderr);
	fflush(stderr);
	pass->progress_at = now() + PROGRESS_EVERY;
	pass->progress_shown = true;
}

/* Returns the row's statistics for the first event of this pass. Its other events follow. */
static struct pmcd_bench_stats *stats_of(const struct pmcd_pass *pass, unsigned int row)
{
	return pmcd_stats_of(pass->results, row, pass->first);
}

static int measure_overhead(const struct pmcd_pass *pass, unsigned int row)
{
	struct pmcd_bench_stats *stats = stats_of(pass, row);
	unsigned int nr_events = pmcd_nr_events(pass->set);
	uint64_t counts[PMCD_MAX_EVENTS];

	for (unsigned int event = 0; event < nr_events; event++)
		stats[event].overhead = row && !pass->rows[row].bare ?
					stats_of(pass, 0)[event].overhead : UINT64_MAX;
	if (stats->overhead != UINT64_MAX)
		return 0;

	for (int i = 0; i < OVERHEAD_SAMPLES; i++) {
		if (pmcd_take_sample(pass->set, pass->rows[row].bare ?: pmcd_bench__nothing, NULL,
				     pass->options.batch, counts) & PMCD_INVALID)
			continue;
		for (unsigned int event = 0; event < nr_events; event++)
			if (counts[event] < stats[event].overhead)
				stats[event].overhead = counts[event];
	}
	return stats->overhead == UINT64_MAX ? -EIO : 0;
}

static unsigned int sample_row(const struct pmcd_pass *pass, unsigned int index, uint64_t *counts)
{
	const struct pmcd_row *row = &pass->rows[index];

	if (pass->options.nr_values)
		*pass->options.value = row->value;
	if (row->setup)
		row->setup(row->argument);
	return pmcd_take_sample(pass->set, row->function, row->argument, pass->options.batch,
				counts);
}

static void warm_up(struct pmcd_pass *pass, unsigned int row)
{
	int64_t end = now() + WARMING_TIME;
	uint64_t counts[PMCD_MAX_EVENTS];

	for (unsigned int i = 0; i < (pass->options.warmups ?: DEFAULT_WARMUPS); i++) {
		sample_row(pass, row, counts);
		show_progress(pass, stats_of(pass, row));
		if (!pass->options.warmups && now() > end)
			break;
	}
}

/* Whether the row has done its share of the first @round of @rounds, in samples or in time. */
static bool has_kept_pace(const struct pmcd_pass *pass, const struct pmcd_turn *turn,
			  uint64_t round, uint64_t rounds)
{
	uint64_t done = stats_of(pass, turn->row)->nr_samples * rounds;

	if (done >= (pass->options.samples ?: DEFAULT_SAMPLES) * round)
		return true;
	return !pass->options.samples && done >= FEWEST_SAMPLES * round &&
	       turn->spent * rounds >= SAMPLING_TIME * round;
}

static void take_turn(struct pmcd_pass *pass, struct pmcd_turn *turn, uint64_t round,
		      uint64_t rounds)
{
	struct pmcd_bench_stats *stats = stats_of(pass, turn->row);
	uint64_t counts[PMCD_MAX_EVENTS];
	int64_t start = now() - turn->spent;

	while (!has_kept_pace(pass, turn, round, rounds)) {
		unsigned int flags = sample_row(pass, turn->row, counts);

		for (unsigned int event = 0; event < pmcd_nr_events(pass->set); event++) {
			((uint64_t *)stats[event].counts)[stats[event].nr_samples] = counts[event];
			((uint32_t *)stats[event].flags)[stats[event].nr_samples++] = flags;
		}
		show_progress(pass, stats);
		turn->spent = now() - start;
	}
}

/* In any fixed order, a steady drift would always favour the same row. */
static void shuffle(struct pmcd_turn *turns, unsigned int count, unsigned short seed[3])
{
	for (; count > 1; count--) {
		struct pmcd_turn *chosen = &turns[nrand48(seed) % count], last = turns[count - 1];

		turns[count - 1] = *chosen;
		*chosen = last;
	}
}

int pmcd_sample_in_turns(struct pmcd_pass *pass)
{
	unsigned int rounds = (pass->options.samples ?: DEFAULT_SAMPLES) / SAMPLES_IN_TURN;
	unsigned int nr_rows = pass->results->nr_rows;
	unsigned short seed[3] = { 1, 2, 3 };

	for (unsigned int row = 0; row < nr_rows; row++) {
		int err = measure_overhead(pass, row);

		if (err)
			return err;
		pass->turns[row] = (struct pmcd_turn){ row };
		warm_up(pass, row);
	}

	rounds = rounds > FEWEST_ROUNDS ? rounds : FEWEST_ROUNDS;
	for (unsigned int round = 1; round <= rounds; round++) {
		shuffle(pass->turns, nr_rows, seed);
		pmcd_note_cpu(&pass->surroundings);
		for (unsigned int i = 0; i < nr_rows; i++)
			take_turn(pass, &pass->turns[i], round, rounds);
	}
	return 0;
}
