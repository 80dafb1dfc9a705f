// SPDX-License-Identifier: MIT
/* Starts the command, and waits for the end of a run, for a deadline, or for a signal. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/util.h"
#include "stat/command.h"

/* How often we look at attached tasks, and let perf's sets look at what programs have run. */
#define CHECK_INTERVAL	(SECOND / 100)

uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

/* Through perf, each event of each thread or CPU takes a descriptor. */
void raise_file_limit(struct runner *runner)
{
	struct rlimit *found = &runner->found_files;

	getrlimit(RLIMIT_NOFILE, found);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ found->rlim_max, found->rlim_max });
}

void prepare_runner(struct runner *runner)
{
	runner->input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
	/* If SIGCHLD were ignored, the kernel would discard the command's exit status. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&runner->signals);
	sigaddset(&runner->signals, SIGCHLD);
	sigaddset(&runner->signals, SIGINT);
	sigaddset(&runner->signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &runner->signals, &runner->found_signals);
}

/* Takes a pending signal to stop. The command has not started yet, so it would never get it. */
bool is_stopped_already(struct runner *runner)
{
	sigset_t stops = runner->signals;
	int pending;

	sigdelset(&stops, SIGCHLD);
	pending = sigtimedwait(&stops, NULL, &(struct timespec){ });
	if (pending > 0)
		runner->stopped_by = pending;
	return pending > 0;
}

void start_command(struct runner *runner, char **command)
{
	int failure[2], code = 0;

	if (!*command)
		return;
	if (runner->input_start >= 0)
		lseek(STDIN_FILENO, runner->input_start, SEEK_SET);
	runner->pid = pipe2(failure, O_CLOEXEC) ? -1 : fork();
	if (runner->pid < 0)
		err(STATUS_FAILED, "cannot start '%s'", *command);
	if (!runner->pid) {
		sigprocmask(SIG_SETMASK, &runner->found_signals, NULL);
		setrlimit(RLIMIT_NOFILE, &runner->found_files);
		execvp(*command, command);
		code = errno;
		_exit(write(failure[1], &code, sizeof(code)) < 0);
	}

	close(failure[1]);
	if (read(failure[0], &code, sizeof(code)) > 0)
		errx(STATUS_FAILED, "cannot run '%s': %s", *command, strerror(code));
	close(failure[0]);
}

static bool has_command_ended(struct runner *runner, struct results *results)
{
	int status;

	if (wait4(runner->pid, &status, WNOHANG, &runner->usage) != runner->pid)
		return false;
	runner->pid = 0;
	results->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	if (WIFSIGNALED(status) && !runner->stopped_by && !results->sets->request->json)
		psignal(WTERMSIG(status), *results->command);
	return true;
}

static bool has_run_ended(struct runner *runner, struct results *results)
{
	const struct tasks *tasks = &results->sets->tasks;

	if (*results->command)
		return !runner->pid || has_command_ended(runner, results);
	return runner->stopped_by ||
	       (tasks->count && (results->properties & PMCD_CUT_SHORT || have_all_ended(tasks)));
}

/* Returns whether the run has ended, and not merely the time run out. */
bool wait_until(struct runner *runner, struct results *results, uint64_t deadline)
{
	const struct request *request = results->sets->request;
	bool checks = request->tasks || (!request->cpus && results->properties & PMCD_THROUGH_PERF);

	while (!has_run_ended(runner, results)) {
		uint64_t time = now(), left = MIN(deadline - time, INT_MAX * SECOND);
		struct timespec limit;
		siginfo_t info;

		if (time >= deadline)
			return false;
		if (checks) {
			results->properties |= properties_of(results->sets);
			left = MIN(left, CHECK_INTERVAL);
		}
		limit = (struct timespec){ left / SECOND, left % SECOND };
		if (sigtimedwait(&runner->signals, &info, &limit) < 0 || info.si_signo == SIGCHLD)
			continue;
		runner->stopped_by = info.si_signo;
		/* Pass the signal on, unless the terminal sent it: then the command got it too. */
		if (runner->pid && info.si_code != SI_KERNEL)
			kill(runner->pid, info.si_signo);
	}
	return true;
}

/* Ends a command whose time is up. That does not count as a failure. */
void end_command(struct runner *runner, struct results *results)
{
	int earlier = runner->stopped_by;

	if (!runner->pid)
		return;
	runner->stopped_by = SIGTERM;
	kill(runner->pid, SIGTERM);
	wait_until(runner, results, UINT64_MAX);
	runner->stopped_by = runner->stopped_by == SIGTERM ? earlier : runner->stopped_by;
	results->status = EXIT_SUCCESS;
	results->was_stopped = true;
}

/* Dies of the signal that stopped us. A shell ends its loop only if its child died that way. */
void pass_signal_on(const struct runner *runner)
{
	if (!runner->stopped_by)
		return;
	signal(runner->stopped_by, SIG_DFL);
	raise(runner->stopped_by);
	sigprocmask(SIG_UNBLOCK, &runner->signals, NULL);
}
