// SPDX-License-Identifier: MIT
/* Writes the report when a signal ends the process, and then lets the signal have its way. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>

#include "lib/regions/regions.h"

/* What a user, timeout, a lost terminal, a limit or a batch system sends. */
static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGUSR1, SIGUSR2 };

/*
 * A process may have two copies of the library, and each has to report. They know each other's
 * handler by its mask, which has all signals but this one.
 */
#define HALLMARK	SIGURG

static struct sigaction earlier[ARRAY_SIZE(signals)];

static void report_and_die(int signal);

static bool is_ours(int signal)
{
	struct sigaction now;

	return !sigaction(signal, NULL, &now) && now.sa_handler == report_and_die;
}

/* The lock stays taken, so that no other thread's exit() can give the process another status. */
static void report_and_die(int signal)
{
	bool keeps_lock;
	sigset_t only;

	/* A later handler of the program may call this one, and then the program decides. */
	if (!is_ours(signal))
		return;
	pmcd_region_lock();
	pmcd_report_once(signal);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (signals[i] == signal)
			sigaction(signal, &earlier[i], NULL);
	sigemptyset(&only);
	sigaddset(&only, signal);
	/* A child of vfork() shares the lock with its parent, which lives on. */
	keeps_lock = pmcd_owns_regions();
	if (!keeps_lock)
		pmcd_region_unlock();
	kill(getpid(), signal);
	pthread_sigmask(SIG_UNBLOCK, &only, NULL);
	/* The program may have set a handler of its own meanwhile, and may go on. */
	if (keeps_lock)
		pmcd_region_unlock();
}

static bool is_of_another_copy(const struct sigaction *action)
{
	return action->sa_handler != SIG_IGN && !(action->sa_flags & SA_SIGINFO) &&
	       !sigismember(&action->sa_mask, HALLMARK) &&
	       sigismember(&action->sa_mask, SIGWINCH) && sigismember(&action->sa_mask, SIGPWR);
}

/* A signal that the program handles or ignores stays as it is. No signal ends the process 1. */
void pmcd_catch_signals(void)
{
	struct sigaction ours = { .sa_handler = report_and_die, .sa_flags = SA_RESTART };

	sigfillset(&ours.sa_mask);
	sigdelset(&ours.sa_mask, HALLMARK);
	if (getpid() == 1)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (!sigaction(signals[i], NULL, &earlier[i]) &&
		    (earlier[i].sa_handler == SIG_DFL || is_of_another_copy(&earlier[i])))
			sigaction(signals[i], &ours, NULL);
}

void pmcd_release_signals(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (is_ours(signals[i]))
			sigaction(signals[i], &earlier[i], NULL);
}

/* Whether one of those signals is waiting for the lock to be released. */
bool pmcd_has_fatal_signal(void)
{
	sigset_t pending;

	sigpending(&pending);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (sigismember(&pending, signals[i]))
			return true;
	return false;
}
