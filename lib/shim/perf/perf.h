/* SPDX-License-Identifier: MIT */
/*
 * Counts through perf_event_open.
 *
 * In this folder a struct pmcd_event may also be as perf takes it. Its type is then any of
 * perf's, and its flags are the modes to count in, or zero for a PMU that has no filters.
 */
#ifndef PMCD_PERF_H
#define PMCD_PERF_H

#include <linux/perf_event.h>

#include "lib/shim/part/part.h"

#define MISSED_IS_UNKNOWN	INT64_MIN

enum pmcd_perf_job {
	PERF_FOR_COUNTERS,
	PERF_FOR_KERNEL,	/* the kernel's events, in a set that has no counters */
	PERF_BESIDE_COUNTERS,	/* the same, in a set that has */
};

/* The highest kernel.perf_event_paranoid that allows each. */
enum pmcd_perf_right { MAY_COUNT_CPUS, MAY_COUNT_KERNEL, MAY_COUNT_USER };

/* What perf is to count. An attached thread has the scope of a process. */
struct pmcd_perf_request {
	struct pmcd_events events;
	bool software;		/* whether the events are the kernel's, and on no counter */
	enum pmcd_scope scope;
	uint32_t flags;
	int pid;
	bool one_thread;	/* whether the set is in thread scope */
	const uint8_t *cpus;	/* those that must have the events; only during the open */
	bool watches_execs;	/* whether this part has to notice a privileged exec */
	enum pmcd_why_not_module why_not;
	struct pmcd_extras extras;
};

/* The group to open for one kind of core, in perf's own codes. */
struct pmcd_kind_plan {
	const struct pmcd_kind *kind;
	bool covered;				/* if not, time on this kind counts as missed */
	unsigned int nr_events;
	int8_t members[PMCD_MAX_EVENTS];	/* each event's index in the group, or -1 */
	struct pmcd_event cycles;
	struct pmcd_event events[PMCD_MAX_EVENTS];
};

/* How perf will count a request. For the kernel's events all kinds of core are alike. */
struct pmcd_plan {
	struct pmcd_perf_request request;
	unsigned int properties;	/* PMCD_UNFILTERED, if that applies */
	uint32_t from_usage;		/* a bit for each denied event that getrusage() gives */
	uint32_t from_task_clock;	/* a bit for each denied "tsc" that follows from time */
	unsigned int nr_kinds;
	struct pmcd_kind_plan groups[MAX_KINDS];
	struct pmcd_kind kinds[MAX_KINDS];
};

/* Events that are on the counters together, or not at all. The first is their leader. */
struct pmcd_group {
	const struct pmcd_kind_plan *plan;	/* NULL if it has no event of the set */
	int cpu;				/* -1 if it counts a thread */
	int cgroup;				/* 0, or the only one that it counts on its CPU */
	unsigned int nr_events;			/* how many are open */
	int64_t missed;				/* the nanoseconds known to be uncounted */
	size_t mapped_size;			/* of each event that has a page */
	struct {
		int fd;
		uint64_t id;
		const volatile struct perf_event_mmap_page *page;
	} events[PMCD_MAX_EVENTS];
};

/* What read() gives for a group. The times are in nanoseconds. */
struct pmcd_group_reading {
	uint64_t nr_events;
	uint64_t enabled;
	uint64_t running;
	struct {
		uint64_t count;
		uint64_t id;
	} events[PMCD_MAX_EVENTS];
};

/* A watch for programs that perf stops counting at their exec. */
struct pmcd_execs {
	uint32_t gap;		/* zero, or the kind of gap that the records have shown */
	bool busy;		/* whether a thread is going through the records */
	uint8_t *unmapped;	/* a bit for each process between its exec and its first mapping */
	unsigned int nr_rings;
	struct perf_event_mmap_page **rings;	/* for each CPU; NULL if that has none */
	size_t nr_watches;
	struct {
		int fd;
		uint64_t id;
	} *watches;		/* the further threads' events, which write into those rings */
};

struct pmcd_threads {
	int *ids;
	size_t count;
};

/* What shows that the program has stopped perf's events. See stops.c. */
struct pmcd_stops {
	struct pmcd_group tripwire;	/* an event that only the program ever enables */
	uint32_t tripwire_lock;		/* its page's lock, when it was last found off */
	uint64_t tripwire_time;		/* the time for which it had been enabled by then */
	struct pmcd_group canary;	/* runs with the opener, if the set itself need not */
	uint32_t quiet_locks;		/* pmcd_leader_locks(), when the events last ran */
};

/* What the library needs in order to make terms. See terms.c. */
struct pmcd_terms {
	bool is_busy;				/* whether they are being made */
	const struct pmcd_group *group;		/* the group that they were last made for */
	uint64_t idle;				/* its time off the counters by then */
	uint64_t elsewhere[PMCD_MAX_EVENTS];	/* the counts on other kinds of core by then */
	unsigned int fewest;			/* events in any kind's group */
	struct pmcd_group switches;		/* for "tsc": gets a record at each switch */
	uint64_t last_tick;			/* for "tsc": the clock at the latest read */
};

/* Memory in which a forked child sees zeros. One of the two pages is in use at a time. */
struct pmcd_openers_own {
	bool is_original;
	struct pmcd__watched_page pages[2];
};

/* Each CPU has one group. Each thread has one for each kind of core, its witness, and its timer. */
struct pmcd_perf_part {
	struct pmcd_part part;
	struct pmcd_openers_own *own;
	bool is_counting;			/* false until the first reading has been taken */
	bool has_pages;				/* whether its counters' pages are mapped */
	bool is_one_group;			/* whether one of its groups has all counts */
	unsigned long token;			/* the opener's thread pointer, until it ends */
	struct pmcd_perf_part *next;		/* of the process's parts in thread scope */
	struct pmcd_perf_part **link;		/* what points to this one in that list */
	int thread;
	int process;
	char status_file[48];			/* the opener's file "stat" in /proc */
	uint32_t gaps;
	uint32_t last_gap;
	unsigned int nr_groups;
	struct pmcd_group *groups;
	int64_t witness_lag;			/* how far at least it is behind the groups */
	uint64_t usage_bases[PMCD_MAX_EVENTS];	/* what getrusage() gave at the open */
	struct pmcd_execs execs;
	struct pmcd_stops stops;
	struct pmcd_terms terms;
	struct pmcd_plan plan;
};

int pmcd_open_perf_part(struct pmcd_part **part, const struct pmcd_request *request,
			enum pmcd_perf_job job);
int pmcd_perf_filter(struct pmcd_part *part, unsigned int term, const char *filter);
int pmcd_perf_describe(struct pmcd_info *info, enum pmcd_why_not_module why_not);
int pmcd_make_plan(struct pmcd_plan *plan);
const struct pmcd_kind_plan *pmcd_plan_for_cpu(const struct pmcd_plan *plan, int cpu);
int pmcd_open_groups(struct pmcd_perf_part *perf);
void pmcd_close_groups(struct pmcd_perf_part *perf);
int pmcd_fail_for_counters(const struct pmcd_plan *plan, const struct pmcd_kind_plan *group,
			   int member);
const char *pmcd_member_name(const struct pmcd_plan *plan, const struct pmcd_kind_plan *group,
			     int member);

/* machine_part.c */
int pmcd_open_machine_part(struct pmcd_part **part, const struct pmcd_request *request);
bool pmcd_has_box_on(const struct pmcd_part *part, unsigned int term, int cpu);

/* threads.c */
int pmcd_list_threads(int pid, struct pmcd_threads *threads);
bool pmcd_has_thread(const struct pmcd_threads *threads, int id);
bool pmcd_has_new_thread(int pid, const struct pmcd_threads *known);

/* trials.c */
int pmcd_check_backing(const struct pmcd_plan *plan);
bool pmcd_filters_are_ignored(void);

/* event.c. The dummy counts nothing, and anyone who may use perf at all may open it. */
extern const struct pmcd_event pmcd_perf_dummy;
int pmcd_perf_open_event(struct perf_event_attr *attr, const struct pmcd_event *event, int thread,
			 int cpu, int leader);
int pmcd_perf_open_in_cgroup(struct perf_event_attr *attr, const struct pmcd_event *event,
			     int cgroup, int cpu, int leader);
int pmcd_perf_try_event(const struct pmcd_event *event);
void pmcd_perf_inherit(struct perf_event_attr *attr, uint32_t flags);

/* group.c */
bool pmcd_perf_is_event(int fd, uint64_t id);
uint64_t pmcd_perf_id_of(int fd);
int pmcd_group_add(struct pmcd_group *group, struct perf_event_attr *attr,
		   const struct pmcd_event *event, int thread);
bool pmcd_group_map(struct pmcd_group *group, unsigned int count, unsigned int nr_pages);
int pmcd_group_read(const struct pmcd_group *group, struct pmcd_group_reading *reading);
int pmcd_group_read_again(const struct pmcd_group *group, struct pmcd_group_reading *reading);
uint64_t pmcd_group_time(const struct pmcd_group *group);
void pmcd_group_control(const struct pmcd_group *group, unsigned long command);
void pmcd_group_close(struct pmcd_group *group, bool is_opener);

/* kinds.c */
bool pmcd_kind_lists_event(const struct pmcd_kind *kind, uint64_t code);
bool pmcd_every_kind_has_slot(uint32_t slot, unsigned int nr_events);

/* opener.c */
int pmcd_note_opener(struct pmcd_perf_part *perf);
void pmcd_forget_opener(struct pmcd_perf_part *perf);
bool pmcd_is_openers_process(const struct pmcd_perf_part *perf);
bool pmcd_is_opener(const struct pmcd_perf_part *perf);
uint32_t pmcd_state_for_caller(const struct pmcd_perf_part *perf);

/* read.c */
void pmcd_note_gap(struct pmcd_perf_part *perf, uint32_t gap);
bool pmcd_perf_try_totals(struct pmcd_part *part, uint64_t *counts);
uint32_t pmcd_switch_mark(const struct pmcd_perf_part *perf);
int pmcd_perf_read(struct pmcd_part *part, int cpu, enum pmcd_purpose purpose,
		   struct pmcd_totals *totals);
int pmcd_read_groups(struct pmcd_perf_part *perf, int cpu, enum pmcd_purpose purpose,
		     const struct pmcd_group *left_out, struct pmcd_totals *totals);

/* stops.c */
int pmcd_watch_stops(struct pmcd_perf_part *perf);
void pmcd_check_stops(struct pmcd_perf_part *perf, uint32_t state, enum pmcd_purpose purpose,
		      uint64_t enabled);

/* terms.c and guards.c */
bool pmcd_prepare_inline_reads(struct pmcd_perf_part *perf);
void pmcd_try_inline_reads(struct pmcd_perf_part *perf);
bool pmcd_renew_terms(struct pmcd_part *part);
void pmcd_revoke_terms(struct pmcd_perf_part *perf);
bool pmcd_prepare_guards(struct pmcd_part *part);
extern const char pmcd_guarded_reads[] __attribute__((visibility("hidden")));
unsigned long pmcd_guarded_place(uint32_t slot);

/* execs.c */
int pmcd_watch_execs(struct pmcd_execs *execs, const struct pmcd_perf_request *request,
		     const int *threads, unsigned int nr_threads);
unsigned int pmcd_most_watched(void);
uint32_t pmcd_check_execs(struct pmcd_execs *execs);
void pmcd_end_exec_watch(struct pmcd_execs *execs, bool is_opener);

/* usage.c */
bool pmcd_usage_has(const struct pmcd_event *event);
uint64_t pmcd_usage_of(uint64_t config, enum pmcd_scope scope);

/* refusal.c. The last two return a negative errno. */
bool pmcd_perf_is_denial(int code);
int pmcd_perf_explain(int code, enum pmcd_why_not_module why_not, enum pmcd_perf_right needed,
		      const char *name);
int pmcd_perf_explain_no_pmu(enum pmcd_why_not_module why_not, const char *cause);

/* See open_timer(). */
static inline bool pmcd_has_timer(const struct pmcd_plan *plan)
{
	return (plan->nr_kinds > 1 || plan->request.extras.takes_turns) &&
	       plan->request.scope == PMCD_SCOPE_PROCESS && !plan->request.one_thread;
}

static inline unsigned int pmcd_groups_per_thread(const struct pmcd_plan *plan)
{
	return plan->nr_kinds + 1 + pmcd_has_timer(plan);
}

/* It makes no system call, and so has to say yes if the tripwire's page is not mapped. */
static inline bool pmcd_tripwire_has_moved(const struct pmcd_perf_part *perf)
{
	const volatile struct perf_event_mmap_page *page = perf->stops.tripwire.events[0].page;

	return !page || !perf->own->is_original || page->lock != perf->stops.tripwire_lock;
}

/* With @has_pages, this even number changes at each of the opener's switches, and at a stop. */
static inline uint32_t pmcd_leader_locks(const struct pmcd_perf_part *perf)
{
	uint32_t sum = 0;

	for (unsigned int kind = 0; kind < perf->plan.nr_kinds; kind++)
		sum += perf->groups[kind].events[0].page->lock;
	return sum;
}

#endif
