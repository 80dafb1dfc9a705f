// SPDX-License-Identifier: MIT
/*
 * Keeps the library's descriptors out of its program's way. The soft limit only decides which
 * numbers a new descriptor may get, so one that lies beyond it works and costs the program nothing.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/resource.h>

#include "lib/base/base.h"
#include "lib/base/lock.h"

#define FEW_DESCRIPTORS	64

static unsigned int nr_kept;

bool pmcd_owns_descriptors;

/* Returns a copy of @fd, or -1. The limit rises no further than to make room for @count. */
static int copy_with_raised_limit(int fd, unsigned int count)
{
	struct rlimit own, raised, found;
	int copy;

	if (getrlimit(RLIMIT_NOFILE, &raised) || raised.rlim_cur == raised.rlim_max)
		return -1;
	raised.rlim_cur += count < raised.rlim_max - raised.rlim_cur ? count :
			   raised.rlim_max - raised.rlim_cur;
	if (prlimit(0, RLIMIT_NOFILE, &raised, &own))
		return -1;
	copy = fcntl(fd, F_DUPFD_CLOEXEC, (int)own.rlim_cur);
	/* Another thread of the program may have set a limit of its own meanwhile. */
	if (!prlimit(0, RLIMIT_NOFILE, &own, &found) && memcmp(&found, &raised, sizeof(found)))
		setrlimit(RLIMIT_NOFILE, &found);
	return copy;
}

/* The lock keeps the library's other threads, and forked children, from seeing the raised limit. */
static int copy_beyond_limit(int fd, unsigned int count)
{
	pmcd_lock(&pmcd_sets_lock);
	fd = copy_with_raised_limit(fd, count);
	pmcd_unlock(&pmcd_sets_lock);
	return fd;
}

/* Returns the number that @fd has from now on, or closes it and returns -EMFILE. */
int pmcd_keep_descriptor(int fd)
{
	unsigned int earlier = __atomic_fetch_add(&nr_kept, 1, __ATOMIC_RELAXED), sixteenth;
	struct rlimit limit;
	int copy;

	if (pmcd_owns_descriptors || getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur > INT_MAX)
		return fd;
	sixteenth = (limit.rlim_cur + 15) / 16;
	if (earlier < sixteenth)
		return fd;

	copy = copy_beyond_limit(fd, __atomic_load_n(&nr_kept, __ATOMIC_RELAXED) + FEW_DESCRIPTORS);
	/* With no room beyond, the program keeps a quarter of the numbers, and always the last. */
	if (copy < 0 && earlier < limit.rlim_cur / 4 * 3 && fd + sixteenth < limit.rlim_cur)
		return fd;
	close(fd);
	if (copy < 0)
		pmcd_drop_descriptor(fd, false);
	return copy < 0 ? -EMFILE : copy;
}

/* Whether the process has so few sets that each can have what only makes it faster. */
bool pmcd_has_few_descriptors(void)
{
	return __atomic_load_n(&nr_kept, __ATOMIC_RELAXED) <= FEW_DESCRIPTORS;
}

/* A daemon may have closed @fd, and the number may belong to another file by now. */
void pmcd_drop_descriptor(int fd, bool is_still_ours)
{
	if (is_still_ours)
		close(fd);
	__atomic_fetch_sub(&nr_kept, 1, __ATOMIC_RELAXED);
}
