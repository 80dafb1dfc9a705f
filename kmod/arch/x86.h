/* SPDX-License-Identifier: GPL-2.0 */
/* Between the parts of the x86 backend. */
#ifndef PMCD_X86_H
#define PMCD_X86_H

#include <linux/perf_event.h>

#include "backend.h"

/* The event select. A counter's code[0] has this layout too. */
#define SELECT_EVENT		GENMASK_ULL(15, 0)	/* with its unit mask */
#define SELECT_USER		BIT_ULL(16)
#define SELECT_KERNEL		BIT_ULL(17)
#define SELECT_EDGE		BIT_ULL(18)
#define SELECT_ANY_THREAD	BIT_ULL(21)
#define SELECT_ENABLE		BIT_ULL(22)
#define SELECT_INVERT		BIT_ULL(23)
#define SELECT_THRESHOLD	GENMASK_ULL(31, 24)
#define SELECT_AMD_EVENT	GENMASK_ULL(35, 32)
#define SELECT_INTEL_HIDDEN	BIT_ULL(37)		/* from RDPMC in user mode */

/* What a raw code may have. The rest controls the counter. */
#define RAW_BITS \
	(SELECT_EVENT | SELECT_EDGE | SELECT_ANY_THREAD | SELECT_INVERT | SELECT_THRESHOLD)

#define INTEL_CYCLES		0x003c
#define INSTRUCTIONS_RETIRED	0x00c0	/* AMD's too */
#define INTEL_FIXED_REFERENCE	0x0300	/* perf's name for what only fixed counter 2 counts */

/* Counters are numbered as in the global registers. */
#define FIRST_FIXED		32
#define RDPMC_FIXED		BIT(30)

/**
 * struct x86_core - what CPUID says about one CPU
 * @known: whether this has been filled in
 * @intel: or else AMD or Hygon
 * @version: Intel's, or 2 for AMD's PerfMonV2; from 2 on there is a global control
 * @kind: differs between the kinds of core in a hybrid CPU
 * @counters: a bit for each
 * @common: those that every kind of core has
 * @general_bits: the width of general counters
 * @fixed_bits: that of the others
 * @lacking: a bit for each of Intel's architectural events that is not there
 * @any_thread: whether SELECT_ANY_THREAD works
 * @full_width: whether general counters can be written in full
 * @pmu: perf's driver, once it has been looked up
 */
struct x86_core {
	bool known;
	bool intel;
	unsigned int version;
	u32 kind;
	u64 counters;
	u64 common;
	unsigned int general_bits;
	unsigned int fixed_bits;
	u32 lacking;
	bool any_thread;
	bool full_width;
	struct pmu *pmu;
};

DECLARE_PER_CPU(struct x86_core, pmcd_x86_cores);

static inline struct x86_core *x86_core(int cpu)
{
	return per_cpu_ptr(&pmcd_x86_cores, cpu);
}

/**
 * struct x86_method - one way of having a counter
 * @claim: as in struct pmcd_backend
 * @release: likewise
 * @fold: likewise
 * @suspend: optional: the CPU is about to lose its registers
 * @resume: it has; carry on from the last fold
 */
struct x86_method {
	int (*claim)(struct pmcd_counter *counter, struct pmcd_refusal *why);
	void (*release)(struct pmcd_counter *counter);
	void (*fold)(struct pmcd_counter *counter);
	void (*suspend)(struct pmcd_counter *counter);
	void (*resume)(struct pmcd_counter *counter);
};

/**
 * struct x86_counter - the backend's part of a counter
 * @counter: the rest
 * @method: how we have it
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

static inline u64 x86_modes(const struct pmcd_event *event)
{
	return (event->flags & PMCD_EVENT_USER ? SELECT_USER : 0) |
	       (event->flags & PMCD_EVENT_KERNEL ? SELECT_KERNEL : 0);
}

/* Fills in all that follows from a counter's number. */
static inline void x86_place(struct pmcd_counter *counter, unsigned int number)
{
	const struct x86_core *core = x86_core(counter->cpu);
	bool fixed = number >= FIRST_FIXED;

	counter->slot = fixed ? RDPMC_FIXED | (number - FIRST_FIXED) : number;
	counter->resource = BIT_ULL(number);
	counter->mask = GENMASK_ULL((fixed ? core->fixed_bits : core->general_bits) - 1, 0);
	counter->kernel_readable = true;
	/* The inline reads order themselves with LFENCE, which AMD makes optional. */
	counter->user_readable = core->common & counter->resource &&
				 boot_cpu_has(X86_FEATURE_LFENCE_RDTSC);
}

/* x86_core.c */
int pmcd_x86_identify(int cpu, struct pmcd_refusal *why);
bool pmcd_x86_has_driver(void);
struct pmu *pmcd_x86_find_pmu(int cpu);
void pmcd_x86_keep_probe(struct perf_event *probe);

/* x86_events.c */
bool pmcd_x86_needs_privilege(const struct pmcd_event *event);
int pmcd_x86_vet(const struct pmcd_event *event, const struct cpumask *cpus,
		 struct pmcd_refusal *why);
int pmcd_x86_check_listed(int cpu, u64 code, struct pmcd_refusal *why);
int pmcd_x86_check_raw(int cpu, u64 code, struct pmcd_refusal *why);
int pmcd_x86_encode(int cpu, const struct pmcd_event *event, u64 *select,
		    struct pmcd_refusal *why);

/* x86_shared.c */
extern const struct x86_method pmcd_x86_shared;
int pmcd_x86_shared_init(void);
void pmcd_x86_shared_exit(void);
int pmcd_x86_shared_resolve(struct pmcd_counter *counter, struct pmcd_refusal *why);
int pmcd_x86_shared_holders(int cpu, struct pmcd_holder *holders);
bool pmcd_x86_shared_moved(void);
void pmcd_x86_shared_unhook(void);

/* x86_direct.c */
extern const struct x86_method pmcd_x86_direct;
bool pmcd_x86_direct_works(int cpu);
int pmcd_x86_direct_holders(int cpu, struct pmcd_holder *holders);
bool pmcd_x86_lock_registers(void);
void pmcd_x86_unlock_registers(void);

/* x86_access.c */
int pmcd_x86_admit(struct pmcd_refusal *why);
void pmcd_x86_dismiss(struct mm_struct *mm);
void pmcd_x86_forked(struct mm_struct *parent, struct mm_struct *child);
int pmcd_x86_admit_all(struct pmcd_refusal *why);
void pmcd_x86_dismiss_all(void);
bool pmcd_x86_flush_dirty_counters(int cpu);

#endif
