// SPDX-License-Identifier: MIT
/* Reads the kernel's small text files. It is safe in a signal handler. */
#include <fcntl.h>

#include "lib/base/base.h"

/*
 * Finds the first record that begins with @start, where each record ends with the byte @end. @rest
 * receives as much of what follows @start as fits into @size.
 */
bool pmcd_read_record(const char *path, char end, const char *start, char *rest, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool differs = false, found = false, has_ended = fd < 0;
	size_t matched = 0, used = 0;
	char bytes[1024];
	ssize_t count;

	while (!has_ended && (count = read(fd, bytes, sizeof(bytes))) > 0) {
		for (const char *next = bytes; !has_ended && next < bytes + count; next++) {
			found = !start[matched];
			if (*next == end) {
				has_ended = found;
				differs = false;
				matched = 0;
			} else if (!found) {
				differs |= *next != start[matched];
				matched += !differs;
			} else if (used + 1 < size) {
				rest[used++] = *next;
			}
		}
	}
	if (fd >= 0)
		close(fd);
	if (found)
		rest[used] = 0;
	return found;
}
