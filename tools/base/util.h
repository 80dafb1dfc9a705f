/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_BASE_UTIL_H
#define PMCD_TOOLS_BASE_UTIL_H

#include <err.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/base.h"

/* Whether some programs with a bare read also write to the PMU, and can be allowed to. */
#if defined(__aarch64__) || defined(__arm__)
#define PROGRAMS_WRITE	true
#else
#define PROGRAMS_WRITE	false
#endif

/* The exit status with which the running subcommand fails. */
int failure_status(void);

/* For what can fail only for lack of memory. */
static inline void must_work(bool has_worked)
{
	if (!has_worked)
		errx(failure_status(), "out of memory");
}

static inline void *must(void *allocated)
{
	must_work(allocated);
	return allocated;
}

/* Like sprintf(), but into new memory, which the caller may free. */
static inline __attribute__((format(printf, 1, 2))) char *text_of(const char *format, ...)
{
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, format);
	length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return must(length < 0 ? NULL : text);
}

#endif
