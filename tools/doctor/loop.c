// SPDX-License-Identifier: MIT
#include <sched.h>
#include <stdio.h>

#include "base/util.h"
#include "doctor/loop.h"

bool move_to_cpu(int cpu)
{
	cpu_set_t *only = must(CPU_ALLOC(cpu + 1));
	size_t size = CPU_ALLOC_SIZE(cpu + 1);
	bool moved;

	CPU_ZERO_S(size, only);
	CPU_SET_S(cpu, size, only);
	moved = !sched_setaffinity(0, size, only);
	CPU_FREE(only);
	return moved;
}

bool counts_only_cpus(void)
{
	struct pmcd_info info = { .size = sizeof(info) };

	pmcd_get_info(PMCD_THIS_CPU, &info);
	return info.hook == PMCD_HOOK_NONE || info.failed_assumptions & PMCD_ASSUME_HOOK;
}

/* Opens a set for the calling thread. If that cannot be done, it opens one for the thread's CPU. */
int open_for_loop(struct pmcd **set, const char *events)
{
	struct pmcd_options options = { .size = sizeof(options), .scope = PMCD_SCOPE_CPUS };
	int result = pmcd_open(set, events, NULL);
	char cpu[16];

	if (!result || !counts_only_cpus())
		return result;
	snprintf(cpu, sizeof(cpu), "%d", sched_getcpu());
	options.cpus = cpu;
	return pmcd_open(set, events, &options);
}
