// SPDX-License-Identifier: MIT
/*
 * Process 1 of a guest. A board has one serial line, so the command's output,
 * its errors, its status and the kernel's log all leave as tagged lines of hex.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <syslog.h>
#include <unistd.h>

enum { OUT, ERR, LOG, CHILD, NR_SOURCES };

static void send_frame(const char *tag, const unsigned char *data, size_t size)
{
	printf("@%s ", tag);
	while (size--)
		printf("%02x", *data++);
	puts(".");
	fflush(stdout);
}

/* The serial line is slow, and routine messages would only delay the test. */
static bool is_routine(const unsigned char *record)
{
	int priority;

	return sscanf((const char *)record, "%d", &priority) == 1 &&
	       LOG_PRI(priority) > LOG_WARNING;
}

static void forward(struct pollfd *sources, int which)
{
	static const char * const tags[] = { "out", "err", "log" };
	unsigned char data[8192];
	ssize_t size;

	while ((size = read(sources[which].fd, data, sizeof(data) - 1))) {
		if (size < 0 && errno == EPIPE)
			continue;
		if (size < 0)
			return;
		data[size] = 0;
		if (which != LOG || !is_routine(data))
			send_frame(tags[which], data, size);
	}
	sources[which].fd = -1;
}

static pid_t start_command(struct pollfd *sources, const sigset_t *blocked)
{
	static char * const env[] = {
		"PATH=/usr/local/bin:/usr/bin:/usr/sbin:/bin:/sbin", "HOME=/root", NULL
	};
	int out[2], errors[2];
	pid_t pid;

	if (pipe2(out, O_CLOEXEC) || pipe2(errors, O_CLOEXEC))
		err(1, "pipe");
	pid = fork();
	if (pid < 0)
		err(1, "fork");
	if (!pid) {
		setsid();
		sigprocmask(SIG_UNBLOCK, blocked, NULL);
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
		dup2(out[1], STDOUT_FILENO);
		dup2(errors[1], STDERR_FILENO);
		execle("/bin/busybox", "sh", "/etc/setup.sh", NULL, env);
		err(127, "/bin/busybox");
	}
	close(out[1]);
	close(errors[1]);
	sources[OUT].fd = out[0];
	sources[ERR].fd = errors[0];
	return pid;
}

/* Reaps orphans too. Returns the command's status as a shell gives it, or -1. */
static int reap(int signal_fd, pid_t command)
{
	struct signalfd_siginfo info;
	int status;
	pid_t pid;

	if (read(signal_fd, &info, sizeof(info)) < 0)
		return -1;
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		if (pid == command)
			return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	return -1;
}

int main(void)
{
	struct pollfd sources[NR_SOURCES];
	sigset_t blocked;
	int status = -1;
	pid_t command;

	if (mount("devtmpfs", "/dev", "devtmpfs", 0, NULL))
		err(1, "/dev");
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGCHLD);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	sources[CHILD].fd = signalfd(-1, &blocked, SFD_CLOEXEC);
	sources[LOG].fd = open("/dev/kmsg", O_RDONLY | O_CLOEXEC);
	command = start_command(sources, &blocked);
	for (int i = 0; i < NR_SOURCES; i++) {
		sources[i].events = POLLIN;
		if (fcntl(sources[i].fd, F_SETFL, O_NONBLOCK))
			err(1, "source %d", i);
	}

	/* Firmware or the kernel may have left half a line. */
	puts("");
	send_frame("up", NULL, 0);
	while (status < 0) {
		poll(sources, NR_SOURCES, -1);
		status = reap(sources[CHILD].fd, command);
		if (status >= 0)
			kill(-1, SIGKILL);
		for (int i = OUT; i <= LOG; i++)
			forward(sources, i);
	}
	send_frame("end", &(unsigned char){ status }, 1);
	for (;;)
		pause();
}
