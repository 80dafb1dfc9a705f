// SPDX-License-Identifier: MIT
/* For coverage: the harness ends each test with _exit(), which would lose its counts. */
#include <gcov.h>
#include <pthread.h>

/* Writing the counts is slow, and where a process has so many children they are all alike. */
#define MOST_CHILDREN	40

static unsigned int forks;

static void count_fork(void)
{
	forks++;
}

static __attribute__((constructor)) void watch_forks(void)
{
	pthread_atfork(count_fork, NULL, NULL);
}

__attribute__((noreturn)) void __real__exit(int status);
__attribute__((noreturn)) void __wrap__exit(int status);

void __wrap__exit(int status)
{
	if (forks <= MOST_CHILDREN)
		__gcov_dump();
	__real__exit(status);
}
