// SPDX-License-Identifier: MIT
/* Finds out whether the measured functions hand work to other threads, and then counts those. */
#include <glob.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>

#include "lib/bench/bench.h"
#include "lib/bench/unwinder.h"

/* A worker that has finished gets so many nanoseconds to fall asleep. */
#define GRACE		200000
/* Threads that wait by spinning, as OpenMP's do, get so many ticks to give that up. */
#define PATIENCE	50
/* A worker needs less CPU time than this to fall asleep. */
#define LAST_STEPS	20000
/* A worker may be early or late by chance, so it has to be late in some of several calls. */
#define TRIES		5
#define FEWEST_LATE	2

#define MOST_CLOCKS	256
#define THREADS		"/proc/self/task/"
/* This is how Linux numbers the clock of a thread's CPU time. */
#define CLOCK_OF(tid)	((clockid_t)(~(unsigned int)(tid) << 3 | 6))

static int64_t read_clock(clockid_t clock)
{
	struct timespec time = { };

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

struct pmcd_others pmcd_note_others(void)
{
	int64_t before = read_clock(CLOCK_THREAD_CPUTIME_ID);
	int64_t all = read_clock(CLOCK_PROCESS_CPUTIME_ID);
	int64_t after = read_clock(CLOCK_THREAD_CPUTIME_ID);
	struct rusage children = { };

	getrusage(RUSAGE_CHILDREN, &children);
	return (struct pmcd_others){ all - after, all - before, children.ru_minflt };
}

/* Linux adds a running thread's time to that of the process only at its next tick. */
static struct pmcd_others note_after_tick(void)
{
	struct timespec tick = { };
	struct stat threads;

	/* That folder has two links, and one for each thread. */
	if (stat(THREADS, &threads) || threads.st_nlink > 3) {
		clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
		nanosleep(&tick, NULL);
	}
	return pmcd_note_others();
}

/* A child process counts too, once it has been waited for. */
bool pmcd_others_have_run(struct pmcd_others since)
{
	struct pmcd_others now = note_after_tick();

	return now.least > since.most || now.childrens_faults != since.childrens_faults;
}

/* The caller is one of the threads that are not asleep. */
static bool others_want_to_run(void)
{
	unsigned int awake = 0;
	glob_t threads;
	char state[8];

	if (glob(THREADS "*/status", GLOB_NOSORT, NULL, &threads))
		return false;
	for_each_in(path, threads.gl_pathv, threads.gl_pathc)
		awake += pmcd_read_line(*path, "State:\t", state, sizeof(state)) &&
			 strchr("RD", *state);
	globfree(&threads);
	return awake > 1;
}

/* On a loaded machine, a busy thread may have to wait some ticks for a CPU. */
static bool others_stay_busy(void)
{
	struct pmcd_others since;
	int ticks = 0;

	nanosleep(&(struct timespec){ 0, GRACE }, NULL);
	since = pmcd_note_others();
	do {
		if (note_after_tick().least > since.most + GRACE / 2)
			return true;
	} while (++ticks < PATIENCE && others_want_to_run());
	return false;
}

static bool others_come_to_rest(void)
{
	for (int i = 0; i < PATIENCE; i++)
		if (!others_stay_busy())
			return true;
	return false;
}

/* Unlike the clock of the process, that of a thread is exact while it runs. */
static size_t find_clocks_of_others(clockid_t clocks[MOST_CLOCKS])
{
	pid_t self = syscall(SYS_gettid);
	size_t count = 0;
	glob_t threads;

	if (glob(THREADS "*", GLOB_NOSORT, NULL, &threads))
		return 0;
	for_each_in(path, threads.gl_pathv, threads.gl_pathc) {
		pid_t tid = atoi(*path + strlen(THREADS));

		if (tid != self && count < MOST_CLOCKS)
			clocks[count++] = CLOCK_OF(tid);
	}
	globfree(&threads);
	return count;
}

static int64_t sum_of(const clockid_t *clocks, size_t count)
{
	int64_t sum = 0;

	while (count)
		sum += read_clock(clocks[--count]);
	return sum;
}

/* Whether other threads stay busy after the job's calls, or do most of their work only then. */
static bool work_goes_on(const struct pmcd_bench_run *run, const struct pmcd_job *job)
{
	clockid_t clocks[MOST_CLOCKS];
	size_t count = find_clocks_of_others(clocks);
	uint64_t counts[PMCD_MAX_EVENTS];
	int late = 0;

	for (int i = 0; i < TRIES && late < FEWEST_LATE; i++) {
		int64_t start = sum_of(clocks, count), end;

		pmcd_take_sample(run, job, counts);
		end = sum_of(clocks, count);
		/* The sum falls if a thread has ended. */
		late += others_stay_busy() ||
			sum_of(clocks, count) - end > 2 * llabs(end - start) + LAST_STEPS;
	}
	return late == FEWEST_LATE;
}

/* Work that goes on after a call would be counted for whichever case comes next. */
static void check_that_work_ends(struct pmcd_bench_run *run)
{
	uint64_t counts[PMCD_MAX_EVENTS];

	for_each_in(job, run->results->jobs, run->results->nr_rows) {
		struct pmcd_others since = pmcd_note_others();

		pmcd_take_sample(run, job, counts);
		if (!pmcd_others_have_run(since) || !work_goes_on(run, job))
			continue;
		run->doubt = pmcd_bench_warn(run->results, "other threads stay busy after '%.80s' "
			"returns, so only time gets a verdict: wait for their work, and let them "
			"sleep, as OMP_WAIT_POLICY=passive does", job->row->name);
		return;
	}
}

/*
 * Call this when other threads have run. Returns whether the run's set now counts them too.
 * If not, the run has a doubt, and its set is NULL if even the old one could not be opened again.
 */
bool pmcd_count_other_threads(struct pmcd_bench_run *run)
{
	struct pmcd_options everyone = { sizeof(everyone), PMCD_CHILDREN, PMCD_SCOPE_PROCESS };

	if (!others_come_to_rest()) {
		run->doubt = pmcd_bench_warn(run->results, "other threads are busy by themselves, "
			"so only the caller's work is counted, and only time gets a verdict: stop "
			"them, or give PMCD_BENCH_ONE_THREAD if the cases do not use them");
		return false;
	}
	pmcd_close(run->set);
	if (!pmcd_open(&run->set, run->pass->list, &everyone)) {
		check_that_work_ends(run);
		return true;
	}
	run->doubt = pmcd_bench_warn(run->results, "other threads did work that is not counted, so "
				     "only time gets a verdict: %s", pmcd_error());
	pmcd_open(&run->set, run->pass->list, NULL);
	return false;
}
