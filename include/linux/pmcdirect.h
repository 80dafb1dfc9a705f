/* SPDX-License-Identifier: GPL-2.0 */
/*
 * pmcdirect for kernel code: count over a few lines of code, or sample call chains.
 *
 * A function that returns int returns 0 or a negative errno. After a failure it fills in
 * @why, unless that is NULL, and pmcd_explain() turns @why into a sentence. Names that
 * begin with pmcd__ are private.
 */
#ifndef _LINUX_PMCDIRECT_H
#define _LINUX_PMCDIRECT_H

#include <linux/bits.h>
#include <linux/cpumask.h>
#include <linux/irqflags.h>
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/sched/clock.h>
#include <linux/smp.h>

#include "../uapi/pmcdirect.h"
#include "../pmcdirect/arch.h"

/* Fewer than in user space, so that two snapshots fit on the kernel's small stack. */
#define PMCD_MAX_KERNEL_EVENTS	8

/* A set: a list of events, counted for everything that runs on each of its CPUs. */
struct pmcd;

/* One end of a measurement, for pmcd_delta(). The fields are private. */
struct pmcd_snapshot {
	const struct pmcd *set;
	const struct task_struct *task;
	unsigned long switches;
	unsigned long migrations;
	unsigned int cpu;
	unsigned int gaps;
	unsigned int restarts;
	u8 stopped;
	bool valid;
	struct {
		u64 base;
		u64 prev;
		u64 mask;
		u64 value;
	} terms[PMCD_MAX_KERNEL_EVENTS];
};

const char *pmcd_explain(const struct pmcd_refusal *why);

int pmcd__open(struct pmcd **set, const char *events, const struct cpumask *cpus,
	       struct pmcd_refusal *why, const char *owner);

/**
 * pmcd_open() - start counting
 * @set: receives the new set, or NULL
 * @events: names as in user space, such as "cycles,instructions", but in kernel
 *	mode unless a modifier says otherwise
 * @cpus: where to count, whenever they are online; NULL means everywhere
 * @why: receives the reason for a failure
 *
 * Context: May sleep. The caller must not hold cpus_read_lock().
 * Return: 0 or a negative errno, such as -EBUSY if counters have run out.
 */
static inline int pmcd_open(struct pmcd **set, const char *events, const struct cpumask *cpus,
			    struct pmcd_refusal *why)
{
	return pmcd__open(set, events, cpus, why, KBUILD_MODNAME);
}

/**
 * pmcd_close() - give a set's counters back
 * @set: a set that nothing is reading, or NULL
 *
 * Context: As for pmcd_open().
 */
void pmcd_close(struct pmcd *set);

/**
 * pmcd_properties() - how a set works on this machine
 * @set: the set
 *
 * Return: PMCD_UNFILTERED, and PMCD_READS_BY_SYSCALL if an event is on no
 *	counter that an instruction reads. Reads are then calls, and invalid in an NMI.
 */
unsigned int pmcd_properties(const struct pmcd *set);

/**
 * pmcd_delta() - the counts between two snapshots
 * @set: the set that both snapshots were taken of
 * @before: from pmcd_start()
 * @after: from pmcd_stop()
 * @counts: receives one count for each name given to pmcd_open(), in that
 *	order; zeros if the sample is invalid
 *
 * The counts are the CPU's. They include interrupts, and other tasks if there
 * was a switch. They leave out the time for which perf's driver has the counters
 * stopped. It stops them while it places events, as at a context switch, and on most
 * machines while it handles an overflow, and so during the callback of any sampler
 * or perf event.
 *
 * Context: Any.
 * Return: 0 if nothing disturbed the sample, or else any of PMCD_SWITCHED, PMCD_MIGRATED and
 *	PMCD_INVALID. A migration always makes the sample invalid. It is also invalid if the
 *	set has no counters on this CPU, missed events there, or was read while its counters
 *	were being moved. Last, it is invalid if one of the set's counters was stopped
 *	throughout, whatever its event. So a zero in a valid sample is a true count.
 */
unsigned int pmcd_delta(const struct pmcd *set, const struct pmcd_snapshot *before,
			const struct pmcd_snapshot *after, u64 *counts);

/*
 * What a set's counters on one CPU read at their last update. @deadline is the earliest
 * local_clock() at which one could have wrapped since, or 0 if none can.
 */
struct pmcd__terms {
	u64 deadline;
	bool readable;
	unsigned int gaps;
	struct pmcd_term of[PMCD_MAX_KERNEL_EVENTS];
};

/* The low bit of @seq selects the terms, so that an NMI never finds them half written. */
struct pmcd__view {
	unsigned int seq;
	struct pmcd__terms terms[2];
};

/* The beginning of a struct pmcd. */
struct pmcd__head {
	struct pmcd__view __percpu *views;
	unsigned int nr_events;
};

/* Not zero while counters of this CPU may be elsewhere than their terms say. */
DECLARE_PER_CPU(unsigned int, pmcd__unsettled);

bool pmcd__settled_in_nmi(void);
void pmcd__note_stopped(const struct pmcd *set, struct pmcd_snapshot *snapshot);
void pmcd__snapshot_slowly(const struct pmcd *set, struct pmcd_snapshot *snapshot);

PMCD_INLINE const struct pmcd__head *pmcd__head(const struct pmcd *set)
{
	return (const void *)set;
}

/*
 * Fills in all of a snapshot but the counters' values. Returns false if the terms are so old
 * that a counter may have wrapped since they were written.
 */
PMCD_INLINE bool pmcd__note(const struct pmcd *set, const struct pmcd__terms *terms,
			    struct pmcd_snapshot *snapshot)
{
	unsigned int i;

	snapshot->set = set;
	snapshot->task = current;
	snapshot->switches = current->nvcsw + current->nivcsw;
	snapshot->migrations = current->se.nr_migrations;
	snapshot->cpu = raw_smp_processor_id();
	snapshot->gaps = terms->gaps;
	snapshot->valid = !in_nmi() || pmcd__settled_in_nmi();
	snapshot->stopped = 0;
	/* perf keeps interrupts off for as long as it has the counters stopped. */
	if (irqs_disabled())
		pmcd__note_stopped(set, snapshot);
	for (i = 0; i < pmcd__head(set)->nr_events; i++) {
		snapshot->terms[i].base = terms->of[i].base;
		snapshot->terms[i].prev = terms->of[i].prev;
		snapshot->terms[i].mask = terms->of[i].mask;
	}
	return !terms->deadline || local_clock() < terms->deadline;
}

/*
 * Only the reads of the counters may be measured. So all other work comes before them in the
 * first snapshot, and after them in the second.
 */
PMCD_INLINE void pmcd__snapshot(const struct pmcd *set, struct pmcd_snapshot *snapshot, bool start)
{
	unsigned int nr_events = pmcd__head(set)->nr_events, seq, i;
	const struct pmcd__terms *terms;
	const struct pmcd__view *view;
	bool done = false;

	preempt_disable_notrace();
	view = raw_cpu_ptr(pmcd__head(set)->views);
	seq = READ_ONCE(view->seq);
	barrier();
	terms = &view->terms[seq & 1];

	if (likely(terms->readable)) {
		if (start) {
			done = pmcd__note(set, terms, snapshot);
			pmcd__fence();
			for (i = nr_events; i--;)
				snapshot->terms[i].value = pmcd__read_any(terms->of[i].place);
		} else {
			for (i = 0; i < nr_events; i++)
				snapshot->terms[i].value = pmcd__read_any(terms->of[i].place);
			barrier();
			done = pmcd__note(set, terms, snapshot);
		}
		barrier();
		done = done && !raw_cpu_read(pmcd__unsettled);
		barrier();
		done = done && READ_ONCE(view->seq) == seq;
	}
	if (unlikely(!done))
		pmcd__snapshot_slowly(set, snapshot);
	preempt_enable_notrace();
}

/**
 * pmcd_start() - take the snapshot before the code to be measured
 * @set: the set
 * @snapshot: receives the snapshot
 *
 * Context: Any, including an NMI, except noinstr code. It takes no lock.
 */
PMCD_INLINE void pmcd_start(const struct pmcd *set, struct pmcd_snapshot *snapshot)
{
	pmcd__snapshot(set, snapshot, true);
	pmcd__fence();
}

/**
 * pmcd_stop() - take the snapshot after the code to be measured
 * @set: the set
 * @snapshot: receives the snapshot
 *
 * Context: As for pmcd_start(), though not necessarily the same one.
 */
PMCD_INLINE void pmcd_stop(const struct pmcd *set, struct pmcd_snapshot *snapshot)
{
	pmcd__fence();
	pmcd__snapshot(set, snapshot, false);
}

#define PMCD_SAMPLER_MAX_HZ	20000
#define PMCD_MAX_FRAMES		64	/* of the kernel, and as many of user space */

/* What a sampler asks for, and what a sample has. */
#define PMCD_SAMPLE_USER_FRAMES	BIT(0)
#define PMCD_SAMPLE_MHZ		BIT(1)

/* A steady stream of samples. */
struct pmcd_sampler;

/**
 * struct pmcd_sample - one interruption of a CPU. It lasts until the callback returns.
 * @flags: which of the optional parts it has
 * @cpu: that CPU
 * @time_ns: when, by CLOCK_MONOTONIC
 * @task: what was running there; no reference is taken
 * @ip: the interrupted address
 * @user_mode: whether that is in user space
 * @mhz: with PMCD_SAMPLE_MHZ, the core's mean speed since the last sample
 * @nr_kernel_frames: the length of @kernel_frames; 0 in user mode
 * @nr_user_frames: the length of @user_frames; 0 without PMCD_SAMPLE_USER_FRAMES
 * @kernel_frames: @ip, and then return addresses, from the inside out
 * @user_frames: the same for the task's user space, as far as its frame pointers lead
 */
struct pmcd_sample {
	unsigned int flags;
	unsigned int cpu;
	u64 time_ns;
	struct task_struct *task;
	unsigned long ip;
	bool user_mode;
	unsigned int mhz;
	unsigned int nr_kernel_frames;
	unsigned int nr_user_frames;
	const unsigned long *kernel_frames;
	const unsigned long *user_frames;
};

/**
 * struct pmcd_sampler_options - what to sample. Fields that are not set must be zero.
 * @callback: gets each sample, on its CPU
 * @context: is passed on to @callback
 * @cpus: the CPUs to sample, whenever they are online; NULL means all
 * @hz: samples in each second for which a CPU is busy, from 1 to PMCD_SAMPLER_MAX_HZ
 * @flags: PMCD_SAMPLE_USER_FRAMES, PMCD_SAMPLE_MHZ
 *
 * @callback runs in an NMI on x86, and in the PMU's interrupt elsewhere. Write it
 * for the NMI: it may use per-CPU data, atomics, llist_add(), irq_work_queue(),
 * pmcd_start() and pmcd_stop(). It must not take a lock, allocate, sleep, wake a
 * task or touch user memory. It does not nest, and runs on several CPUs at once.
 *
 * Without an NMI, code that runs with interrupts off is a blind spot: its samples
 * land where it turns them on again.
 *
 * All samplers together get a quarter of a CPU's time at most. Samples for which
 * a slow callback leaves no time are dropped, and counted.
 */
struct pmcd_sampler_options {
	void (*callback)(const struct pmcd_sample *sample, void *context);
	void *context;
	const struct cpumask *cpus;
	unsigned int hz;
	unsigned int flags;
};

/**
 * struct pmcd_sampler_stats - how a sampler has fared, over all of its CPUs
 * @delivered: how often the callback has run
 * @lost: how many samples were dropped by throttling
 * @missed_cpus: how often a CPU has gone unsampled: it came online with no counter
 *	to give, or perf took that away
 */
struct pmcd_sampler_stats {
	unsigned long delivered;
	unsigned long lost;
	unsigned long missed_cpus;
};

int pmcd__sampler_start(struct pmcd_sampler **sampler, const struct pmcd_sampler_options *options,
			struct pmcd_refusal *why, const char *owner);

/**
 * pmcd_sampler_start() - start sampling, with one counter on each CPU
 * @sampler: receives the new sampler before its first sample, or NULL
 * @options: what to sample; they are copied
 * @why: receives the reason for a failure
 *
 * After a failure no counter is taken, and the callback has never run.
 *
 * Context: As for pmcd_open().
 * Return: 0 or a negative errno: -EINVAL for bad options, -EBUSY if counters have
 *	run out, and -EOPNOTSUPP if the machine has no overflow interrupt.
 */
static inline int pmcd_sampler_start(struct pmcd_sampler **sampler,
				     const struct pmcd_sampler_options *options,
				     struct pmcd_refusal *why)
{
	return pmcd__sampler_start(sampler, options, why, KBUILD_MODNAME);
}

/**
 * pmcd_sampler_stop() - stop sampling, and free the sampler
 * @sampler: a sampler, or NULL
 *
 * When it returns, the callback is not running and will not run again.
 *
 * Context: As for pmcd_open().
 */
void pmcd_sampler_stop(struct pmcd_sampler *sampler);

/**
 * pmcd_sampler_stats() - how a sampler has fared so far
 * @sampler: the sampler
 *
 * Context: Any.
 * Return: the figures.
 */
struct pmcd_sampler_stats pmcd_sampler_stats(const struct pmcd_sampler *sampler);

#endif /* _LINUX_PMCDIRECT_H */
