// SPDX-License-Identifier: MIT
/* The threads of a process, as /proc lists them. */
#include <dirent.h>
#include <time.h>

#include "lib/shim/perf/perf.h"

/* A thread that lasts longer than so many milliseconds is not waited for. */
#define MOST_WAITS	20

static int by_number(const void *left, const void *right)
{
	return *(const int *)left - *(const int *)right;
}

/* In rising order. @pid is 0 for the caller. Returns 0 or an errno. The caller frees the list. */
int pmcd_list_threads(int pid, struct pmcd_threads *threads)
{
	struct dirent *entry;
	char path[32];
	int code = 0;
	DIR *folder;

	*threads = (struct pmcd_threads){ };
	sprintf(path, pid ? "/proc/%d/task" : "/proc/self/task", pid);
	folder = opendir(path);
	if (!folder)
		return errno;
	while (!code && (entry = readdir(folder))) {
		if (*entry->d_name == '.')
			continue;
		if (pmcd_append(threads->ids, threads->count))
			threads->ids[threads->count - 1] = atoi(entry->d_name);
		else
			code = ENOMEM;
	}
	closedir(folder);
	if (threads->count)
		qsort(threads->ids, threads->count, sizeof(int), by_number);
	return code ?: threads->count ? 0 : ENOENT;
}

bool pmcd_has_thread(const struct pmcd_threads *threads, int id)
{
	return bsearch(&id, threads->ids, threads->count, sizeof(int), by_number);
}

static bool is_running(int pid, int thread)
{
	char path[48];

	sprintf(path, "/proc/%d/task/%d", pid, thread);
	return !access(path, F_OK);
}

/* Nothing counts yet, so a new thread that soon ends again does not matter. */
bool pmcd_has_new_thread(int pid, const struct pmcd_threads *known)
{
	struct pmcd_threads now;
	bool found = pmcd_list_threads(pid, &now);
	int waits = 0;

	for (size_t i = 0; !found && i < now.count; i++) {
		if (pmcd_has_thread(known, now.ids[i]))
			continue;
		while (pid && is_running(pid, now.ids[i]) && waits++ < MOST_WAITS)
			nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
		found = !pid || is_running(pid, now.ids[i]);
	}
	pmcd_free(now.ids);
	return found;
}
