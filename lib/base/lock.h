/* SPDX-License-Identifier: MIT */
/* A mutex whose holder handles no signal, so that no handler waits for it in vain in exit(). */
#ifndef PMCD_BASE_LOCK_H
#define PMCD_BASE_LOCK_H

#include <pthread.h>
#include <signal.h>

struct pmcd_lock {
	pthread_mutex_t mutex;
	sigset_t holders_signals;
};

/* For what all sets share. A fork waits for this one, and so the child may take it. */
extern struct pmcd_lock pmcd_sets_lock;

void pmcd_lock(struct pmcd_lock *lock);
void pmcd_unlock(struct pmcd_lock *lock);

#endif
