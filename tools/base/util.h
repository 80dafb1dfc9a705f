/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_BASE_UTIL_H
#define PMCD_TOOLS_BASE_UTIL_H

#include <err.h>
#include <stdbool.h>
#include <stdlib.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))

/* Whether some programs with a bare read also write to the PMU, and can be allowed to. */
#if defined(__aarch64__) || defined(__arm__)
#define PROGRAMS_WRITE	true
#else
#define PROGRAMS_WRITE	false
#endif

static inline void *must(void *allocated)
{
	if (!allocated)
		errx(EXIT_FAILURE, "out of memory");
	return allocated;
}

#endif
