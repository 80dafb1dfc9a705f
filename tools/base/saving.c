// SPDX-License-Identifier: MIT
/* The file of -o. That it can be written is known before the run, but it is emptied only after. */
#include <fcntl.h>
#include <sys/stat.h>

#include "base/saving.h"
#include "base/util.h"

static const char *made;
static int to_empty = -1;

static void remove_unused(void)
{
	if (made)
		unlink(made);
}

FILE *prepare_saving(const char *path, bool appends)
{
	int flags = O_WRONLY | O_CLOEXEC | (appends ? O_APPEND : 0), fd = open(path, flags);

	if (fd < 0 && errno == ENOENT) {
		struct stat link;

		made = lstat(path, &link) ? path : NULL;
		fd = open(path, flags | O_CREAT, 0666);
		atexit(remove_unused);
	}
	if (fd < 0)
		err(failure_status(), "cannot write to '%s'", path);
	to_empty = appends ? -1 : fd;
	return must(fdopen(fd, appends ? "a" : "w"));
}

/* Call this once the command has started. From then on, the old contents must not pass for new. */
void begin_saving(void)
{
	if (to_empty >= 0 && ftruncate(to_empty, 0) && errno != EINVAL)
		err(failure_status(), "cannot empty the file of -o");
	to_empty = -1;
	made = NULL;
}
