/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_X86_CPUID_H
#define PMCD_X86_CPUID_H

#include <linux/percpu.h>

struct pmu;

/**
 * struct x86_core - what CPUID says about one CPU
 * @known: whether this has been filled in
 * @intel: or else AMD or Hygon
 * @version: Intel's, or 2 for AMD's PerfMonV2; from 2 on there is a global control
 * @kind: differs between the kinds of core in a hybrid CPU
 * @counters: a bit for each
 * @common: those that every kind of core has
 * @unbacked: those that a hypervisor offers, and that were seen not to count
 * @general_bits: the width of general counters
 * @fixed_bits: that of the others
 * @lacking: a bit for each of Intel's architectural events that is not there
 * @more_raw_bits: what a raw code may have here, beside RAW_BITS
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
	u64 unbacked;
	unsigned int general_bits;
	unsigned int fixed_bits;
	u32 lacking;
	u64 more_raw_bits;
	bool any_thread;
	bool full_width;
	struct pmu *pmu;
};

DECLARE_PER_CPU(struct x86_core, pmcd_x86_cores);

static inline struct x86_core *x86_core(int cpu)
{
	return per_cpu_ptr(&pmcd_x86_cores, cpu);
}

void pmcd_x86_read_cpuid(int cpu);

#endif
