/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_BASE_TASKS_H
#define PMCD_TOOLS_BASE_TASKS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/*
 * A process or thread to attach to. Its start tells it from a later one with its number.
 */
struct task {
	pid_t id;
	bool is_thread;
	pid_t process;		/* of a thread that was found through its process, or else 0 */
	unsigned long long started;
	char name[64];
};

struct tasks {
	struct task *all;
	size_t count;
};

struct tasks find_tasks(const char *processes, const char *threads);
struct tasks every_process(void);
struct tasks threads_of(const struct tasks *tasks);
bool have_all_ended(const struct tasks *tasks);

#endif
