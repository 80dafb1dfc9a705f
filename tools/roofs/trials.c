// SPDX-License-Identifier: MIT
/*
 * Times the loops in several threads at once. A trial has a fixed time and not a fixed amount of
 * work, so that a slow machine takes no longer, and fast cores do not wait for slow ones.
 */
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

#include "base/util.h"
#include "lib/plan/plan.h"
#include "roofs/trials.h"

#define NR_TRIALS	15
#define TRIAL_SECONDS	0.015
#define ALIGNMENT	4096
/* Arrays that lie a multiple of a large power of two apart would compete for the same sets. */
#define PADDING		(17 * 64 / sizeof(double))

struct trial {
	double began;
	double ended;
	double on_cpu;
	double work;
};

/* @cpu is -1 where the scheduler chooses. @length is that of one of the three arrays. */
struct worker {
	pthread_t thread;
	const struct loops *loops;
	pthread_barrier_t *barrier;
	int cpu;
	size_t length;
	struct trial done[NR_TRIALS][NR_LOOPS];
};

static double seconds_of(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

/* Each trial goes on at @next, where the last one ended, so that it finds nothing in a cache. */
static struct trial run_one(const struct worker *worker, enum loop loop, double *arrays,
			    size_t *next)
{
	struct trial trial = { .on_cpu = -seconds_of(CLOCK_THREAD_CPUTIME_ID) };
	size_t stride = worker->length + PADDING;

	trial.began = seconds_of(CLOCK_MONOTONIC);
	do {
		/* On some machines, reading the clock takes a slow system call. */
		for (int i = 0; i < 8; i++) {
			double *a = arrays + *next;

			trial.work += worker->loops->run[loop](a, a + stride, a + 2 * stride);
			*next = loop == ARITHMETIC ? *next : (*next + CHUNK) % worker->length;
		}
		trial.ended = seconds_of(CLOCK_MONOTONIC);
	} while (trial.ended < trial.began + TRIAL_SECONDS);
	trial.on_cpu += seconds_of(CLOCK_THREAD_CPUTIME_ID);
	return trial;
}

static void *work(void *context)
{
	struct worker *worker = context;
	size_t count = 3 * (worker->length + PADDING), next = 0;
	double *arrays;
	cpu_set_t one;

	if (worker->cpu >= 0) {
		CPU_ZERO(&one);
		CPU_SET(worker->cpu, &one);
		sched_setaffinity(0, sizeof(one), &one);
	}
	if (posix_memalign((void **)&arrays, ALIGNMENT, count * sizeof(*arrays)))
		errx(failure_status(), "there is no memory for the arrays: give a smaller --size");
	/* The thread that first touches a page gets it from its own node. */
	for (size_t i = 0; i < count; i++)
		arrays[i] = 1;

	/* The loops take turns, so that a passing disturbance spoils only a few trials of each. */
	for (int i = 0; i < NR_TRIALS; i++) {
		for (enum loop loop = 0; loop < NR_LOOPS; loop++) {
			pthread_barrier_wait(worker->barrier);
			worker->done[i][loop] = run_one(worker, loop, arrays, &next);
		}
	}
	pthread_barrier_wait(worker->barrier);
	free(arrays);
	return NULL;
}

/* A trial lasts from the first thread's start to the last one's end. */
static void find_best(struct trials *trials, const struct worker *workers, enum loop loop)
{
	double share = 0;

	for (int i = 0; i < NR_TRIALS; i++) {
		struct trial all = { INFINITY };
		double seconds;

		for_each_in(worker, workers, trials->nr_threads) {
			all.began = fmin(all.began, worker->done[i][loop].began);
			all.ended = fmax(all.ended, worker->done[i][loop].ended);
			all.on_cpu += worker->done[i][loop].on_cpu;
			all.work += worker->done[i][loop].work;
		}
		seconds = all.ended - all.began;
		if (all.work / seconds > trials->best[loop]) {
			trials->best[loop] = all.work / seconds;
			share = all.on_cpu / seconds / trials->nr_threads;
		}
	}
	trials->share = fmin(trials->share, share);
}

void run_trials(struct trials *trials)
{
	struct worker *workers = must(calloc(trials->nr_threads, sizeof(*workers)));
	size_t unit = 3 * sizeof(double) * trials->nr_threads;
	size_t length = (trials->bytes / unit / CHUNK ?: 1) * CHUNK;
	/* With CPUs to spare, the scheduler knows best which are idle, fast, and not siblings. */
	bool pins = (int)trials->nr_threads == CPU_COUNT(&trials->cpus);
	pthread_barrier_t barrier;
	int cpu = -1, failure;

	trials->bytes = length * unit;
	must_work(!pthread_barrier_init(&barrier, NULL, trials->nr_threads));
	for_each_in(worker, workers, trials->nr_threads) {
		cpu += pins;
		while (pins && !CPU_ISSET(cpu, &trials->cpus))
			cpu++;
		*worker = (struct worker){ .loops = &trials->loops, &barrier, cpu, length };
		failure = pthread_create(&worker->thread, NULL, work, worker);
		if (failure)
			errx(failure_status(), "cannot start a thread: %s", strerror(failure));
	}
	for_each_in(worker, workers, trials->nr_threads)
		pthread_join(worker->thread, NULL);
	trials->share = 1;
	for (enum loop loop = 0; loop < NR_LOOPS; loop++)
		find_best(trials, workers, loop);
	pthread_barrier_destroy(&barrier);
	free(workers);
}
