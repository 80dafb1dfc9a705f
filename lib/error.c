// SPDX-License-Identifier: MIT
/* Each thread's last failure. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "internal.h"

/* Other TLS models may allocate on first use, which a signal handler must not. */
static __thread const char *message __attribute__((tls_model("initial-exec")));
static __thread char buffer[512] __attribute__((tls_model("initial-exec")));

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
