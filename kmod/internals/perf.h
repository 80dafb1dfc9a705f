/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the module takes from private state of perf's core, on any architecture. What it
 * takes from a PMU's driver is in that architecture's perf_driver.[ch]. Check each of these
 * against the source of a new kernel.
 */
#ifndef PMCD_INTERNALS_PERF_H
#define PMCD_INTERNALS_PERF_H

#include <linux/perf_event.h>

#include "base/counter.h"

struct perf_event_attr pmcd_perf_attr(const struct pmcd_event *event);
struct perf_event *pmcd_perf_create(int cpu, struct perf_event_attr *attr,
				    perf_overflow_handler_t handler, void *context);
struct perf_event *pmcd_perf_probe(int cpu);
struct pmu *pmcd_perf_find_pmu(int cpu);
struct perf_event *pmcd_perf_create_for(const struct pmcd_counter *counter,
					struct perf_event_attr *attr);
struct perf_event *pmcd_perf_start_for(const struct pmcd_counter *counter,
				       struct perf_event_attr *attr, u64 unwanted);
struct pmcd_counter *pmcd_perf_counter(const struct perf_event *event);
struct perf_event *pmcd_perf_create_sampler(int cpu, struct perf_event_attr *attr,
					    perf_overflow_handler_t handler, void *context);
bool pmcd_perf_is_ours(const struct perf_event *event);
int pmcd_perf_refuse(int err, struct pmcd_refusal *why);
int pmcd_perf_register_own_pmu(struct pmu *pmu, const char *name);
struct perf_event *pmcd_perf_create_own(const struct pmu *pmu);
void pmcd_perf_wait_for_callbacks(void);
void pmcd_perf_note_stuck_callback(void);

/* Replaces a callback of perf's. @saved is written first, so that @ours can always call it. */
#define pmcd_perf_replace(callback, saved, ours) do {		\
	WRITE_ONCE(saved, READ_ONCE(callback));			\
} while (cmpxchg(&(callback), saved, ours) != (saved))

/* Another module may have replaced ours in turn, and then goes on calling it. */
#define pmcd_perf_put_back(callback, saved, ours) do {		\
	if (cmpxchg(&(callback), ours, saved) != (ours))	\
		pmcd_perf_note_stuck_callback();		\
} while (0)

/* A driver that has no mode filter refuses an event that asks for any. */
static inline void pmcd_perf_drop_filters(struct perf_event_attr *attr)
{
	attr->exclude_user = 0;
	attr->exclude_kernel = 0;
	attr->exclude_hv = 0;
	attr->exclude_guest = 0;
}

/* Whether perf has given up on a pinned event, because it found no counter for it. */
static inline bool pmcd_perf_is_off(const struct perf_event *event)
{
	return READ_ONCE(event->state) < PERF_EVENT_STATE_INACTIVE;
}

static inline struct pmu *pmcd_perf_pmu(const struct perf_event *event)
{
	return event->pmu;
}

static inline bool pmcd_perf_can_interrupt(const struct perf_event *event)
{
	return !(event->pmu->capabilities & PERF_PMU_CAP_NO_INTERRUPT);
}

/* The driver's number for the event's counter, which is negative while it has none. */
static inline int pmcd_perf_index(const struct perf_event *event)
{
	return READ_ONCE(event->hw.idx);
}

/* On the event's CPU, with interrupts off: has the driver bring pmcd_perf_count() up to date. */
static inline void pmcd_perf_read_here(struct perf_event *event)
{
	if (event->state == PERF_EVENT_STATE_ACTIVE)
		event->pmu->read(event);
}

/* The rest is for an overflow handler. */
static inline void *pmcd_perf_handler_context(const struct perf_event *event)
{
	return event->overflow_handler_context;
}

static inline u64 pmcd_perf_count(struct perf_event *event)
{
	return local64_read(&event->count);
}

/* perf has reloaded the counter by now, so the new period is for the reload after. */
static inline void pmcd_perf_set_period(struct perf_event *event, u64 period)
{
	event->hw.sample_period = period;
}

/* Whether perf has stopped the event until the next tick. */
static inline bool pmcd_perf_is_throttled(const struct perf_event *event)
{
	return event->hw.interrupts == U64_MAX;
}

#endif
