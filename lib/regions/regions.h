/* SPDX-License-Identifier: MIT */
/* What the files of the regions share. docs/design.md says how they work together. */
#ifndef PMCD_REGIONS_REGIONS_H
#define PMCD_REGIONS_REGIONS_H

#include <pmcdirect_regions.h>
#include <pthread.h>
#include <sys/types.h>

#include "lib/base/clock.h"
#include "lib/regions/region.h"
#include "lib/results/output.h"

/* The kinds of call whose cost is measured, each when it is first needed. */
enum pmcd_call_kind { CALL_NONE, CALL_USUAL, CALL_RECURSION, CALL_MISS };

/**
 * struct pmcd_costs - what the begins and ends count of each term
 * @known: a bit for each enum pmcd_call_kind that has been measured
 * @properties: those of the set that it was measured with
 * @measuring: what a trial counts with no calls in it
 * @outer: what a begin and an end with a literal name add to the regions round them
 * @inner: what they add to their own region
 * @spread: the range of the middle half of the trials for @outer
 * @recursion: what a call of a region inside itself costs, with its end, if it has no frame
 * @miss: what a detour costs, beyond the part that is measured each time
 */
struct pmcd_costs {
	unsigned int known;
	unsigned int properties;
	uint64_t measuring[MOST_TERMS];
	uint64_t outer[MOST_TERMS];
	uint64_t inner[MOST_TERMS];
	uint64_t spread[MOST_TERMS];
	uint64_t recursion[MOST_TERMS];
	uint64_t miss[MOST_TERMS];
};

/**
 * struct pmcd_region_group - events that a thread counts together
 * @list: their names, for pmcd_open(). Those that all groups have come first.
 * @nr_counted: how many that makes
 * @columns: for each term, its column in the plan, or -1 if the term is a spare
 * @costs: as some thread has measured them, which saves the others that time
 */
struct pmcd_region_group {
	char list[MAX_EVENT_TEXT + 2];
	unsigned int nr_counted;
	int columns[MOST_TERMS];
	struct pmcd_costs costs;
};

/**
 * struct pmcd_region_settings - what the regions of this process count
 * @plan: the events, metrics and quantities. Each pass is a group.
 * @groups: one, unless the events have to take turns
 * @machine: the events of the whole machine, which are in no group and have no terms
 * @nr_common: how many first terms are the same in all groups
 * @nr_terms: how many terms a region has, which is at least two
 * @clock_term: the one for the wall clock, which is read beside the set; or 0 if there is none
 * @has_counters: whether any event is on a counter of the CPU
 * @is_time_only: whether the set has only the wall clock, which needs no other thread read
 */
struct pmcd_region_settings {
	struct pmcd_plan plan;
	struct pmcd_region_group *groups;
	struct pmcd_region_group machine;
	unsigned int nr_common;
	unsigned int nr_terms;
	unsigned int clock_term;
	bool has_counters;
	bool is_time_only;
};

/**
 * struct pmcd_frame - a call that is open, but is not the current one of its region
 * @region: that region
 * @home: for a loose call, the innermost region that has been open ever since its begin
 * @level: for a call inside one of the same region, how many such are open with it
 * @stack: where the stack was at its begin
 * @uncovered: how many of the region's nested calls were in no pending sum then
 * @starts: the thread's counts at its begin, less the pending sums
 */
struct pmcd_frame {
	struct pmcd_region *region;
	struct pmcd_region *home;
	unsigned long level;
	uintptr_t stack;
	uint64_t uncovered;
	uint64_t starts[MOST_TERMS];
};

struct pmcd_frames {
	struct pmcd_frame *all;
	size_t count;
};

/**
 * struct pmcd_region_thread - all that belongs to one thread
 * @current: the region that it is in, or the root
 * @cache: regions by their parent and the address of their name. A hit still has to be checked.
 * @cache_shift: takes a hash down to an index of @cache
 * @set: what counts the thread, or NULL while nothing does
 * @is_plain: points to true if a call has only two terms to see to
 * @is_calm: points to false once the main thread has to notice that there are others
 * @counts: the latest reading of @set
 * @spent: what the calls themselves have counted so far. It is taken off every reading.
 * @costs: those of the calls, with the group that @set counts
 * @group: the index of that group
 * @probe: a region outside the tree, for measuring costs
 * @suspended: while @probe is in use, the region that the thread is really in; or else NULL
 * @patience: after a failed open, how many calls are to pass before the next try
 * @nested: the frames of calls inside their own region, from the outermost on
 * @loose: the frames of calls that have outlasted the one that they began in, from the oldest on
 * @is_watching: whether its regions read the other threads
 * @has_ended: whether only its tree is left
 * @forgotten: what its outermost regions had counted when they were reset
 * @known_quantities: a bit for each of the plan's quantities that it has declared
 * @tree: its regions
 * @id: the thread's ID
 * @name: the name that the thread had at its first region
 * @next: the next in the list of all threads
 */
struct pmcd_region_thread {
	struct pmcd_region *current;
	struct pmcd_region **cache;
	unsigned int cache_shift;
	struct pmcd *set;
	const char *is_plain;
	const char *is_calm;
	uint64_t counts[MOST_TERMS];
	uint64_t spent[MOST_TERMS];
	struct pmcd_costs costs;
	unsigned int group;
	struct pmcd_region *probe;
	struct pmcd_region *suspended;
	unsigned int patience;
	struct pmcd_frames nested;
	struct pmcd_frames loose;
	bool is_watching;
	bool has_ended;
	uint64_t forgotten[MOST_TERMS];
	unsigned int known_quantities;
	struct pmcd_region_tree tree;
	pid_t id;
	char name[16];
	struct pmcd_region_thread *next;
};

/**
 * struct pmcd_region_process - all that the lock covers, beside the shape of each tree
 * @threads: those that have had regions, from the latest on
 * @further_threads: the sum of those that ended after many others had
 * @ended_inside: what the threads that have ended counted inside their regions
 * @properties: those of all sets so far, ORed together
 * @exit_status: what the program has given exit(), or 0
 * @is_declared: for each quantity, whether any region has declared it
 * @gates: begins the tree of those that the threads share
 * @machine_once: opens the set of the whole machine's events
 */
struct pmcd_region_process {
	struct pmcd_region_thread *threads;
	struct pmcd_report further_threads;
	uint64_t ended_inside[MOST_TERMS];
	unsigned int properties;
	int exit_status;
	bool is_declared[MOST_QUANTITIES];
	struct pmcd_gate *gates;
	pthread_once_t machine_once;
};

/* A reading of a thread's terms at the begin of work that no region is to be charged for. */
struct pmcd_pause {
	bool is_valid;
	int found_errno;
	uint64_t counts[MOST_TERMS];
};

#pragma GCC visibility push(hidden)

extern struct pmcd_region_settings pmcd_region_settings;
extern struct pmcd_region_process pmcd_region_process;

/*
 * pmcd_this_thread points here while a thread has no set. Every name misses in this one's cache, so
 * every call takes a detour.
 */
extern struct pmcd_region_thread pmcd_idle_thread;
extern struct pmcd_region pmcd_no_region;

extern __thread struct pmcd_region_thread *pmcd_this_thread
	__attribute__((tls_model("initial-exec")));

#pragma GCC visibility pop

#define for_each_term(i)	for (unsigned int i = 0; i < pmcd_region_settings.nr_terms; i++)
#define for_each_thread(thread)								\
	for (struct pmcd_region_thread *thread = pmcd_region_process.threads; thread;	\
	     thread = thread->next)

static inline bool pmcd_takes_turns(void)
{
	return pmcd_region_settings.plan.nr_passes > 1;
}

static inline bool pmcd_reads_machine(void)
{
	return pmcd_region_settings.machine.nr_counted;
}

#define WORD_BITS	(CHAR_BIT * sizeof(uintptr_t))
/* 2 to the 64th over the golden ratio, which spreads addresses evenly whatever their stride. */
#define GOLDEN		((uintptr_t)(0x9e3779b97f4a7c15ULL >> (64 - WORD_BITS)))

static inline struct pmcd_region **pmcd_cache_slot(const struct pmcd_region_thread *thread,
						   const char *name)
{
	return &thread->cache[((uintptr_t)name + (uintptr_t)thread->current) * GOLDEN >>
			      thread->cache_shift];
}

/* tree.c */
extern const char pmcd_no_literal[];

struct pmcd_region *pmcd_region_alloc(struct pmcd_region *parent, const char *name);
struct pmcd_region *pmcd_tree_find(struct pmcd_region_tree *tree, const struct pmcd_region *parent,
				   const char *name);
struct pmcd_region *pmcd_tree_add(struct pmcd_region_tree *tree, struct pmcd_region *parent,
				  const char *name);
struct pmcd_region *pmcd_tree_next(const struct pmcd_region *region);
void pmcd_region_free(struct pmcd_region *region);

#define for_each_region(region, tree) \
	for (struct pmcd_region *region = (tree)->root; (region = pmcd_tree_next(region));)

/* From the innermost outwards, without the root. */
#define for_each_open(region, thread) \
	for (struct pmcd_region *region = (thread)->current; region->parent; \
	     region = region->parent)

/* settings.c */
int pmcd_region_read_settings(void);

/* thread.c */
struct pmcd_region_thread *pmcd_thread_alloc(void);
void pmcd_thread_clear_cache(struct pmcd_region_thread *thread);
void pmcd_thread_fit_cache(struct pmcd_region_thread *thread);
int pmcd_thread_open_set(struct pmcd_region_thread *thread);
void pmcd_thread_close_set(struct pmcd_region_thread *thread);
void pmcd_thread_lose_set(struct pmcd_region_thread *thread);
int pmcd_thread_read_again(struct pmcd_region_thread *thread);
int pmcd_thread_read_terms(const struct pmcd_region_thread *thread, uint64_t *counts);
void pmcd_thread_pause(const struct pmcd_region_thread *thread, struct pmcd_pause *pause);
void pmcd_thread_resume(struct pmcd_region_thread *thread, const struct pmcd_pause *pause);
void pmcd_thread_end(struct pmcd_region_thread *thread);
void pmcd_thread_free(struct pmcd_region_thread *thread);

/* process.c. The lock blocks all signals, and nothing under it may call malloc(). */
void pmcd_region_lock(void);
void pmcd_region_unlock(void);
struct pmcd_region_thread *pmcd_known_thread(void);
struct pmcd_region_thread *pmcd_process_thread(void);
bool pmcd_owns_regions(void);
void pmcd_report_once(int signal);

/* costs.c */
void pmcd_need_cost(struct pmcd_region_thread *thread, enum pmcd_call_kind kind);
void pmcd_learn_name(struct pmcd_region_thread *thread, struct pmcd_region *region,
		     const char *name);
void pmcd_pay_surcharge(struct pmcd_region_thread *thread, struct pmcd_region *region,
			const char *name);

/* detours.c. Both return the region whose counters the caller is to read, or else NULL. */
struct pmcd_region *pmcd_begin_by_detour(const char *name, bool has_compared);
struct pmcd_region *pmcd_end_by_detour(const char *name);

/* frames.c. @now has the thread's counts, less what it has spent. */
void pmcd_begin_nested(struct pmcd_region_thread *thread, const uint64_t *now, uintptr_t stack);
void pmcd_end_nested(struct pmcd_region_thread *thread, const uint64_t *now);
void pmcd_close_call(struct pmcd_region_thread *thread);
void pmcd_give_up_call(struct pmcd_region *region, bool has_end);
void pmcd_abandon(struct pmcd_region_thread *thread, bool has_end);
void pmcd_loosen(struct pmcd_region_thread *thread);
bool pmcd_take_loose(struct pmcd_region_thread *thread, const char *name, struct pmcd_frame *frame);

/* turns.c */
void pmcd_take_turn(struct pmcd_region_thread *thread, struct pmcd_region *region);
void pmcd_join_group(const struct pmcd_region_thread *thread, struct pmcd_region *region);
struct pmcd_turns pmcd_term_so_far(const struct pmcd_region *region, unsigned int term);

/* others.c */
void pmcd_begin_watching(struct pmcd_region_thread *thread);
void pmcd_stop_watching(void);
void pmcd_notice_threads(struct pmcd_region_thread *thread, struct pmcd_region *region,
			 bool has_ended);
bool pmcd_watch_begin(struct pmcd_region_thread *thread, struct pmcd_region *region);
void pmcd_watch_end(struct pmcd_region_thread *thread, struct pmcd_region *region);
void pmcd_add_inside(uint64_t *sums, const struct pmcd_region_thread *thread);
bool pmcd_reads_others(const struct pmcd_region_thread *thread);

/* machine.c */
void pmcd_machine_begin(struct pmcd_region *region);
void pmcd_machine_end(struct pmcd_region *region, bool is_valid);
void pmcd_machine_miss(struct pmcd_region *region);
void pmcd_machine_reset(struct pmcd_region *region);
void pmcd_machine_fill_row(struct pmcd_row *row, const struct pmcd_region *region);
void pmcd_machine_correct(struct pmcd_report *paths, struct pmcd_report *names);
void pmcd_machine_stop(void);

/* snapshot.c */
void pmcd_copy_live(void *to, const void *from, size_t size);
const struct pmcd_region *pmcd_current_of(const struct pmcd_region_thread *thread);
bool pmcd_report_thread(struct pmcd_report *report, const struct pmcd_region_thread *thread,
			bool with_open_calls);

/* report.c */
void pmcd_region_write_report(int signal);

/* stream.c */
bool pmcd_prepare_stream(void);
void pmcd_hold_stderr(void);
void pmcd_release_stderr(void);
void pmcd_close_stream(void);
FILE *pmcd_open_stream(const char *path, bool is_dying);
bool pmcd_finish_stream(void);

/* signals.c */
void pmcd_catch_signals(void);
void pmcd_release_signals(void);
bool pmcd_has_fatal_signal(void);

#endif
