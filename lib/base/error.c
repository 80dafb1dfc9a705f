// SPDX-License-Identifier: MIT
/* Keeps the message for each thread's last failure. */
#include <pmcdirect.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/error.h"

/*
 * In a plugin that has the static library, a thread's first use of these may allocate.
 * The shared library has them in static TLS, so that a signal handler never does.
 */
static __thread const char *message;
static __thread char buffer[512];

const char pmcd_no_descriptors[] =
	"each set needs file descriptors, and the process has no more: close some, or raise "
	"'ulimit -n'";

const char *pmcd_error(void)
{
	return message ? message : "no pmcdirect call has failed in this thread";
}

int pmcd_fail_with(int code, const char *constant)
{
	message = constant;
	return -code;
}

int pmcd_fail(int code, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(buffer, sizeof(buffer), format, arguments);
	va_end(arguments);
	return pmcd_fail_with(code, buffer);
}

void pmcd_error_append(const char *format, ...)
{
	size_t used = strlen(buffer);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(buffer + used, sizeof(buffer) - used, format, arguments);
	va_end(arguments);
}
