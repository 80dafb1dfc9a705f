// SPDX-License-Identifier: MIT
/* Which CPUs, and how much memory, this process may use. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/cgroup.h"
#include "lib/base/read_line.h"

#define CGROUPS		"/sys/fs/cgroup"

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
