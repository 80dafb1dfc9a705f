// SPDX-License-Identifier: MIT
/* Counts the runs of the commands in turns, or the intervals of one. */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/util.h"
#include "stat/runs.h"

#define PROGRESS_AFTER	(SECOND / 2)
#define PROGRESS_EVERY	(SECOND / 5)

static void store_time(struct results *results, const struct pmcd_pass *pass, unsigned int run,
		       enum time_kind kind, uint64_t nanoseconds)
{
	const struct pmcd_plan *plan = results->report.plan;

	store_sample(&results->times[kind], (size_t)run * plan->nr_passes + (pass - plan->passes),
		     nanoseconds);
}

/* Stores what was counted since the last reading, as that pass of the run in progress. */
static void take_reading(struct job *job, struct results *results, const struct pmcd_pass *pass,
			 unsigned int run)
{
	uint64_t *earlier = job->totals, time = now();

	job->totals = must(calloc(job->sets.nr_subjects, PMCD_MAX_EVENTS * sizeof(*job->totals)));
	if (!read_sets(&job->sets, job->totals) && !results->fault)
		results->fault = must(strdup(pmcd_error()));
	results->properties |= properties_of(&job->sets);
	if (results->properties & PMCD_CUT_SHORT)
		results->fault = "a set-user-ID or unreadable program ran, and was not counted: "
				 "count as the user that it runs as, or use -a";

	for (size_t subject = 0; earlier && subject < job->sets.nr_subjects; subject++)
		for (size_t i = 0, at = subject * PMCD_MAX_EVENTS; i < pass->count; i++)
			store_sample(&results->rows[subject]->series[pass->columns[i]], run,
				     MAX(job->totals[at + i], earlier[at + i]) - earlier[at + i]);
	store_time(results, pass, run, ELAPSED, time - job->read_at);
	job->read_at = time;
	free(earlier);
}

/* Returns the time at which the run has to end. */
static uint64_t begin_run(struct job *job, struct results *results, const struct pmcd_pass *pass,
			  unsigned int run)
{
	const struct request *request = &job->request;
	uint64_t start;

	take_reading(job, results, pass, run);
	start = job->read_at;
	start_command(&job->runner, results->command);
	if (request->delay) {
		if (wait_until(&job->runner, results, start + request->delay))
			results->fault = "the run ended before counting began: give -D less";
		take_reading(job, results, pass, run);
	}
	return request->timeout ? start + request->timeout : UINT64_MAX;
}

static uint64_t nanoseconds_in(struct timeval time)
{
	return time.tv_sec * SECOND + time.tv_usec * 1000ULL;
}

static void count_pass(struct job *job, struct results *results, const struct pmcd_pass *pass)
{
	unsigned int run = results->nr_runs;

	wait_until(&job->runner, results, begin_run(job, results, pass, run));
	take_reading(job, results, pass, run);
	end_command(&job->runner, results);
	store_time(results, pass, run, USER, nanoseconds_in(job->runner.usage.ru_utime));
	store_time(results, pass, run, SYSTEM, nanoseconds_in(job->runner.usage.ru_stime));
}

/* Runs the command once for each pass. Returns whether there may be more runs. */
static bool count_run(struct job *job, struct results *results)
{
	bool is_first = results == job->results && !results->nr_runs, failed = false;

	for_each_pass(pass, &job->plan) {
		open_sets(&job->sets, pass->list);
		if ((!is_first || pass != job->plan.passes) && is_stopped_already(&job->runner))
			return false;
		count_pass(job, results, pass);
		/* Part of a run would spoil the mean of whole ones, or differ from other passes. */
		if (job->runner.stopped_by && (!is_first || job->plan.nr_passes > 1))
			return false;
		failed |= results->status;
		if (results->fault)
			break;
	}
	results->nr_runs++;
	results->nr_failed += failed;
	return !results->fault && !job->runner.stopped_by;
}

static void show_progress(uint64_t start, uint64_t *next, size_t done, size_t all)
{
	uint64_t time = now();

	if (!done || time < *next)
		return;
	fprintf(stderr, "run %zu of %zu, about %.0f s left\033[K\r", done + 1, all,
		(double)(time - start) / SECOND / done * (all - done));
	fflush(stderr);
	*next = time + PROGRESS_EVERY;
}

void count_runs(struct job *job)
{
	size_t count = job->nr_commands, all = job->request.runs * count;
	uint64_t start = now(), first = isatty(STDERR_FILENO) ? start + PROGRESS_AFTER : UINT64_MAX;
	uint64_t next = first;

	for (size_t done = 0; done < all; done++) {
		/* Every other round goes backwards, so that no command always follows another. */
		size_t turn = done / count % 2 ? count - 1 - done % count : done % count;

		show_progress(start, &next, done, all);
		if (!count_run(job, &job->results[turn]))
			break;
	}
	if (next != first)
		fputs("\033[K", stderr);

	for (struct results *results = job->results; results < job->results + count; results++) {
		if (!results->nr_runs)
			results->fault = "counting was stopped before one whole run was over";
		results->nr_runs = results->nr_runs ?: 1;
	}
}

void count_intervals(struct job *job, void (*report)(struct job *job))
{
	uint64_t interval = job->request.interval, deadline, start;
	unsigned int left = job->request.nr_intervals;
	struct results *results = job->results;
	bool ended;

	open_sets(&job->sets, job->plan.passes->list);
	deadline = begin_run(job, results, job->plan.passes, 0);
	start = job->read_at;
	results->nr_runs = 1;
	do {
		uint64_t next = start + (results->at / interval + 1) * interval;

		ended = wait_until(&job->runner, results, MIN(next, deadline));
		take_reading(job, results, job->plan.passes, 0);
		results->at = MAX(job->read_at - start, 1);
		results->has_ended = ended && *results->command;
		report(job);
	} while (!ended && job->read_at < deadline && (!left || --left));
	end_command(&job->runner, results);
}
