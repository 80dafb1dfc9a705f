/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_STAT_SETS_H
#define PMCD_TOOLS_STAT_SETS_H

#include "lib/plan/plan.h"
#include "stat/subjects.h"

/* What one source has counted of one pass. */
struct tally {
	uint64_t counts[PMCD_MAX_EVENTS];
	struct pmcd_times times;
};

/**
 * struct sets - the sets that count one run together
 * @request: what they are to count
 * @subjects: what they are read for
 * @filters: for each event, the filter of its tracepoint, or NULL
 * @takes_turns: whether all passes are open at once, and perf shares the counters out
 * @through_perf: whether the module's limit on sets has made perf count
 * @passes: the first pass that is open, or NULL
 * @nr_passes: how many are
 * @all: for each target, the set of each of those passes. That of a task which has ended is NULL.
 * @confined: why the set has only the CPUs of our affinity mask, or NULL
 */
struct sets {
	const struct request *request;
	struct subjects subjects;
	const char *filters[MOST_EVENTS];
	bool takes_turns;
	bool through_perf;
	const struct pmcd_pass *passes;
	unsigned int nr_passes;
	struct pmcd **all;
	char *confined;
};

int try_events(void *sets, const char *events, bool check_only);
void open_sets(struct sets *sets, const struct pmcd_plan *plan, const struct pmcd_pass *pass);
void close_sets(struct sets *sets);
unsigned int properties_of(const struct sets *sets);
bool read_sets(const struct sets *sets, struct tally *tallies);
char *in_users_words(const char *message);
__attribute__((noreturn)) void fail_to_count(int result, const char *message);

#endif
