// SPDX-License-Identifier: MIT
/* The running processes and threads that a command attaches to, as /proc shows them. */
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/files.h"
#include "base/options.h"
#include "base/tasks.h"
#include "base/util.h"

#define SEPARATORS	", \t\r\n"

/* Fills in the rest of @task from its number. Returns whether it is running. */
static bool look_up(struct task *task)
{
	char path[64], text[1024], *name, *fields, state;
	long nr_threads;
	FILE *file;

	sprintf(path, "/proc/%d/task/%d/stat", task->id, task->id);
	file = fopen(path, "re");
	if (!file)
		return false;
	text[fread(text, 1, sizeof(text) - 1, file)] = 0;
	fclose(file);

	/* The name is in parentheses, and may contain anything. */
	name = strchr(text, '(');
	fields = strrchr(text, ')');
	if (!name || !fields ||
	    sscanf(fields, ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s "
		   "%ld %*s %llu",
		   &state, &nr_threads, &task->started) != 3)
		return false;
	snprintf(task->name, sizeof(task->name), "%.*s", (int)(fields - name - 1), name + 1);
	/* A process goes on after its first thread. */
	return !strchr("ZX", state) || (!task->is_thread && nr_threads > 1);
}

static int by_number(const void *left, const void *right)
{
	const struct task *a = left, *b = right;

	return a->id - b->id ?: a->is_thread - b->is_thread ?: b->process - a->process;
}

static void add_task(struct tasks *tasks, const struct task *task)
{
	*(struct task *)must(pmcd_append(tasks->all, tasks->count)) = *task;
}

/* A task that was named twice would be counted twice. */
static struct tasks sorted_without_repeats(struct tasks tasks)
{
	struct tasks kept = { tasks.all };

	if (tasks.count)
		qsort(tasks.all, tasks.count, sizeof(*tasks.all), by_number);
	for (size_t i = 0; i < tasks.count; i++)
		if (!i || tasks.all[i].id != tasks.all[i - 1].id)
			kept.all[kept.count++] = tasks.all[i];
	return kept;
}

static pid_t process_of(pid_t thread)
{
	char path[32];

	sprintf(path, "/proc/%d/status", thread);
	return atoi(field_of(path, "Tgid")) ?: thread;
}

static bool has_process(const struct tasks *tasks, pid_t id)
{
	for (size_t i = 0; i < tasks->count; i++)
		if (!tasks->all[i].is_thread && tasks->all[i].id == id)
			return true;
	return false;
}

static void add_named(struct tasks *tasks, const char *list, bool are_threads)
{
	const char *kind = are_threads ? "thread" : "process", *first, *next;
	char *end;

	for (first = list + strspn(list, SEPARATORS), next = first; *next || next == first;
	     next = end + strspn(end, SEPARATORS)) {
		long long id = strtoll(next, &end, 10);
		struct task task = { .is_thread = are_threads };

		if (id < 1 || id > INT_MAX || !strchr(SEPARATORS, *end))
			fail_usage("-%c takes the number of a %s, or several with commas, not '%s'",
				   *kind, kind, list);
		task.id = are_threads ? id : process_of(id);
		if (!look_up(&task))
			errx(failure_status(), "there is no running %s %lld: 'ps -eL' lists them",
			     kind, id);
		if (!are_threads || !has_process(tasks, process_of(id)))
			add_task(tasks, &task);
	}
}

/* Either list may be NULL. Ends the program if one of the tasks is not running. */
struct tasks find_tasks(const char *processes, const char *threads)
{
	struct tasks tasks = { };

	if (processes)
		add_named(&tasks, processes, false);
	if (threads)
		add_named(&tasks, threads, true);
	return sorted_without_repeats(tasks);
}

/* Adds each running task that a folder of /proc has. @process is 0 for /proc itself. */
static void add_listed(struct tasks *tasks, const char *path, pid_t process)
{
	DIR *folder = opendir(path);
	struct dirent *entry;

	while (folder && (entry = readdir(folder))) {
		struct task task = { atoi(entry->d_name), process, process };

		if (task.id && look_up(&task))
			add_task(tasks, &task);
	}
	if (folder)
		closedir(folder);
}

struct tasks every_process(void)
{
	struct tasks processes = { };

	add_listed(&processes, "/proc", 0);
	return processes;
}

/* Returns the threads of @tasks that are running now. */
struct tasks threads_of(const struct tasks *tasks)
{
	struct tasks threads = { };
	char path[32];

	for (struct task *task = tasks->all; task < tasks->all + tasks->count; task++) {
		sprintf(path, "/proc/%d/task", task->id);
		if (task->is_thread)
			add_task(&threads, task);
		else
			add_listed(&threads, path, task->id);
	}
	return sorted_without_repeats(threads);
}

bool have_all_ended(const struct tasks *tasks)
{
	for (size_t i = 0; i < tasks->count; i++) {
		struct task now = tasks->all[i];

		if (look_up(&now) && now.started == tasks->all[i].started)
			return false;
	}
	return true;
}
