/* SPDX-License-Identifier: GPL-2.0 */
/* What the core, which knows no register, asks of the code for one kind of PMU. */
#ifndef PMCD_BACKEND_H
#define PMCD_BACKEND_H

#include <linux/list.h>
#include <linux/types.h>

#include <uapi/pmcdirect.h>

#include "compat.h"

/* What the running task may do in user mode. */
#define PMCD_ACCESS_READ	BIT(0)
#define PMCD_ACCESS_INCREMENT	BIT(1)
#define PMCD_ACCESS_STANDARD	BIT(2)	/* read the counters that open access always has */
#define PMCD_ACCESS_WRITE	BIT(3)

#define PMCD_MAX_OTHER_HOLDERS	2

struct mm_struct;
struct pmcd_sampling;
struct pmu;

/**
 * struct pmcd_counter - a hardware counter that runs freely on one CPU
 * @cpu: that CPU
 * @event: what its first user asked for
 * @open: it is for open access, and has to be where programs look for it
 * @absent: it stands in for an event of another kind of core, and stays at zero.
 *	The backend knows nothing of it.
 * @code: the backend's encoding of event and modes; equal codes share a counter
 * @access: PMCD_ACCESS_* that a task needs in order to cause the event
 * @unfiltered: it may count in both modes, whatever the event says
 * @slot: which counter it is, as user space reads it
 * @resource: its bit in &pmcd_holder.slots, if it is a scarce one
 * @mask: its width
 * @widened: whether the backend follows its wraps without being folded in time
 * @user_readable: whether reading @slot is safe on every CPU. A thread may
 *	migrate between learning a slot and reading it.
 * @kernel_readable: whether it is at least on this one
 * @lost: the last fold found that someone has taken it, so nobody new may share it
 * @data: the backend's own
 * @prev: the counter's value when it was last folded
 * @total: its events until then, in 64 bits
 * @wrap_ns: the least time in which it can wrap, or 0 if that is no concern
 * @narrow_reader: someone has read only 32 bits of it, and needs it folded as often
 * @folded_at: local_clock() at the last fold, if it is
 * @gaps: changes when @total may have missed events
 * @last_gap: why
 * @bit: stands for it among the CPU's counters; 0 if it is @absent
 * @accounted: @total when the running targets were last given their part
 * @accounted_gaps: @gaps then
 * @step: that part
 * @step_has_gap: whether it misses events
 * @users: how many events of users it serves
 * @node: in the CPU's list
 */
struct pmcd_counter {
	int cpu;
	struct pmcd_event event;
	bool open;
	bool absent;
	u64 code[2];
	unsigned int access;
	bool unfiltered;

	unsigned int slot;
	u64 resource;
	u64 mask;
	bool widened;
	bool user_readable;
	bool kernel_readable;
	bool lost;
	void *data;

	u64 prev;
	u64 total;
	u64 wrap_ns;
	bool narrow_reader;
	u64 folded_at;
	unsigned int gaps;
	enum pmcd_gap last_gap;
	u64 bit;
	u64 accounted;
	unsigned int accounted_gaps;
	u64 step;
	bool step_has_gap;
	unsigned int users;
	struct list_head node;
};

/**
 * struct pmcd_backend - one kind of PMU
 * @init: at module load. A machine without a PMU is no failure here.
 * @exit: at unload
 * @describe: fill in the part of struct pmcd_info that is about a CPU
 * @holders: list those that keep counters of a CPU and are not ours, and return
 *	how many: at most PMCD_MAX_OTHER_HOLDERS
 * @engage: prepare a CPU. While there is any user, every online CPU is engaged,
 *	since readers may run anywhere. It may be called again for the same one.
 * @disengage: the last user is gone, or the first one failed
 * @finish: optional: a request is over; let go of what was kept to speed it up
 * @perf_pmu: optional: perf's driver for a CPU, NULL if none is known, or an error
 * @vet: optional: judge an event for the CPUs of a new set together
 * @resolve: fill in a counter's code and access for its event
 * @claim: take a slot, fill in what goes with it, and start it
 * @release: stop it and give it back
 * @claim_all: optional: keep all of one CPU for an exclusive set
 * @release_all: undo that
 * @reserve: optional: the machine-wide part of an exclusive set. It comes with
 *	@admit, and the caller is admitted meanwhile.
 * @unreserve: undo that
 * @fold: bring a counter's total and prev, and its slot if that moves, up to date
 * @wrapped: optional: whether the counter has wrapped since the last call
 * @set_access: for access by thread: give the running one these PMCD_ACCESS_*
 * @renew_access: if KVM or perf can undo that unseen: give the same again
 * @set_open: optional: open access now has these flags. Undo what programs did,
 *	and return whether the CPU can do as they say.
 * @moved: optional: in an NMI, whether counters have moved and nobody has been told
 * @needs_privilege: optional: whether an event shows what other tasks do
 * @admit: for access by process: let the calling one read, once more
 * @dismiss: undo that, for the given address space
 * @forked: with @admit: a new address space must not inherit it; atomic
 * @admit_all: with @admit: let every process read, unless that has been done
 * @dismiss_all: undo that, if it has
 * @general_resources: the bits of &pmcd_counter.resource that are general counters
 * @common_slot: one that a reader can read on any CPU
 * @places_in_order: whether an event can take the only counter that suits a later one
 * @has_config1: whether some raw events take that
 * @open_flags: those that open access can have, beside PMCD_OPEN_ON
 * @open_flags_forced: those that it cannot be without
 * @open_instructions: whether programs expect instructions as well as cycles
 * @sampling: see sampler.h; NULL if it is left out, or perf has no driver for the PMU
 *
 * From @describe to @unreserve they run anywhere, may sleep, and are serialised
 * with each other and with hotplug. The next six run on the CPU concerned,
 * with interrupts off. The rest run under no lock.
 */
struct pmcd_backend {
	int (*init)(void);
	void (*exit)(void);

	int (*describe)(int cpu, struct pmcd_info *info);
	int (*holders)(int cpu, struct pmcd_holder *holders);
	int (*engage)(int cpu, struct pmcd_refusal *why);
	void (*disengage)(void);
	void (*finish)(void);
	const struct pmu *(*perf_pmu)(int cpu);
	int (*vet)(const struct pmcd_event *event, const struct cpumask *cpus,
		   struct pmcd_refusal *why);
	int (*resolve)(struct pmcd_counter *counter, struct pmcd_refusal *why);
	int (*claim)(struct pmcd_counter *counter, struct pmcd_refusal *why);
	void (*release)(struct pmcd_counter *counter);
	int (*claim_all)(int cpu, struct pmcd_refusal *why);
	void (*release_all)(int cpu);
	int (*reserve)(const struct cpumask *cpus, struct pmcd_refusal *why);
	void (*unreserve)(void);

	void (*fold)(struct pmcd_counter *counter);
	bool (*wrapped)(const struct pmcd_counter *counter);
	void (*set_access)(unsigned int access);
	void (*renew_access)(void);
	bool (*set_open)(u32 flags);
	bool (*moved)(void);

	bool (*needs_privilege)(const struct pmcd_event *event);
	int (*admit)(struct pmcd_refusal *why);
	void (*dismiss)(struct mm_struct *mm);
	void (*forked)(struct mm_struct *parent, struct mm_struct *child);
	int (*admit_all)(struct pmcd_refusal *why);
	void (*dismiss_all)(void);

	u64 general_resources;
	unsigned int common_slot;
	bool places_in_order;
	bool has_config1;
	u32 open_flags;
	u32 open_flags_forced;
	bool open_instructions;
	const struct pmcd_sampling *sampling;
};

extern const struct pmcd_backend pmcd_backend;
extern const struct pmcd_sampling pmcd_arch_sampling;

#define PMCD_ARCH_SAMPLING	(IS_ENABLED(CONFIG_PMCDIRECT_SAMPLER) ? &pmcd_arch_sampling : NULL)

/* Records the reason, and returns the negative errno that goes with it. */
int pmcd_refuse(struct pmcd_refusal *why, enum pmcd_reason reason);

/* The fold of a counter that runs undisturbed, and now reads @value. */
void pmcd_counter_advance(struct pmcd_counter *counter, u64 value);

/* It has just been started on another slot, of any width. Interrupts must be off. */
void pmcd_counter_moved(struct pmcd_counter *counter);

/* Calls @function in a thread on @cpu, unless that gets no turn for so many jiffies. */
bool pmcd_cpu_run(int cpu, void (*function)(void *data), void *data, unsigned long patience);

/* What @set_access was last given on this CPU. */
unsigned int pmcd_cpu_access(void);

/* Counters of this CPU were moved or reloaded. Interrupts must be off. */
void pmcd_cpu_republish(void);

/* A counter of open access may have left its slot. For any context. */
void pmcd_open_access_moved(void);

/* Between these, kernel code must not believe what the counters read. They nest. */
void pmcd_cpu_begin_moves(void);
void pmcd_cpu_end_moves(void);

/* Whether a republication is overdue, so that kernel code has to fold for itself. */
void pmcd_cpu_mark_stale(bool stale);

static inline bool pmcd_counter_is_readable(const struct pmcd_counter *counter)
{
	return counter->user_readable || counter->kernel_readable;
}

static inline bool pmcd_counts_both_modes(const struct pmcd_event *event)
{
	return event->flags & PMCD_EVENT_USER && event->flags & PMCD_EVENT_KERNEL;
}

static inline void pmcd_counter_fold(struct pmcd_counter *counter)
{
	if (!counter->absent)
		pmcd_backend.fold(counter);
}

static inline void pmcd_counter_gap(struct pmcd_counter *counter, enum pmcd_gap reason)
{
	counter->gaps++;
	counter->last_gap = reason;
}

#endif
