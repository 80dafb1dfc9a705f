/* SPDX-License-Identifier: GPL-2.0 */
/* Drives open access as its users do: with the command, and with bare.c. */
#ifndef SELFTESTS_OPEN_H
#define SELFTESTS_OPEN_H

#include "lib/machine.h"

static char said[4096];

#define EXPECT_SAID(words) \
	EXPECT_NE(NULL, strstr(said, words)) TH_LOG("no \"%s\" in: %s", words, said)

/* Returns the exit status, or minus the fatal signal, and keeps the output in said[]. */
static __attribute__((format(printf, 1, 2))) int shell(const char *format, ...)
{
	char command[512] = "exec 2>&1; ";
	va_list arguments;
	FILE *output;
	int status;

	va_start(arguments, format);
	vsnprintf(strchr(command, 0), sizeof(command) - strlen(command), format, arguments);
	va_end(arguments);
	output = popen(command, "r");
	MUST(output ? 0 : -1);
	said[fread(said, 1, sizeof(said) - 1, output)] = 0;
	status = pclose(output);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

#define EXPECT_RUNS(...)	EXPECT_EQ(0, shell(__VA_ARGS__)) TH_LOG("%s", said)

/* An exec, so that the shell does not turn a signal into a status. */
static inline int play(const char *part)
{
	return shell("exec bare %s %u", part, OPEN_CYCLES);
}

#define EXPECT_OPEN()		EXPECT_EQ(0, play("cycles")) TH_LOG("%s", said)
#define EXPECT_CLOSED()		EXPECT_EQ(-BARE_READ_SIGNAL, play("cycles"))

static inline struct pmcd_open_access get_open(void)
{
	struct pmcd_open_access access = { .size = sizeof(access) };

	if (pmcd_get_open_access(&access))
		errx(KSFT_FAIL, "%s", pmcd_error());
	return access;
}

/* A program that reads all the time, and dies if it traps or its clock steps back. */
static inline pid_t start_clock(void)
{
	char index[16];
	pid_t pid;
	int status;

	sprintf(index, "%u", OPEN_CYCLES);
	pid = SPAWN(execlp("bare", "bare", "clock", index, NULL));
	MUST(waitpid(pid, &status, WUNTRACED));
	MUST(kill(pid, SIGCONT));
	usleep(20000);
	return pid;
}

static inline int stop_clock(pid_t pid)
{
	usleep(50000);
	MUST(kill(pid, SIGTERM));
	return wait_for(pid);
}

#define EXPECT_CLOCK_SURVIVES(...) do {						\
	pid_t clock = start_clock();						\
										\
	__VA_ARGS__;								\
	EXPECT_EQ(0, stop_clock(clock));					\
	EXPECT_OPEN();								\
} while (0)

FIXTURE(open) { };

FIXTURE_SETUP(open)
{
	ASSERT_EQ(0, shell("pmcdirect enable")) TH_LOG("%s", said);
}

FIXTURE_TEARDOWN(open)
{
	EXPECT_RUNS("pmcdirect disable");
}

#endif
