/* SPDX-License-Identifier: GPL-2.0 */
/* What a sleep costs, on a machine whose clock counts instructions. */
#ifndef SELFTESTS_SLEEPS_H
#define SELFTESTS_SLEEPS_H

#include "lib/helpers.h"

#define MOST_TIMES_SLOWER	30

static inline void allow_many_files(void)
{
	MUST(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 3 * PMCD_MAX_SETS, 3 * PMCD_MAX_SETS }));
}

static inline int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static inline void answer(int from, int to)
{
	char letter;

	while (read(from, &letter, 1) > 0)
		MUST(write(to, &letter, 1));
}

/* Of a sleep that ends at once, with the switches out and in. */
static inline int64_t ns_for_sleep(void)
{
	int64_t least = INT64_MAX, took;
	int there[2], back[2];
	char letter = 0;
	pid_t echo;

	MUST(pipe(there));
	MUST(pipe(back));
	echo = SPAWN(answer(there[0], back[1]));
	for (int i = 0; i < 20; i++) {
		took = now_ns();
		MUST(write(there[1], &letter, 1));
		MUST(read(back[0], &letter, 1));
		took = now_ns() - took;
		least = took < least ? took : least;
	}
	kill_holder(echo);
	return least;
}

#endif
