/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_ROOFS_TRIALS_H
#define PMCD_TOOLS_ROOFS_TRIALS_H

#include <sched.h>
#include <stddef.h>

#include "roofs/loops.h"

/**
 * struct trials - what to time, and what came of it
 * @loops: what the threads run
 * @cpus: where they may run
 * @nr_threads: at most as many as @cpus
 * @bytes: the size of all threads' arrays together, which run_trials() rounds
 * @best: the operations or bytes a second of each loop's best trial, for all threads together
 * @share: of the time in those trials, the least part in which the threads had their CPUs
 */
struct trials {
	struct loops loops;
	cpu_set_t cpus;
	unsigned int nr_threads;
	size_t bytes;
	double best[NR_LOOPS];
	double share;
};

void run_trials(struct trials *trials);

#endif
