// SPDX-License-Identifier: MIT
/* Reads the small text files of /proc and /sys. */
#include "lib/base/base.h"

/* Gives the rest of the first line that begins with @start. Returns whether there is one. */
bool pmcd_read_line(const char *path, const char *start, char *rest, size_t size)
{
	FILE *file = fopen(path, "re");
	size_t length = strlen(start);
	bool found = false;

	while (file && !found && fgets(rest, size, file))
		found = !strncmp(rest, start, length);
	if (file)
		fclose(file);
	if (!found)
		return false;
	memmove(rest, rest + length, strlen(rest) - length + 1);
	rest[strcspn(rest, "\n")] = 0;
	return true;
}
