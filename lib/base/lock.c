// SPDX-License-Identifier: MIT
/* The locks that exit() may need, and what a fork does to the one that all sets share. */
#define _GNU_SOURCE
#include "lib/base/lock.h"

struct pmcd_lock pmcd_sets_lock = { PTHREAD_MUTEX_INITIALIZER };

void pmcd_lock(struct pmcd_lock *lock)
{
	sigset_t all, earlier;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &earlier);
	pthread_mutex_lock(&lock->mutex);
	lock->holders_signals = earlier;
}

void pmcd_unlock(struct pmcd_lock *lock)
{
	sigset_t earlier = lock->holders_signals;

	pthread_mutex_unlock(&lock->mutex);
	pthread_sigmask(SIG_SETMASK, &earlier, NULL);
}

static void before_fork(void)
{
	pthread_mutex_lock(&pmcd_sets_lock.mutex);
}

static void after_fork(void)
{
	pthread_mutex_unlock(&pmcd_sets_lock.mutex);
}

/* Handlers that are added later run while the lock is free, and so may open and close sets. */
static __attribute__((constructor(101))) void hold_over_forks(void)
{
	pthread_atfork(before_fork, after_fork, after_fork);
}
