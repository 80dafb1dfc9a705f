// SPDX-License-Identifier: MIT
/* Keeps the message for each thread's last failure. */
#include <pmcdirect.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "lib/base/base.h"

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

/* After mlockall(), malloc() reports the limit on locked memory as ENOMEM. mmap() tells which. */
static bool has_locked_all_that_it_may(void)
{
	size_t heap_step = 256 * 1024;
	void *trial = mmap(NULL, heap_step, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (trial == MAP_FAILED)
		return errno == EAGAIN;
	munmap(trial, heap_step);
	return false;
}

int pmcd_fail_for_memory(int code)
{
	struct rlimit space;

	if (code == EAGAIN || has_locked_all_that_it_may())
		return pmcd_fail(EAGAIN, "there is no memory for the set, as the program has "
				 "locked all that it may: raise 'ulimit -l'");
	getrlimit(RLIMIT_AS, &space);
	return pmcd_fail(code, "there is no memory for the set: %s; close other sets, or raise %s",
			 strerror(code), space.rlim_cur == RLIM_INFINITY ?
			 "'ulimit -l' and vm.max_map_count" : "'ulimit -v'");
}
