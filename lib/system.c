// SPDX-License-Identifier: MIT
/* What /proc and /sys say that this process may use. */
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "internal.h"

#define CGROUPS		"/sys/fs/cgroup"

/* Gives the rest of the first line that begins with @start. Returns whether there is one. */
bool pmcd_read_line(const char *path, const char *start, char *rest, size_t size)
{
	FILE *file = fopen(path, "re");
	size_t length = strlen(start);
	bool found = false;

	while (file && !found && fgets(rest, size, file))
		found = !strncmp(rest, start, length);
	if (file)
		fclose(file);
	if (!found)
		return false;
	memmove(rest, rest + length, strlen(rest) - length + 1);
	rest[strcspn(rest, "\n")] = 0;
	return true;
}

/* The path of a control group, from that of the process up to the root. */
struct cgroup {
	char path[PATH_MAX / 2];
	bool exists;
};

static void find_cgroup(struct cgroup *group)
{
	group->exists = pmcd_read_line("/proc/self/cgroup", "0::", group->path,
				       sizeof(group->path));
}

static void go_to_parent(struct cgroup *group)
{
	char *slash = strrchr(group->path, '/');

	group->exists = slash;
	if (slash)
		*slash = 0;
}

static bool read_setting(const struct cgroup *group, const char *name, char *text, size_t size)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), CGROUPS "%s/%s", group->path, name);
	return pmcd_read_line(path, "", text, size);
}

/* The CPUs to which any of its threads could move itself. Returns whether they are known. */
bool pmcd_allowed_cpus(char *list, size_t size)
{
	struct cgroup group;

	for (find_cgroup(&group); group.exists; go_to_parent(&group))
		if (read_setting(&group, "cpuset.cpus.effective", list, size))
			return true;
	return pmcd_read_line("/sys/devices/system/cpu/online", "", list, size);
}

/* In bytes, without swapping. */
uint64_t pmcd_available_memory(void)
{
	uint64_t least = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), limit;
	struct cgroup group;
	char text[128];

	if (pmcd_read_line("/proc/meminfo", "MemAvailable:", text, sizeof(text)))
		least = strtoull(text, NULL, 10) * 1024;
	for (find_cgroup(&group); group.exists; go_to_parent(&group)) {
		if (!read_setting(&group, "memory.max", text, sizeof(text)))
			continue;
		/* Without a limit, the file has a word. */
		limit = strtoull(text, NULL, 10);
		if (limit && limit < least)
			least = limit;
	}
	return least;
}
