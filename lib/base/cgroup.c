// SPDX-License-Identifier: MIT
/* Reads the limits that control groups put on this process. */
#include "lib/base/base.h"

/* Returns whether there is another group. */
static bool step(struct pmcd_cgroup_walk *walk)
{
	char *slash;

	if (!walk->has_begun) {
		walk->has_begun = true;
		return pmcd_read_line("/proc/self/cgroup", "0::", walk->path, sizeof(walk->path));
	}
	slash = strrchr(walk->path, '/');
	if (slash)
		*slash = 0;
	return slash;
}

/* Reads the file @name of the next group that has one. Returns false if no group is left. */
bool pmcd_next_cgroup_setting(struct pmcd_cgroup_walk *walk, const char *name, char *text,
			      size_t size)
{
	char path[sizeof(walk->path) + 64];

	while (step(walk)) {
		snprintf(path, sizeof(path), "/sys/fs/cgroup%s/%s", walk->path, name);
		if (pmcd_read_line(path, "", text, size))
			return true;
	}
	return false;
}
