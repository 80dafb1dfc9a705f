/* SPDX-License-Identifier: MIT */
#ifndef PMCD_BASE_CGROUP_H
#define PMCD_BASE_CGROUP_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* A walk from the control group of the process up to the root. It starts as zeros. */
struct pmcd_cgroup_walk {
	bool has_begun;
	char path[PATH_MAX / 2];
};

bool pmcd_next_cgroup_setting(struct pmcd_cgroup_walk *walk, const char *name, char *text,
			      size_t size);

#endif
