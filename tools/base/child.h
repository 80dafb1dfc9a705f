/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_BASE_CHILD_H
#define PMCD_TOOLS_BASE_CHILD_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

#define SECOND		1000000000ULL

/**
 * struct runner - runs commands, one at a time
 * @signals: a descriptor for those that we wait for, and so have blocked
 * @found_signals: what was blocked before
 * @found_files: the limit on descriptors before we raised it
 * @stopped_by: the signal that has told us to end, or 0
 * @pid: the running command, or 0
 * @gate: while the command waits before its exec, the descriptor that holds it
 * @failure: meanwhile, the one from which a failure of the exec is read
 * @status: that of the last command that ended, as a shell gives it
 * @killed_by: the signal that ended it, or 0
 * @usage: what it used
 */
struct runner {
	int signals;
	sigset_t found_signals;
	struct rlimit found_files;
	int stopped_by;
	pid_t pid;
	int gate;
	int failure;
	int status;
	int killed_by;
	struct rusage usage;
};

uint64_t now(void);
void raise_file_limit(struct runner *runner);
void prepare_runner(struct runner *runner);
void start_command(struct runner *runner, char * const *command);
void hold_command(struct runner *runner, char * const *command);
void release_command(struct runner *runner, char * const *command);
bool reap_children(struct runner *runner);
void take_signals(struct runner *runner);
bool wait_for_news(struct runner *runner, int fd, uint64_t nanoseconds);
void wait_for_command(struct runner *runner);
void pass_signal_on(const struct runner *runner);

#endif
