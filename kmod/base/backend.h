/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the core, which knows no register, asks of the code for one architecture's PMU.
 *
 * Each operation runs in one of these contexts, which its description names:
 *
 * [load] At module load or unload. It may sleep.
 *
 * [locked] Under pmcd_mutex, with CPU hotplug held off, on any CPU. It may sleep.
 *
 * [local] On the CPU concerned, with interrupts off. It must not sleep.
 *
 * [unlocked] In a system call, under no lock. It may sleep.
 *
 * [atomic] In the scheduler's tracepoint, under no lock. It must not sleep.
 *
 * [NMI] Like [local], but it may be in an NMI.
 */
#ifndef PMCD_BASE_BACKEND_H
#define PMCD_BASE_BACKEND_H

#include <linux/cpumask.h>

#include "base/counter.h"

#define PMCD_MAX_OTHER_HOLDERS	2

struct mm_struct;
struct pmcd_sampling;
struct pmu;

/**
 * struct pmcd_backend - the operations and traits of one architecture's PMU
 * @init: [load] Set up. A machine without a PMU is no failure here.
 * @exit: [load] Undo @init.
 * @hook: [unlocked] Optional. Attach to the tracepoints that programs' access depends on. The
 *	first set is being opened, or open access turned on.
 * @unhook: [unlocked] Undo @hook.
 * @describe: [locked] Fill in the part of struct pmcd_info that is about one CPU.
 * @holders: [locked] List who else keeps counters of a CPU, such as perf or firmware.
 *	Return how many that is: at most PMCD_MAX_OTHER_HOLDERS.
 * @prepare_cpu: [locked] Get a CPU ready. While there is any client, every online CPU is
 *	prepared, since readers may run anywhere. It may be called again for the same CPU.
 * @unprepare: [locked] Undo that for all CPUs: the last client is gone, or the first failed.
 * @end_request: [locked] Optional. Let go of what was kept to make this request faster.
 * @perf_pmu: [locked] Optional. Return perf's PMU for a CPU, NULL if it has none, or an error.
 * @validate_event: [locked] Optional. Refuse an event that differs between a set's CPUs.
 * @map_event: [locked] Fill in the code and the access for a counter's event, or refuse it.
 * @claim: [locked] Take a hardware counter, fill in what goes with it, and start it.
 * @release: [locked] Stop that counter, and give it back.
 * @claim_cpu: [locked] Optional. Keep all counters of one CPU for an exclusive set.
 * @release_cpu: [locked] Undo @claim_cpu.
 * @reserve_hardware: [locked] Optional. Do the machine-wide part of an exclusive set. The
 *	backend must have @enable_user_access too, and the caller has that access meanwhile.
 * @release_hardware: [locked] Undo @reserve_hardware.
 * @update: [local] Read a counter, and bring its total and prev up to date; its slot as
 *	well, if perf can move it.
 * @is_stopped: [NMI] Return whether a counter is stopped at this moment. A backend whose
 *	counters can be stopped also calls pmcd_cpu_note_restart().
 * @overflowed: [local] Optional. Return whether a counter has wrapped since the last call.
 * @set_user_access: [local] Where access is given by thread: give the running thread these
 *	PMCD_ACCESS_*.
 * @restore_user_access: [local] Where KVM or perf can undo that unseen: give the same again.
 * @set_open_access: [local] Optional. Open access now has these PMCD_OPEN_*. Undo what
 *	programs have written to the PMU, and return whether the CPU supports the flags.
 * @moved: [NMI] Optional. Return whether perf has moved or reloaded a counter, and the
 *	subscribers have not yet been told.
 * @needs_privilege: [unlocked] Optional. Return whether an event shows what other tasks do.
 * @make_trials: [unlocked] Optional. Make the checks that need free counters, or that must not
 *	hold cpus_read_lock(). It is called before a set or open access takes any counter.
 * @enable_user_access: [unlocked] Where access is given by process: let the calling process
 *	read counters. The calls are counted.
 * @disable_user_access: [unlocked] Undo one such call, for the given address space.
 * @forked: [atomic] With @enable_user_access: take that access away from a new child.
 * @enable_global_access: [unlocked] With @enable_user_access: let every process read.
 *	The calls are not counted.
 * @disable_global_access: [unlocked] Undo @enable_global_access, if it was called.
 * @general_mask: the bits of &pmcd_counter.used_mask that are general counters
 * @common_slot: a slot that a reader can read on any CPU
 * @places_in_order: whether an event can take the only counter that suits a later event
 * @has_config1: whether some raw events take &pmcd_event.config1
 * @open_flags: the flags that open access can have, beside PMCD_OPEN_ON
 * @open_flags_forced: the flags that open access cannot be without
 * @open_instructions: whether programs expect open access to count instructions too
 * @sampling: see sampling.h. NULL if sampling is left out, or perf has no driver.
 */
struct pmcd_backend {
	int (*init)(void);
	void (*exit)(void);
	int (*hook)(void);
	void (*unhook)(void);

	int (*describe)(int cpu, struct pmcd_info *info);
	int (*holders)(int cpu, struct pmcd_holder *holders);
	int (*prepare_cpu)(int cpu, struct pmcd_refusal *why);
	void (*unprepare)(void);
	void (*end_request)(void);
	const struct pmu *(*perf_pmu)(int cpu);
	int (*validate_event)(const struct pmcd_event *event, const struct cpumask *cpus,
			      struct pmcd_refusal *why);
	int (*map_event)(struct pmcd_counter *counter, struct pmcd_refusal *why);
	int (*claim)(struct pmcd_counter *counter, struct pmcd_refusal *why);
	void (*release)(struct pmcd_counter *counter);
	int (*claim_cpu)(int cpu, struct pmcd_refusal *why);
	void (*release_cpu)(int cpu);
	int (*reserve_hardware)(const struct cpumask *cpus, struct pmcd_refusal *why);
	void (*release_hardware)(void);

	void (*update)(struct pmcd_counter *counter);
	bool (*is_stopped)(const struct pmcd_counter *counter);
	bool (*overflowed)(const struct pmcd_counter *counter);
	void (*set_user_access)(unsigned int access);
	void (*restore_user_access)(void);
	bool (*set_open_access)(u32 flags);
	bool (*moved)(void);

	bool (*needs_privilege)(const struct pmcd_event *event);
	void (*make_trials)(void);
	int (*enable_user_access)(struct pmcd_refusal *why);
	void (*disable_user_access)(struct mm_struct *mm);
	void (*forked)(struct mm_struct *parent, struct mm_struct *child);
	int (*enable_global_access)(struct pmcd_refusal *why);
	void (*disable_global_access)(void);

	u64 general_mask;
	unsigned int common_slot;
	bool places_in_order;
	bool has_config1;
	u32 open_flags;
	u32 open_flags_forced;
	bool open_instructions;
	const struct pmcd_sampling *sampling;
};

/* Each architecture's backend.c defines it. Only its init operation may change it. */
extern struct pmcd_backend pmcd_backend;

static inline void pmcd_counter_update(struct pmcd_counter *counter)
{
	if (!counter->absent)
		pmcd_backend.update(counter);
}

#endif
