// SPDX-License-Identifier: MIT
/* Starts a command, waits for its end, and passes signals on. */
#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>

#include "base/child.h"
#include "base/util.h"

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
	pmcd_owns_descriptors = true;
}

void prepare_runner(struct runner *runner)
{
	sigset_t signals;

	/* If SIGCHLD were ignored, the kernel would discard the command's exit status. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, &runner->found_signals);
	runner->signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	if (runner->signals < 0)
		errx(failure_status(), "%s", pmcd_no_descriptors);
}

/* In the child. Returns the errno of a failure. */
static int become(const struct runner *runner, char * const *command)
{
	sigprocmask(SIG_SETMASK, &runner->found_signals, NULL);
	setrlimit(RLIMIT_NOFILE, &runner->found_files);
	execvp(*command, command);
	return errno;
}

static void check_start(const struct runner *runner, char * const *command, int code)
{
	if (runner->pid < 0)
		err(failure_status(), "cannot start '%s'", *command);
	if (code)
		errx(failure_status(), "cannot run '%s': %s", *command, strerror(code));
}

/* vfork() copies no page tables, which is much of the time of a short command. */
void start_command(struct runner *runner, char * const *command)
{
	static volatile int code;
	pid_t pid = vfork();

	if (!pid) {
		code = become(runner, command);
		_exit(EXIT_FAILURE);
	}
	runner->pid = pid;
	check_start(runner, command, code);
}

/* The child waits before its exec, until release_command(). If we end first, so does it. */
void hold_command(struct runner *runner, char * const *command)
{
	int gate[2], failure[2], code = 0;

	runner->pid = pipe2(gate, O_CLOEXEC) || pipe2(failure, O_CLOEXEC) ? -1 : fork();
	check_start(runner, command, 0);
	if (!runner->pid) {
		close(gate[1]);
		code = read(gate[0], &code, 1) > 0 ? become(runner, command) : 0;
		_exit(write(failure[1], &code, sizeof(code)) < 0);
	}
	close(gate[0]);
	close(failure[1]);
	runner->gate = gate[1];
	runner->failure = failure[0];
}

void release_command(struct runner *runner, char * const *command)
{
	int code = 0;

	if (write(runner->gate, "", 1) < 0 || read(runner->failure, &code, sizeof(code)) < 0)
		code = errno;
	close(runner->gate);
	close(runner->failure);
	check_start(runner, command, code);
}

/* Notes the command's end. Returns whether we have any children left. */
bool reap_children(struct runner *runner)
{
	struct rusage usage;
	int status;
	pid_t pid;

	while ((pid = wait4(-1, &status, WNOHANG, &usage)) > 0) {
		if (pid != runner->pid)
			continue;
		runner->pid = 0;
		runner->usage = usage;
		runner->killed_by = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
		runner->status = runner->killed_by ? 128 + runner->killed_by : WEXITSTATUS(status);
	}
	return !pid;
}

void take_signals(struct runner *runner)
{
	struct signalfd_siginfo all[3];
	ssize_t size = read(runner->signals, all, sizeof(all));

	for (const struct signalfd_siginfo *one = all; size > 0; one++, size -= sizeof(*one)) {
		if (one->ssi_signo == SIGCHLD) {
			reap_children(runner);
			continue;
		}
		runner->stopped_by = one->ssi_signo;
		/* Pass the signal on, unless the terminal sent it: then the command got it too. */
		if (runner->pid && one->ssi_code != SI_KERNEL)
			kill(runner->pid, one->ssi_signo);
	}
}

/* Waits for a signal, or for @fd unless that is -1. Returns whether @fd can be read. */
bool wait_for_news(struct runner *runner, int fd, uint64_t nanoseconds)
{
	struct pollfd wanted[] = { { runner->signals, POLLIN }, { fd, POLLIN } };
	uint64_t seconds = nanoseconds / SECOND;
	struct timespec limit = { seconds < INT_MAX ? seconds : INT_MAX, nanoseconds % SECOND };

	ppoll(wanted, ARRAY_SIZE(wanted), &limit, NULL);
	if (wanted->revents)
		take_signals(runner);
	return wanted[1].revents;
}

void wait_for_command(struct runner *runner)
{
	while (runner->pid)
		wait_for_news(runner, -1, UINT64_MAX);
}

/* Dies of the signal that stopped us. A shell ends its loop only if its child died that way. */
void pass_signal_on(const struct runner *runner)
{
	if (!runner->stopped_by)
		return;
	signal(runner->stopped_by, SIG_DFL);
	raise(runner->stopped_by);
	sigprocmask(SIG_SETMASK, &runner->found_signals, NULL);
}
