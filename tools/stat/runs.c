// SPDX-License-Identifier: MIT
/* Counts the runs of the commands in turns, or the intervals of one. */
#include <sys/param.h>
#include <sys/prctl.h>

#include "base/saving.h"
#include "base/util.h"
#include "stat/runs.h"

#define PROGRESS_AFTER	(SECOND / 2)
#define PROGRESS_EVERY	(SECOND / 5)
/* How often we look at attached tasks, and let perf's sets look at what programs have run. */
#define CHECK_INTERVAL	(SECOND / 100)

static void switch_meter(struct job *job, struct results *results, bool is_on)
{
	read_meter(&job->meter, results);
	job->meter.is_on = is_on;
}

/* The program goes on only after the answer, so the reading is of the right instant. */
static void obey(struct job *job, struct results *results)
{
	enum order order = next_order(&job->control);

	if (order == ENABLE || order == DISABLE)
		switch_meter(job, results, order == ENABLE);
	if (order)
		acknowledge(&job->control);
}

static bool has_run_ended(struct job *job, struct results *results)
{
	const struct tasks *tasks = &job->sets.subjects.tasks;

	if (*results->command)
		return !job->runner.pid;
	return job->runner.stopped_by ||
	       (tasks->count && (results->properties & PMCD_CUT_SHORT || have_all_ended(tasks)));
}

/* Returns whether the run has ended, and not merely the time run out. */
static bool wait_until(struct job *job, struct results *results, uint64_t deadline)
{
	bool checks = attaches(&job->request) ||
		      (!job->request.cpus && results->properties & PMCD_THROUGH_PERF);

	while (!has_run_ended(job, results)) {
		uint64_t time = now();

		if (time >= deadline)
			return false;
		if (wait_for_news(&job->runner, job->control.orders,
				  MIN(deadline - time, checks ? CHECK_INTERVAL : UINT64_MAX)))
			obey(job, results);
		else if (checks)
			results->properties |= properties_of(&job->sets);
	}
	return true;
}

/* No set is open meanwhile, since such a command is often sudo, which would cut it short. */
static void run_aside(struct job *job, const char *option, const char *line)
{
	char **command = (char *[]){ "sh", "-c", (char *)line, NULL };
	struct runner runner = job->runner;

	if (!line)
		return;
	close_sets(&job->sets);
	start_command(&runner, command);
	wait_for_command(&runner);
	job->runner.stopped_by = runner.stopped_by;
	if (runner.status && !runner.stopped_by)
		errx(runner.status, "the command of %s has failed, with the status %d", option,
		     runner.status);
}

/* Returns false if a signal has come first. The command has not started, so it would not get it. */
static bool prepare_run(struct job *job, struct results *results, const struct pmcd_pass *pass)
{
	const struct request *request = &job->request;
	bool has_own = request->nr_preparations > 1;

	if (request->nr_preparations)
		run_aside(job, "--pre",
			  request->preparations[has_own ? results - job->results : 0]);
	if (request->syncs)
		sync();
	take_signals(&job->runner);
	if (job->runner.stopped_by && *results->command)
		return false;
	if (job->input_start >= 0)
		lseek(STDIN_FILENO, job->input_start, SEEK_SET);
	/* New sets do not count the processes that earlier runs have left behind. */
	if (reap_children(&job->runner) || is_held_back(request))
		close_sets(&job->sets);
	if (is_held_back(request)) {
		hold_command(&job->runner, results->command);
		job->sets.subjects.targets->options.pid = job->runner.pid;
	}
	open_sets(&job->sets, &job->plan, pass);
	return true;
}

/* Returns the time at which the run has to end. */
static uint64_t begin_run(struct job *job, struct results *results)
{
	const struct request *request = &job->request;
	uint64_t start;

	start_meter(&job->meter, results);
	start = job->meter.read_at;
	job->meter.is_on = !request->delay && !request->starts_disabled;
	if (is_held_back(request))
		release_command(&job->runner, results->command);
	else if (*results->command)
		start_command(&job->runner, results->command);
	begin_saving();
	if (request->delay) {
		if (wait_until(job, results, start + request->delay))
			results->fault = "the run ended before counting began: give -D less";
		switch_meter(job, results, true);
	}
	return request->timeout ? start + request->timeout : UINT64_MAX;
}

/* Ends a command whose time is up. That does not count as a failure. */
static void end_run(struct job *job, struct results *results)
{
	struct runner *runner = &job->runner;

	results->status = runner->pid || !*results->command ? EXIT_SUCCESS : runner->status;
	if (runner->pid) {
		kill(runner->pid, SIGTERM);
		wait_for_command(runner);
		results->was_stopped = true;
	} else if (runner->killed_by && !runner->stopped_by && job->request.form != AS_OUR_JSON) {
		psignal(runner->killed_by, *results->command);
	}
}

static void count_pass(struct job *job, struct results *results)
{
	wait_until(job, results, begin_run(job, results));
	read_meter(&job->meter, results);
	end_run(job, results);
	store_stretch(&job->meter.run, results, results->nr_runs);
	store_usage(results, results->nr_runs, *results->command ? &job->runner.usage : NULL);
	run_aside(job, "--post", job->request.clean_up);
}

/* Runs the command once for each pass. Returns whether there may be more runs. */
static bool count_run(struct job *job, struct results *results, bool is_warm_up)
{
	unsigned int nr_passes = is_warm_up ? 1 : runs_per_count(results);
	bool is_alone = results == job->results && !results->nr_runs && nr_passes == 1;
	bool has_failed = false;

	for (unsigned int i = 0; i < nr_passes && !results->fault; i++) {
		if (!prepare_run(job, results, &job->plan.passes[i]))
			return false;
		count_pass(job, results);
		/* Part of a run would spoil the mean of whole ones, or differ from other passes. */
		if (job->runner.stopped_by && (!is_alone || is_warm_up))
			return false;
		has_failed |= results->status;
	}
	results->nr_runs += !is_warm_up;
	results->nr_failed += has_failed && !is_warm_up;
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
	size_t count = job->nr_commands, warm_ups = job->request.warm_ups * count;
	uint64_t start = now(), first = isatty(STDERR_FILENO) ? start + PROGRESS_AFTER : UINT64_MAX;
	size_t all = warm_ups + job->request.runs * count;
	uint64_t next = first;

	/* What a run leaves behind then stays our child, and so we know when there is nothing. */
	if (all > 1 || job->request.is_endless)
		prctl(PR_SET_CHILD_SUBREAPER, 1);
	for (size_t done = 0; done < all; done++) {
		size_t place = done < warm_ups ? done : done - warm_ups;
		/* Every other round goes backwards, so that no command always follows another. */
		size_t turn = place / count % 2 ? count - 1 - place % count : place % count;

		show_progress(start, &next, done, all);
		if (!count_run(job, &job->results[turn], done < warm_ups))
			break;
	}
	if (next != first)
		fputs("\033[K", stderr);

	for_each_in(results, job->results, count) {
		if (!results->nr_runs && !results->fault)
			results->fault = "counting was stopped before one whole run was over";
		results->nr_runs = results->nr_runs ?: 1;
	}
}

/* At the end, the results are those of all intervals together. */
void count_intervals(struct job *job, void (*report)(struct job *job))
{
	uint64_t interval = job->request.interval, deadline, start;
	unsigned int left = job->request.nr_intervals;
	struct results *results = job->results;
	bool ended;

	if (!prepare_run(job, results, job->plan.passes))
		pass_signal_on(&job->runner);
	deadline = begin_run(job, results);
	start = job->meter.read_at;
	results->nr_runs = 1;
	do {
		uint64_t next = start + (results->at / interval + 1) * interval;

		ended = wait_until(job, results, MIN(next, deadline));
		read_meter(&job->meter, results);
		store_stretch(&job->meter.interval, results, 0);
		results->at = MAX(job->meter.read_at - start, 1);
		results->has_ended = ended && *results->command;
		results->status = job->runner.status;
		store_usage(results, 0, NULL);
		report(job);
	} while (!ended && job->meter.read_at < deadline && (!left || --left));
	end_run(job, results);
	results->at = 0;
	store_stretch(&job->meter.run, results, 0);
	store_usage(results, 0, *results->command ? &job->runner.usage : NULL);
	run_aside(job, "--post", job->request.clean_up);
}
