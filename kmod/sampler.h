/* SPDX-License-Identifier: GPL-2.0 */
/* Between the sampler's parts, and what they ask of a backend. */
#ifndef PMCD_SAMPLER_H
#define PMCD_SAMPLER_H

#include <linux/perf_event.h>
#include <linux/pmcdirect.h>

#include "backend.h"

/**
 * enum pmcd_pace - how the rate of an event is known
 * @PMCD_PACE_CONSTANT: it is the nominal speed
 * @PMCD_PACE_RATIO: that, times the ratio of the two clocks
 * @PMCD_PACE_TIMER: by timing it
 */
enum pmcd_pace {
	PMCD_PACE_CONSTANT,
	PMCD_PACE_RATIO,
	PMCD_PACE_TIMER,
};

/**
 * struct pmcd_source - an event that can drive a sampler
 * @type: as for perf
 * @config: likewise
 * @pace: how its rate is known
 * @pauses: whether perf stops it while any overflow is handled
 */
struct pmcd_source {
	u32 type;
	u64 config;
	enum pmcd_pace pace;
	bool pauses;
};

/**
 * struct pmcd_stack - where a chain of frame records begins, and their layout
 * @ip: the innermost address
 * @fp: the frame pointer
 * @sp: the stack pointer
 * @link: the link register, if a leaf function's record leaves it out; or 0
 * @word: the size of an address. A record is the next @fp, and a return address.
 * @below: how many words before @fp it begins
 * @tag: the bits of a return address that are no part of it, and so are as in @ip
 */
struct pmcd_stack {
	unsigned long ip;
	unsigned long fp;
	unsigned long sp;
	unsigned long link;
	unsigned int word;
	unsigned int below;
	unsigned long tag;
};

/**
 * struct pmcd_sampling - what sampling needs to know of a PMU and its architecture
 * @source: the event of this rank, from 0 for the best; or false if there are no more
 * @resource: its counter's bit in &pmcd_holder.slots, or 0 if that cannot interrupt
 * @nominal_khz: optional: the speed of the constant clock
 * @read_clocks: with @nominal_khz: read the core's clock and the constant one,
 *	which stop together; or return false. Without it, timing gives the MHz.
 * @kernel_frames: fill in up to PMCD_MAX_FRAMES, in room for twice as many
 * @user_stack: describe the stack that a task's user registers lead to
 *
 * The last three must be safe in an NMI.
 */
struct pmcd_sampling {
	bool (*source)(int cpu, unsigned int rank, struct pmcd_source *source);
	u64 (*resource)(const struct perf_event *event);
	unsigned int (*nominal_khz)(void);
	bool (*read_clocks)(u64 *actual, u64 *nominal);
	unsigned int (*kernel_frames)(struct pt_regs *regs, unsigned long *frames);
	struct pmcd_stack (*user_stack)(struct pt_regs *regs);
};

/**
 * struct pmcd_speed - how fast one sampler's event goes on one CPU
 * @source: that event
 * @handler_ns: how long the last overflow took to handle
 * @khz: the best estimate
 * @mhz: the core's speed over the last interval, or 0 if it is not known
 * @events: the event's count at the last overflow
 * @time: local_clock() then
 * @idles: how often the CPU had been idle by then
 * @actual: the core's clock then
 * @nominal: the constant one
 */
struct pmcd_speed {
	struct pmcd_source source;
	u64 handler_ns;
	unsigned int khz;
	unsigned int mhz;
	u64 events;
	u64 time;
	unsigned long idles;
	u64 actual;
	u64 nominal;
};

/* frames.c */
unsigned int pmcd_walk_kernel_stack(const struct pmcd_stack *stack, unsigned long *frames);
unsigned int pmcd_user_frames(struct pt_regs *regs, unsigned long *frames);

/* sampler.c */
bool pmcd_is_sampler(const struct perf_event *event);

/* speed.c */
int pmcd_speed_watch_idle(void);
void pmcd_speed_unwatch_idle(void);
void pmcd_speed_init(struct pmcd_speed *speed, const struct pmcd_source *source);
void pmcd_speed_update(struct pmcd_speed *speed, u64 events, u64 now, bool disturbed,
		       bool wants_mhz);
u64 pmcd_speed_period(const struct pmcd_speed *speed, u32 interval_ns);

#endif
