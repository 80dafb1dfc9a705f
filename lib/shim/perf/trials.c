// SPDX-License-Identifier: MIT
/* Finds out by counting what perf does not tell: whether counters run, and whether filters work. */
#include "lib/shim/perf/perf.h"

/* Between two reads, a program runs a few dozen instructions, and the kernel many hundreds. */
#define MOST_OF_A_PROGRAM	200

/* It happens whenever a thread runs, and on x86 no fixed counter can take it. */
#if defined(__x86_64__) || defined(__i386__)
#define SURE_EVENT	PERF_COUNT_HW_BRANCH_INSTRUCTIONS
#else
#define SURE_EVENT	PERF_COUNT_HW_INSTRUCTIONS
#endif

/* Events of the calling thread, each of which has a counter. */
struct probes {
	unsigned int count;
	int fds[PMCD_MAX_EVENTS];
};

static bool read_probe(int fd, uint64_t *count)
{
	return read(fd, count, sizeof(*count)) == sizeof(*count);
}

/* Returns 0, -EBUSY if no counter is left, or another negative errno. */
static int add_probe(struct probes *probes, const struct pmcd_event *event)
{
	int fd = probes->count == PMCD_MAX_EVENTS ? -E2BIG :
		 pmcd_perf_open_event(&(struct perf_event_attr){ .pinned = 1 }, event, 0, -1, -1);
	uint64_t count;

	if (fd < 0)
		return fd;
	if (!read_probe(fd, &count)) {
		close(fd);
		return -EBUSY;
	}
	probes->fds[probes->count++] = fd;
	return 0;
}

static void close_probes(struct probes *probes)
{
	while (probes->count)
		close(probes->fds[--probes->count]);
}

/* The least that it counts between two reads. */
static uint64_t step_of(int fd, int trials)
{
	uint64_t least = UINT64_MAX, before, after;

	while (trials--)
		if (read_probe(fd, &before) && read_probe(fd, &after) && after - before < least)
			least = after - before;
	return least;
}

static bool may_be_fixed(const struct pmcd_event *event)
{
	return event->type == PERF_TYPE_HARDWARE && (event->config == PERF_COUNT_HW_CPU_CYCLES ||
						     event->config == PERF_COUNT_HW_INSTRUCTIONS ||
						     event->config == PERF_COUNT_HW_REF_CPU_CYCLES);
}

/*
 * KVM offers a guest every counter, though the host's watchdog may hold one. That one then stands
 * still. So this fills the counters as the group would, but with an event that is sure to happen.
 * Once all have been seen to run, the process never asks again.
 */
int pmcd_check_backing(const struct pmcd_plan *plan)
{
	static bool is_sound;
	const struct pmcd_kind_plan *group = plan->groups;
	struct pmcd_event sure = { PERF_TYPE_HARDWARE, group->cycles.flags, SURE_EVENT };
	unsigned int nr_fixed = 0, nr_running;
	struct probes probes = { };
	int code = 0;

	for (unsigned int i = 0; i < group->nr_events; i++)
		nr_fixed += may_be_fixed(&group->events[i]);
	if (__atomic_load_n(&is_sound, __ATOMIC_RELAXED) || plan->nr_kinds > 1 ||
	    nr_fixed == group->nr_events || !pmcd_may_be_virtual())
		return 0;

	for (unsigned int i = 0; !code && i < group->nr_events; i++)
		code = may_be_fixed(&group->events[i]) ? add_probe(&probes, &group->events[i]) : 0;
	while (!code)
		code = add_probe(&probes, &sure);
	nr_running = nr_fixed;
	while (nr_running < probes.count && step_of(probes.fds[nr_running], 1))
		nr_running++;
	if (nr_running == probes.count && nr_running > nr_fixed && code == -EBUSY)
		__atomic_store_n(&is_sound, true, __ATOMIC_RELAXED);
	code = nr_running < probes.count && nr_running < group->nr_events ? EBUSY : 0;
	close_probes(&probes);
	return !code ? 0 :
	       pmcd_fail(code, "no counter is left for '%.80s', as one stands still: count fewer "
			 "events at a time. A virtual machine's host may keep one for its watchdog",
			 pmcd_member_name(plan, group, group->nr_events - 1));
}

/* RISC-V's firmware may accept a filter, and then use a fixed counter that has none. */
bool pmcd_filters_are_ignored(void)
{
#ifdef __riscv
	static enum { NOT_KNOWN, OBEYED, IGNORED } filters;
	struct pmcd_event instructions = { PERF_TYPE_HARDWARE, PMCD_EVENT_USER, SURE_EVENT };
	struct probes probes = { };

	if (!__atomic_load_n(&filters, __ATOMIC_RELAXED) && !add_probe(&probes, &instructions))
		__atomic_store_n(&filters, step_of(*probes.fds, 3) > MOST_OF_A_PROGRAM ? IGNORED :
				 OBEYED, __ATOMIC_RELAXED);
	close_probes(&probes);
	return __atomic_load_n(&filters, __ATOMIC_RELAXED) != OBEYED;
#else
	return false;
#endif
}
