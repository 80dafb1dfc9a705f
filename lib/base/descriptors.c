// SPDX-License-Identifier: MIT
/*
 * Keeps the library's descriptors out of its program's way. The soft limit only decides which
 * numbers a new descriptor may get, so one that lies beyond it works and costs the program nothing.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>

#include "lib/base/base.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned int nr_kept;

/* Returns a copy of @fd, or -1. */
static int copy_beyond(int fd, const struct rlimit *limit)
{
	int copy;

	if (limit->rlim_cur >= limit->rlim_max ||
	    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit->rlim_max, limit->rlim_max }))
		return -1;
	copy = fcntl(fd, F_DUPFD_CLOEXEC, (int)limit->rlim_cur);
	setrlimit(RLIMIT_NOFILE, limit);
	return copy;
}

/* Returns the number that @fd has from now on, or closes it and returns -EMFILE. */
static int place(int fd)
{
	unsigned int earlier = __atomic_fetch_add(&nr_kept, 1, __ATOMIC_RELAXED), sixteenth;
	struct rlimit limit;
	int copy;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur > INT_MAX)
		return fd;
	sixteenth = (limit.rlim_cur + 15) / 16;
	if (earlier < sixteenth)
		return fd;

	copy = copy_beyond(fd, &limit);
	/* With no room beyond, the program keeps a quarter of the numbers, and always the last. */
	if (copy < 0 && earlier < limit.rlim_cur / 4 * 3 && fd + sixteenth < limit.rlim_cur)
		return fd;
	close(fd);
	if (copy < 0)
		pmcd_drop_descriptor(fd, false);
	return copy < 0 ? -EMFILE : copy;
}

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
	pthread_mutex_unlock(&lock);
}

/* A child must get neither the lock nor the raised limit. */
static void hold_lock_over_forks(void)
{
	pthread_atfork(take_lock, release_lock, release_lock);
}

/* As place(). The lock keeps other threads from taking the raised limit for the program's. */
int pmcd_keep_descriptor(int fd)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, hold_lock_over_forks);
	take_lock();
	fd = place(fd);
	release_lock();
	return fd;
}

/* A daemon may have closed @fd, and the number may belong to another file by now. */
void pmcd_drop_descriptor(int fd, bool is_still_ours)
{
	if (is_still_ours)
		close(fd);
	__atomic_fetch_sub(&nr_kept, 1, __ATOMIC_RELAXED);
}
