/* SPDX-License-Identifier: MIT */
#ifndef PMCD_PERF_PART_H
#define PMCD_PERF_PART_H

#include "lib/shim/perf/execs.h"
#include "lib/shim/perf/group.h"
#include "lib/shim/perf/plan.h"

/**
 * struct pmcd_mapping - what a read with no system call needs. A forked child sees zeros.
 * @totals_reader: like @reader, but also zero once the part has missed events
 * @reader: the opener's token if the rest is filled in, or zero
 * @leader: the page of the group's leader, for the kind of core that the thread is on
 * @idle: the time that this group had spent off the counters when the rest was filled in
 * @safe_slots: a bit for each counter that may be read
 * @nr_terms: the number of the set's events
 * @epoch: is added to the leader's sequence number, to tell the kinds apart
 * @marks: as of the last snapshot
 * @is_original: false in a forked child
 * @is_lone: whether the set's only event is the leader
 * @terms: one for each event of the set
 * @terms.page: the event's page, or NULL if it does not count on this kind of core
 * @terms.base: what it has counted on the other kinds
 */
struct pmcd_mapping {
	unsigned long totals_reader;
	unsigned long reader;
	const volatile struct perf_event_mmap_page *leader;
	uint64_t idle;
	uint64_t safe_slots;
	unsigned int nr_terms;
	uint32_t epoch;
	struct pmcd_marks marks;
	bool is_original;
	bool is_lone;
	struct pmcd_mapped_term {
		const volatile struct perf_event_mmap_page *page;
		uint64_t base;
	} terms[PMCD_MAX_EVENTS];
};

/**
 * struct pmcd_part - a set's hardware events, or its events of the kernel, counted by perf
 * @mapping: see there
 * @is_mapped: whether the opener can read it with no system call
 * @is_counting: false until the first reading has been taken
 * @token: the opener's thread pointer
 * @thread: the opener's number
 * @process: that of its process
 * @robust_list: the opener's, which the kernel forgets before pthread_join() returns
 * @gaps: as in struct pmcd_marks
 * @last_gap: likewise
 * @execs: if it counts children
 * @nr_groups: the length of @groups
 * @groups: for each CPU one. For each thread, one for each kind of core and then its witness.
 * @usage_bases: for the events that getrusage() gives, their totals at the open
 * @plan: what it counts. It is last, as distant members take more code to reach.
 *
 * A witness is a group that needs no counter and is not inherited. See open_witness().
 */
struct pmcd_part {
	struct pmcd_mapping *mapping;
	bool is_mapped;
	bool is_counting;
	unsigned long token;
	int thread;
	int process;
	void *robust_list;
	uint32_t gaps;
	uint32_t last_gap;
	struct pmcd_execs execs;
	unsigned int nr_groups;
	struct pmcd_group *groups;
	uint64_t usage_bases[PMCD_MAX_EVENTS];
	struct pmcd_plan plan;
};

#endif
