// SPDX-License-Identifier: MIT
/*
 * prctl(PR_TASK_PERF_EVENTS_DISABLE) stops every event that the calling thread has opened. Their
 * times stop too, so no single reading shows that. Events that are still stopped are found by two
 * readings. The call that starts them again also starts the tripwire, which nothing else does.
 */
#include "lib/shim/perf/perf.h"

/* On some boards, perf's clock advances only once in many readings. */
#define MOST_READINGS	20000

static void set_tripwire(struct pmcd_stops *stops)
{
	pmcd_group_control(&stops->tripwire, PERF_EVENT_IOC_DISABLE);
	stops->tripwire_time = pmcd_group_time(&stops->tripwire);
	if (stops->tripwire.events[0].page)
		stops->tripwire_lock = stops->tripwire.events[0].page->lock;
}

/* Returns 0 or a negative errno, with no message. */
int pmcd_watch_stops(struct pmcd_perf_part *perf)
{
	const struct pmcd_perf_request *request = &perf->plan.request;
	struct pmcd_stops *stops = &perf->stops;
	int err;

	stops->tripwire.cpu = -1;
	stops->canary.cpu = -1;
	/* No lock of perf's is odd while its thread runs. */
	stops->quiet_locks = 1;
	err = pmcd_group_add(&stops->tripwire, &(struct perf_event_attr){ .disabled = 1 },
			     &pmcd_perf_dummy, 0);
	/* A mapped page is locked memory, which sets that cannot do without it should get first. */
	if (!err && (perf->has_pages || pmcd_has_few_descriptors()) &&
	    pmcd_group_map(&stops->tripwire, 1, 1))
		stops->tripwire_lock = stops->tripwire.events[0].page->lock;
	if (!err && (request->pid || request->flags & PMCD_FROM_EXEC))
		err = pmcd_group_add(&stops->canary, &(struct perf_event_attr){ }, &pmcd_perf_dummy,
				     0);
	return err;
}

/* Whether groups that count the caller have stopped. Their times added up to @earlier just now. */
static bool stand_still(const struct pmcd_group *groups, unsigned int count, unsigned int stride,
			uint64_t earlier)
{
	for (unsigned int readings = 0; earlier && readings <= MOST_READINGS / count; readings++) {
		uint64_t now = 0;

		for (unsigned int i = 0; i < count; i += stride)
			now += pmcd_group_time(&groups[i]);
		if (now != earlier)
			return false;
	}
	return earlier;
}

static bool is_stopped(struct pmcd_perf_part *perf, uint32_t state, uint64_t enabled)
{
	struct pmcd_stops *stops = &perf->stops;
	uint32_t locks;

	if (stops->canary.nr_events)
		return pmcd_is_opener(perf) &&
		       stand_still(&stops->canary, 1, 1, pmcd_group_time(&stops->canary));
	/* Each reading of a CPU has made this check already. */
	if (state || perf->plan.request.scope == PMCD_SCOPE_CPUS)
		return false;

	if (perf->has_pages) {
		locks = pmcd_leader_locks(perf);
		if (locks == stops->quiet_locks)
			return false;
		stops->quiet_locks = locks;
	}
	return stand_still(perf->groups, perf->nr_groups, pmcd_groups_per_thread(&perf->plan),
			   enabled);
}

/*
 * For just after a reading, in which the times of the threads' first groups added up to @enabled.
 * The start of a sample can leave events that are still stopped to be found at its end.
 */
void pmcd_check_stops(struct pmcd_perf_part *perf, uint32_t state, enum pmcd_purpose purpose,
		      uint64_t enabled)
{
	struct pmcd_stops *stops = &perf->stops;

	if (!stops->tripwire.nr_events ||
	    !((pmcd_tripwire_has_moved(perf) &&
	       pmcd_group_time(&stops->tripwire) > stops->tripwire_time) ||
	      (purpose != FOR_START && is_stopped(perf, state, enabled))))
		return;

	/* It is noted before its signs are gone, and again for samples that begin meanwhile. */
	pmcd_note_gap(perf, GAP_STOPPED);
	/* If another process started them again, the opener would never learn of the gap. */
	if (state || !pmcd_is_openers_process(perf))
		return;
	set_tripwire(stops);
	pmcd_group_control(&stops->canary, PERF_EVENT_IOC_ENABLE);
	pmcd_group_control(&perf->terms.switches, PERF_EVENT_IOC_ENABLE);
	for (unsigned int i = 0; i < perf->nr_groups; i++) {
		pmcd_group_control(&perf->groups[i], PERF_EVENT_IOC_ENABLE);
		perf->groups[i].missed = MISSED_IS_UNKNOWN;
	}
	pmcd_note_gap(perf, GAP_STOPPED);
}
