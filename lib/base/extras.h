/* SPDX-License-Identifier: MIT */
/* What only the command and the helpers may ask of a set. See lib/shim/sets/. */
#ifndef PMCD_BASE_EXTRAS_H
#define PMCD_BASE_EXTRAS_H

#include <pmcdirect.h>
#include <stdbool.h>

/* Beside the other properties. Only a set that is lenient gets them, in place of a refusal. */
#define MAY_MISS_THREADS	(1U << 24)	/* some began while it was being opened */
#define MAY_MISS_EXECS		(1U << 25)	/* a thread is not watched for privileged ones */

/**
 * struct pmcd_extras - more options of a set. Zeros are what pmcd_open() does.
 * @takes_turns: perf may share the counters out in time; see pmcd_times_of()
 * @through_perf: the module is not to count
 * @is_lenient: it is for stat, which takes no samples and stops no events. A process whose
 *	threads cannot all be caught or watched is counted anyway.
 * @has_guardian: another set counts these tasks too. That one has shown that the events fit, and
 *	notices privileged execs, so that this one can do with fewer descriptors and no pages.
 * @leaves_machine_out: another set counts the events of the whole machine, and this one gives zeros
 * @cgroup: in CPU scope, a descriptor of the only control group that is to be counted
 */
struct pmcd_extras {
	bool takes_turns;
	bool through_perf;
	bool is_lenient;
	bool has_guardian;
	bool leaves_machine_out;
	int cgroup;
};

/* The nanoseconds for which counters were wanted, and for which they were had. */
struct pmcd_times {
	uint64_t enabled;
	uint64_t running;
};

int pmcd_open_with(struct pmcd **set, const char *events, const struct pmcd_options *options,
		   const struct pmcd_extras *extras);
int pmcd_check_with(const char *events, const struct pmcd_options *options,
		    const struct pmcd_extras *extras);
struct pmcd_times pmcd_times_of(const struct pmcd *set);
uint64_t pmcd_rough_ns(const struct pmcd *set);
bool pmcd_is_counted_on(const struct pmcd *set, unsigned int index, int cpu);
int pmcd_filter_event(struct pmcd *set, unsigned int index, const char *filter);
bool pmcd_may_count_kernel(void);
bool pmcd_lacks_counters(void);

#endif
