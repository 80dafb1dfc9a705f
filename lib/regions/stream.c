// SPDX-License-Identifier: MIT
/*
 * The stream that the report is written to. It is made beforehand, with a buffer of its own, since
 * fopen() is not safe in a signal handler and the program may have closed or locked stderr.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>

#include "lib/regions/regions.h"

/* A process that is to die waits so many milliseconds for a reader to take more of its report. */
#define PATIENCE	2000

static FILE *stream;
static char buffer[65536];
static struct pmcd_held_file spare_stderr;

/* Where the stream goes now. @is_own says that it has to be closed. */
static struct target {
	int fd;
	bool is_own;
	bool is_dying;
	bool may_block;
	int err;
} target;

/* All signals are blocked, so a pipe that nobody reads must not keep the process for ever. */
static bool wait_for_room(void)
{
	struct pollfd wanted = { target.fd, POLLOUT };

	while (!poll(&wanted, 1, PATIENCE))
		if (target.is_dying || pmcd_has_fatal_signal())
			return false;
	return true;
}

static ssize_t write_out(void *cookie UNUSED, const char *bytes, size_t size)
{
	for (size_t done = 0; !target.err && done < size;) {
		size_t piece = target.may_block && size - done > PIPE_BUF ? PIPE_BUF : size - done;
		ssize_t written = -1;

		errno = ETIMEDOUT;
		if (!target.may_block || wait_for_room())
			written = write(target.fd, bytes + done, piece);
		if (written < 0 && errno != EINTR && errno != EAGAIN)
			target.err = errno;
		done += written > 0 ? written : 0;
	}
	return size;
}

#ifdef __BIONIC__
static int write_for_bionic(void *cookie, const char *bytes, int size)
{
	return write_out(cookie, bytes, size);
}
#endif

bool pmcd_prepare_stream(void)
{
#ifdef __BIONIC__
	stream = funopen(NULL, NULL, write_for_bionic, NULL, NULL);
#else
	stream = fopencookie(NULL, "w", (cookie_io_functions_t){ .write = write_out });
#endif
	if (stream && !setvbuf(stream, buffer, _IOFBF, sizeof(buffer)))
		return true;
	pmcd_fail_for_memory(ENOMEM);
	return false;
}

void pmcd_close_stream(void)
{
	fclose(stream);
}

/* An exit handler may close standard error before the report is written. */
void pmcd_hold_stderr(void)
{
	pmcd_hold_file(&spare_stderr, fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

/* A child that becomes a daemon must not keep its parent's pipe open. */
void pmcd_release_stderr(void)
{
	pmcd_release_file(&spare_stderr);
}

static int find_stderr(void)
{
	return fcntl(STDERR_FILENO, F_GETFD) < 0 && pmcd_is_still_held(&spare_stderr) ?
	       spare_stderr.fd : STDERR_FILENO;
}

/* Points the stream at @path, or with NULL at standard error. Returns NULL with errno set. */
FILE *pmcd_open_stream(const char *path, bool is_dying)
{
	int flags = O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
	struct stat status = { };

	target = (struct target){ find_stderr(), path, is_dying };
	if (path)
		target.fd = open(path, flags |
				 (pmcd_is_shared_output(path) ? O_APPEND : O_CREAT | O_TRUNC),
				 0666);
	if (target.fd < 0)
		return NULL;
	fstat(target.fd, &status);
	target.may_block = !S_ISREG(status.st_mode);
	return stream;
}

/* Returns whether all was written. If not, errno says why. */
bool pmcd_finish_stream(void)
{
	fflush(stream);
	if (target.is_own && close(target.fd))
		target.err = target.err ?: errno;
	errno = target.err;
	return !target.err;
}
