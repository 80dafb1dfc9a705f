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

/**
 * struct pmcd_counter - a hardware counter that runs freely on one CPU
 * @cpu: that CPU
 * @code: the backend's encoding of event and modes; equal codes share a counter
 * @access: PMCD_ACCESS_* that a task needs in order to cause the event
 * @slot: which counter it is, as user space knows it
 * @mask: its width
 * @user_readable: whether reading @slot is safe on every CPU. A thread may
 *	migrate between learning a slot and reading it.
 * @prev: the counter's value when it was last folded
 * @total: its events until then, in 64 bits
 * @folded_at: local_clock() then, if it is narrow
 * @gaps: changes when @total may have missed a wrap
 * @users: how many events of sets it serves
 * @node: in the CPU's list
 */
struct pmcd_counter {
	int cpu;
	u64 code;
	unsigned int access;

	unsigned int slot;
	u64 mask;
	bool user_readable;

	u64 prev;
	u64 total;
	u64 folded_at;
	unsigned int gaps;
	unsigned int users;
	struct list_head node;
};

/**
 * struct pmcd_backend - one kind of PMU
 * @init: at module load. A machine without a PMU is no failure here.
 * @exit: at unload
 * @describe: fill in the part of struct pmcd_info that is about a CPU
 * @pinned: the slots of a CPU that perf will not give up
 * @engage: prepare a CPU. While any set exists, every online CPU is engaged,
 *	since readers may run anywhere. It may be called again for the same one.
 * @disengage: the last set is gone, or the first one failed
 * @resolve: fill in a counter's code and access for an event
 * @claim: take a slot, fill in what goes with it, and start it
 * @release: stop it and give it back
 * @claim_all: keep everything on a CPU for later calls of @claim
 * @release_all: undo that
 * @read: the counter's value
 * @wrapped: whether a narrow counter has wrapped since the last call
 * @set_access: give the running task these PMCD_ACCESS_* and no others
 *
 * The last three run on the CPU concerned, with interrupts off. From @describe
 * to @release_all they run anywhere, may sleep, and are serialised with each
 * other and with hotplug.
 */
struct pmcd_backend {
	int (*init)(void);
	void (*exit)(void);

	int (*describe)(int cpu, struct pmcd_info *info);
	u64 (*pinned)(int cpu);
	int (*engage)(int cpu, struct pmcd_refusal *why);
	void (*disengage)(void);
	int (*resolve)(struct pmcd_counter *counter, const struct pmcd_event *event,
		       struct pmcd_refusal *why);
	int (*claim)(struct pmcd_counter *counter, struct pmcd_refusal *why);
	void (*release)(struct pmcd_counter *counter);
	int (*claim_all)(int cpu, struct pmcd_refusal *why);
	void (*release_all)(int cpu);

	u64 (*read)(const struct pmcd_counter *counter);
	bool (*wrapped)(const struct pmcd_counter *counter);
	void (*set_access)(unsigned int access);
};

extern const struct pmcd_backend pmcd_backend;

/* Records the reason, and returns the negative errno that goes with it. */
int pmcd_refuse(struct pmcd_refusal *why, enum pmcd_reason reason);

#endif
