// SPDX-License-Identifier: MIT
/*
 * Takes the samples of one pass. In each round every row takes a few, so that a drift of the
 * machine falls on all alike, and yet most samples find their caches warm.
 */
#define _GNU_SOURCE
#include <pmcdirect_text.h>
#include <sys/resource.h>

#include "lib/base/clock.h"
#include "lib/base/extras.h"
#include "lib/bench/bench.h"
#include "lib/bench/unwinder.h"

#define MS			1000000ULL

#define FEWEST_SAMPLES		11
#define SAMPLING_TIME		(1000 * MS)
#define DEFAULT_WARMUPS		16
#define WARMING_TIME		(100 * MS)
#define OVERHEAD_SAMPLES	401
#define SAMPLES_IN_TURN		5
#define FEWEST_ROUNDS		20

/*
 * A clock advances in steps, of up to 50 ns on common boards, and the cost of a read varies. So a
 * batch grows until it lasts this many nanoseconds, and so many times as long as the reads.
 */
#define SHORTEST_SAMPLE		4000
#define OVER_READS		8
#define LARGEST_BATCH		65536

/* Samples of the whole machine's events take milliseconds, so there are fewer of them. */
#define LARGEST_MACHINE_BATCH	(1U << 26)
#define MACHINE_SAMPLING_TIME	(300 * MS)
#define MACHINE_WARMUPS		4

/*
 * A neighbour on the core can slow everything down for tens of milliseconds. The rounds are spread
 * over at least this time, so that one such burst does not decide the median.
 */
#define SHORTEST_PASS		(80 * MS)

#define PROGRESS_AFTER		(500 * MS)
#define PROGRESS_EVERY		(200 * MS)

void pmcd_begin_progress(struct pmcd_bench_run *run)
{
	if (!(run->options.flags & PMCD_BENCH_QUIET) && isatty(STDERR_FILENO))
		run->progress_at = pmcd_clock_now() + PROGRESS_AFTER;
}

void pmcd_end_progress(struct pmcd_bench_run *run)
{
	if (run->progress_shown)
		fputs("\r\033[K", stderr);
}

static void show_progress(struct pmcd_bench_run *run, const struct pmcd_job *job)
{
	if (!run->progress_at || !job->row || pmcd_clock_now() < run->progress_at)
		return;
	fputc('\r', stderr);
	pmcd_put_plain(stderr, job->row->name, 0);
	fprintf(stderr, ": pass %td, sample %u", run->pass - run->results->plan.passes + 1,
		job->nr_samples);
	if (run->options.samples)
		fprintf(stderr, " of %u", run->options.samples);
	fputs("\033[K", stderr);
	fflush(stderr);
	run->progress_at = pmcd_clock_now() + PROGRESS_EVERY;
	run->progress_shown = true;
}

static bool has_timing(const struct pmcd_bench_run *run)
{
	for_each_in(column, run->pass->columns, run->pass->count)
		if (pmcd_is_timing(&run->results->plan.columns[*column]))
			return true;
	return false;
}

static uint64_t time_sample(const struct pmcd_bench_run *run, const struct pmcd_job *job)
{
	uint64_t start = pmcd_clock_now(), counts[PMCD_MAX_EVENTS];

	pmcd_take_sample(run, job, counts);
	return pmcd_clock_now() - start;
}

static uint64_t shortest_sample(const struct pmcd_bench_run *run)
{
	const struct pmcd_job empty = { pmcd_bench__nothing, .batch = 1 };
	uint64_t least = UINT64_MAX;

	for (int i = 0; i < SAMPLES_IN_TURN; i++) {
		uint64_t lasted = OVER_READS * time_sample(run, &empty);

		least = lasted < least ? lasted : least;
	}
	return least > SHORTEST_SAMPLE ? least : SHORTEST_SAMPLE;
}

static long count_faults(void)
{
	struct rusage usage = { };

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_minflt + usage.ru_majflt;
}

/*
 * Doubles the batch whenever a sample is shorter than @shortest, and then begins anew. The first
 * sample proves nothing, since it finds the caches cold.
 */
static void warm_up(struct pmcd_bench_run *run, struct pmcd_job *job, uint64_t shortest)
{
	unsigned int most = job->row && run->options.warmups ? run->options.warmups :
							       DEFAULT_WARMUPS;
	uint64_t end = run->options.warmups ? UINT64_MAX : pmcd_clock_now() + WARMING_TIME;
	unsigned int fewest = shortest ? 2 : 1, done = 0;

	while (done < fewest || (done < most && pmcd_clock_now() < end)) {
		long faults = count_faults();
		uint64_t lasted = time_sample(run, job);

		job->faults = (double)(count_faults() - faults) / job->batch;
		done++;
		if (lasted < shortest && job->batch < LARGEST_BATCH) {
			job->batch *= 2;
			done = 0;
		}
		show_progress(run, job);
	}
}

/* Only a preemption makes a sample seem longer than it is, so several in a row have to last. */
static void lengthen_batch(struct pmcd_bench_run *run, struct pmcd_job *job)
{
	uint64_t shortest = pmcd_rough_ns(run->set) * 3 / 2, lasted;

	shortest = shortest > SHORTEST_SAMPLE ? shortest : SHORTEST_SAMPLE;
	for (int done = 0; done < MACHINE_WARMUPS && job->batch < LARGEST_MACHINE_BATCH; done++) {
		lasted = time_sample(run, job);
		if (lasted < shortest) {
			job->batch *= 2;
			done = -1;
		} else if (done && lasted > WARMING_TIME) {
			break;
		}
		show_progress(run, job);
	}
}

/* Jobs that are sampled alike share a baseline, whose error then drops out of their difference. */
static void find_baseline(struct pmcd_bench_run *run, struct pmcd_job *job)
{
	struct pmcd_job *jobs = run->results->jobs, *end = jobs + run->nr_jobs;
	struct pmcd_job *baseline = jobs + run->results->nr_rows + NR_CHAINS;

	job->is_split &= job->batch > 1;
	while (baseline < end && (baseline->function != job->bare ||
				  baseline->batch != job->batch ||
				  baseline->is_split != job->is_split))
		baseline++;
	if (baseline == end)
		jobs[run->nr_jobs++] = (struct pmcd_job){
			job->bare, .batch = job->batch, .is_split = job->is_split,
			.wanted = OVERHEAD_SAMPLES
		};
	job->baseline = baseline;
}

/* The chains take no samples in a pass whose events they do not concern. */
static void add_chains(struct pmcd_bench_run *run, uint64_t shortest)
{
	struct pmcd_job *chains = run->results->jobs + run->results->nr_rows;

	chains[SHORT_CHAIN] = (struct pmcd_job){
		pmcd_short_chain, .bare = pmcd_bench__nothing, .batch = 1,
		.wanted = shortest ? OVERHEAD_SAMPLES : 0
	};
	if (shortest) {
		warm_up(run, &chains[SHORT_CHAIN], shortest);
		find_baseline(run, &chains[SHORT_CHAIN]);
	}
	chains[LONG_CHAIN] = chains[SHORT_CHAIN];
	chains[LONG_CHAIN].function = pmcd_long_chain;
}

/* Whoever gives both numbers has fixed how often the function is called. */
static bool may_choose_batch(const struct pmcd_bench_options *options)
{
	return !options->batch && !(options->samples && options->warmups);
}

/* Warms each row up, chooses its batch, and adds the jobs that measure the overhead. */
void pmcd_warm_up(struct pmcd_bench_run *run)
{
	const struct pmcd_bench_options *options = &run->options;
	uint64_t shortest = has_timing(run) && !run->is_of_machine ? shortest_sample(run) : 0;
	bool chooses = (shortest || run->is_of_machine) && may_choose_batch(options);

	run->nr_jobs = run->results->nr_rows + NR_CHAINS;
	for_each_in(job, run->results->jobs, run->results->nr_rows) {
		const struct pmcd_job *first = &run->results->jobs[job->first];

		job->wanted = options->samples ?: DEFAULT_SAMPLES;
		job->batch = options->batch ?: 1;
		job->is_split = chooses && job->setup;
		job->baseline = NULL;
		if (run->is_of_machine) {
			if (chooses)
				lengthen_batch(run, job);
			else
				warm_up(run, job, 0);
			continue;
		}
		/* Setups and reads take most of a split sample's time, so it has to be longer. */
		warm_up(run, job, !chooses ? 0 : job->is_split ? 4 * shortest : shortest);
		if (job->batch <= 2 * first->batch && first->batch <= 2 * job->batch)
			job->batch = first->batch;
		find_baseline(run, job);
	}
	add_chains(run, shortest);
}

/* Whether the job has done its share of the first @round of @rounds, in samples or in time. */
static bool has_kept_pace(const struct pmcd_bench_run *run, const struct pmcd_job *job,
			  uint64_t round, uint64_t rounds)
{
	uint64_t done = job->nr_samples * rounds;

	if (done >= job->wanted * round)
		return true;
	if (run->is_of_machine && may_choose_batch(&run->options))
		return done >= FEWEST_SAMPLES * round &&
		       job->spent * rounds >= MACHINE_SAMPLING_TIME * round;
	return !run->options.samples && done >= FEWEST_SAMPLES * round &&
	       job->spent * rounds >= SAMPLING_TIME * round;
}

/* Neither the clock nor the machine's events flag a switch, so the kernel is asked at each turn. */
static long count_preemptions(const struct pmcd_bench_run *run)
{
	struct rusage usage = { };

	if (pmcd_properties(run->set) & PMCD_TIME_ONLY || run->is_of_machine)
		getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nivcsw;
}

static void take_turn(struct pmcd_bench_run *run, struct pmcd_job *job, uint64_t round,
		      uint64_t rounds, uint64_t earliest)
{
	uint64_t start, counts[PMCD_MAX_EVENTS];
	unsigned int first = job->nr_samples;
	long preemptions;

	/* Any other way of waiting would cool the caches, or retrain the branch predictor. */
	while (job->row && pmcd_clock_now() < earliest)
		pmcd_take_sample(run, job, counts);
	preemptions = count_preemptions(run);
	start = pmcd_clock_now() - job->spent;
	while (!has_kept_pace(run, job, round, rounds)) {
		job->flags[job->nr_samples] = pmcd_take_sample(run, job, counts);
		for (size_t i = 0; i < run->pass->count; i++)
			job->counts[i * job->wanted + job->nr_samples] = counts[i];
		job->nr_samples++;
		show_progress(run, job);
		job->spent = pmcd_clock_now() - start;
	}
	if (count_preemptions(run) != preemptions)
		while (first < job->nr_samples)
			job->flags[first++] |= PMCD_SWITCHED;
}

/* In any fixed order, a steady drift would always favour the same row. */
static void shuffle(unsigned int *order, unsigned int count, unsigned short seed[3])
{
	for (unsigned int i = 0; i < count; i++) {
		unsigned int chosen = nrand48(seed) % (i + 1);

		order[i] = order[chosen];
		order[chosen] = i;
	}
}

int pmcd_sample_in_turns(struct pmcd_bench_run *run)
{
	unsigned int rounds = (run->options.samples ?: DEFAULT_SAMPLES) / SAMPLES_IN_TURN;
	bool is_paced = !run->options.samples && !run->options.batch && has_timing(run) &&
			!run->is_of_machine;
	uint64_t start = pmcd_clock_now(), span = is_paced ? SHORTEST_PASS : 0;
	unsigned short seed[3] = { 1, 2, 3 };

	for_each_in(job, run->results->jobs, run->nr_jobs)
		if (job->wanted && pmcd_alloc_samples(run, job))
			return -ENOMEM;
	rounds = rounds > FEWEST_ROUNDS ? rounds : FEWEST_ROUNDS;
	for (unsigned int round = 1; round <= rounds; round++) {
		shuffle(run->order, run->nr_jobs, seed);
		pmcd_note_cpu(&run->surroundings);
		for_each_in(next, run->order, run->nr_jobs)
			take_turn(run, &run->results->jobs[*next], round, rounds,
				  start + span * (round - 1) / rounds);
	}
	return 0;
}
