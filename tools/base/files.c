// SPDX-License-Identifier: MIT
/* Reads the system's small text files. A result is "" for none, and lasts until the next call. */
#include <glob.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "base/files.h"

static char line[4096];

const char *first_line(const char *path)
{
	return field_of(path, "");
}

/* Returns the value on the first line that begins with @key, without its separator or quotes. */
const char *field_of(const char *path, const char *key)
{
	FILE *file = fopen(path, "re");
	char *value = NULL;

	while (file && !value && fgets(line, sizeof(line), file)) {
		char *rest = line + strlen(key);

		if (!strncmp(line, key, strlen(key)) && (!*key || strchr(" \t:=", *rest)))
			value = rest + strspn(rest, " \t:=\"");
	}
	if (file)
		fclose(file);
	if (!value)
		return "";
	value[strcspn(value, "\"\n")] = 0;
	return value;
}

/* The C libraries disagree on basename(): some may change @path, or declare it elsewhere. */
const char *last_part_of(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool exists(const char *pattern)
{
	glob_t found;

	if (glob(pattern, GLOB_NOSORT, NULL, &found))
		return false;
	globfree(&found);
	return true;
}

const char *release(void)
{
	static char text[128];

	snprintf(text, sizeof(text), "%.127s", first_line("/proc/sys/kernel/osrelease"));
	return text;
}

/* Returns a path in the running kernel's directory of modules. The next call overwrites it. */
const char *in_modules(const char *name)
{
	static char path[256];

	snprintf(path, sizeof(path), "/lib/modules/%s/%s", release(), name);
	return path;
}

bool system_is_like(const char *distribution)
{
	return strstr(field_of("/etc/os-release", "ID"), distribution) ||
	       strstr(field_of("/etc/os-release", "ID_LIKE"), distribution);
}

/* Whether a read would not have to wait. */
bool is_readable(int fd)
{
	return poll(&(struct pollfd){ fd, POLLIN }, 1, 0) > 0;
}
