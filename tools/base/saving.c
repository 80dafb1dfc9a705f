// SPDX-License-Identifier: MIT
/* The file of -o. That it can be written is known before the run, but it is emptied only after. */
#include <fcntl.h>
#include <sys/stat.h>

#include "base/saving.h"
#include "base/util.h"

struct saved {
	int to_empty;
	const char *made;
};

static struct saved *files;
static size_t nr_files;

static void remove_unused(void)
{
	for (size_t i = 0; i < nr_files; i++)
		if (files[i].made)
			unlink(files[i].made);
}

FILE *prepare_saving(const char *path, bool appends)
{
	int flags = O_WRONLY | O_CLOEXEC | (appends ? O_APPEND : 0), fd = open(path, flags);
	const char *made = NULL;

	if (fd < 0 && errno == ENOENT) {
		struct stat link;

		made = lstat(path, &link) ? path : NULL;
		fd = open(path, flags | O_CREAT, 0666);
		atexit(remove_unused);
	}
	if (fd < 0)
		err(failure_status(), "cannot write to '%s'", path);
	*(struct saved *)must(pmcd_append(files, nr_files)) =
		(struct saved){ appends ? -1 : fd, made };
	return must(fdopen(fd, appends ? "a" : "w"));
}

/* Call this once the command has started. From then on, the old contents must not pass for new. */
void begin_saving(void)
{
	while (nr_files) {
		int fd = files[--nr_files].to_empty;

		if (fd >= 0 && ftruncate(fd, 0) && errno != EINVAL)
			err(failure_status(), "cannot empty the file of -o");
	}
}
