/* SPDX-License-Identifier: GPL-2.0 */
/* What the sampler asks of a backend. */
#ifndef PMCD_BASE_SAMPLING_H
#define PMCD_BASE_SAMPLING_H

#include <linux/pmcdirect.h>

struct perf_event;
struct pt_regs;

/**
 * enum pmcd_rate - how the rate of an event is known
 * @PMCD_RATE_CONSTANT: it is the nominal speed
 * @PMCD_RATE_RATIO: that, times the ratio of the two clocks
 * @PMCD_RATE_TIMED: by timing it
 */
enum pmcd_rate {
	PMCD_RATE_CONSTANT,
	PMCD_RATE_RATIO,
	PMCD_RATE_TIMED,
};

/**
 * struct pmcd_sample_event - an event that can drive a sampler
 * @type: as for perf
 * @config: likewise
 * @rate: how its rate is known
 * @pauses: whether perf stops it while any overflow is handled
 */
struct pmcd_sample_event {
	u32 type;
	u64 config;
	enum pmcd_rate rate;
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
 * @source: [locked] Give the event of this rank, from 0 for the best. Return false if
 *	there are no more.
 * @used_mask: [locked] Return the bit in &pmcd_holder.slots of an event's counter, or 0
 *	if that counter cannot interrupt.
 * @nominal_khz: [NMI] Optional. Return the speed of the constant clock.
 * @read_clocks: [NMI] With @nominal_khz: read the core's clock and the constant one,
 *	which stop together; or return false. Without it, timing gives the MHz.
 * @kernel_frames: [NMI] Fill in up to PMCD_MAX_FRAMES addresses. There is room for twice that.
 * @user_stack: [NMI] Describe the stack that a task's user registers lead to.
 *
 * backend.h explains the contexts. Only on x86 is [NMI] always an NMI.
 */
struct pmcd_sampling {
	bool (*source)(int cpu, unsigned int rank, struct pmcd_sample_event *source);
	u64 (*used_mask)(const struct perf_event *event);
	unsigned int (*nominal_khz)(void);
	bool (*read_clocks)(u64 *actual, u64 *nominal);
	unsigned int (*kernel_frames)(struct pt_regs *regs, unsigned long *frames);
	struct pmcd_stack (*user_stack)(struct pt_regs *regs);
};

/* Each architecture's sampling.c defines it. */
extern const struct pmcd_sampling pmcd_arch_sampling;

#define PMCD_ARCH_SAMPLING	(IS_ENABLED(CONFIG_PMCDIRECT_SAMPLER) ? &pmcd_arch_sampling : NULL)

#endif
