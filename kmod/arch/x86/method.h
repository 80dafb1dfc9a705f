/* SPDX-License-Identifier: GPL-2.0 */
/*
 * x86 has three methods of getting a counter: pinned.c through perf, direct.c by
 * programming it, and clock.c for those that always run.
 */
#ifndef PMCD_X86_METHOD_H
#define PMCD_X86_METHOD_H

#include <linux/perf_event.h>

#include "arch/x86/cpuid.h"
#include "arch/x86/regs.h"
#include "base/counter.h"

/**
 * struct x86_method - one method of getting a counter
 * @claim: as in struct pmcd_backend, and in the same context
 * @release: likewise
 * @update: likewise
 * @suspend: [local] optional: the CPU is about to lose its registers
 * @resume: [local] it has lost them; carry on from the last update
 */
struct x86_method {
	int (*claim)(struct pmcd_counter *counter, struct pmcd_refusal *why);
	void (*release)(struct pmcd_counter *counter);
	void (*update)(struct pmcd_counter *counter);
	void (*suspend)(struct pmcd_counter *counter);
	void (*resume)(struct pmcd_counter *counter);
};

/**
 * struct x86_counter - the backend's part of a counter
 * @counter: the rest
 * @method: the method that got it
 * @node: in pmcd_x86_counters, which an NMI may walk
 * @event: from perf: the event that holds it
 * @seen_index: where that was when the pages were last told
 * @last_place: the same, but for the times when it was merely inactive
 * @seen_offset: and what perf then added to the register's value
 * @seen_hidden: and whether RDPMC in user mode then gave zero for it
 * @number: programmed directly: which counter
 * @found_select: what its event select held before, or its four control bits
 * @found_count: its value then
 * @found_enabled: its bit in the global control then
 */
struct x86_counter {
	struct pmcd_counter *counter;
	const struct x86_method *method;
	struct list_head node;
	union {
		struct {
			struct perf_event *event;
			int seen_index;
			int last_place;
			u64 seen_offset;
			bool seen_hidden;
		};
		struct {
			unsigned int number;
			u64 found_select;
			u64 found_count;
			u64 found_enabled;
		};
	};
};

DECLARE_PER_CPU(struct list_head, pmcd_x86_counters);

/* Fills in all that follows from a counter's number. */
static inline void x86_place(struct pmcd_counter *counter, unsigned int number)
{
	const struct x86_core *core = x86_core(counter->cpu);
	bool fixed = number >= FIRST_FIXED;

	counter->slot = fixed ? RDPMC_FIXED | (number - FIRST_FIXED) : number;
	counter->used_mask = BIT_ULL(number);
	counter->mask = GENMASK_ULL((fixed ? core->fixed_bits : core->general_bits) - 1, 0);
	counter->kernel_readable = true;
	/* The inline reads order themselves with LFENCE, which AMD makes optional. */
	counter->user_readable = core->common & counter->used_mask &&
				 boot_cpu_has(X86_FEATURE_LFENCE_RDTSC);
}

void pmcd_x86_counters_init(void);

#endif
