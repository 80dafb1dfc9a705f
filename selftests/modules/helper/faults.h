/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Comes before each file of a test build of pmcdirect. Writing n to its parameter
 * fail_after makes the nth of these calls fail, and counts down to 0 on the way.
 */
#ifndef PMCD_TEST_FAULTS_H
#define PMCD_TEST_FAULTS_H

#include <linux/cpu_pm.h>
#include <linux/cpuhotplug.h>
#include <linux/cred.h>
#include <linux/kprobes.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

extern int fail_after;

#ifdef FAULTS_ARE_HERE
int fail_after;
module_param(fail_after, int, 0644);
#endif

#define FAILS()			(fail_after && !--fail_after)
#define OR_FAIL(call, failure)	(FAILS() ? (failure) : (call))

/* These are macros in some kernels, so the real ones need other names first. */
static inline void *faulty_alloc(size_t size, gfp_t flags)
{
	return OR_FAIL(kmalloc(size, flags), NULL);
}

static inline void __percpu *faulty_percpu(size_t size, size_t align, gfp_t flags)
{
	return OR_FAIL(__alloc_percpu_gfp(size, align, flags), NULL);
}

static inline struct page *faulty_page(gfp_t flags)
{
	return !(flags & __GFP_NOFAIL) && FAILS() ? NULL : alloc_page(flags);
}

static inline unsigned long faulty_zeroed_page(gfp_t flags)
{
	return !(flags & __GFP_NOFAIL) && FAILS() ? 0 : get_zeroed_page(flags);
}

#undef kmalloc
#undef kmalloc_node
#undef kzalloc
#undef kzalloc_node
#undef kvcalloc
#undef alloc_percpu
#undef __alloc_percpu_gfp
#undef alloc_page
#undef get_zeroed_page

#define kmalloc(size, flags)		faulty_alloc(size, flags)
#define kmalloc_node(size, flags, node)	((void)(node), kmalloc(size, flags))
#define kzalloc(size, flags)		kmalloc(size, (flags) | __GFP_ZERO)
#define kzalloc_node(size, flags, node)	kmalloc_node(size, (flags) | __GFP_ZERO, node)
#define kvcalloc(count, size, flags)	kzalloc((count) * (size), flags)
#define alloc_percpu(type) \
	((type __percpu *)faulty_percpu(sizeof(type), __alignof__(type), GFP_KERNEL))
#define __alloc_percpu_gfp		faulty_percpu
#define alloc_page			faulty_page
#define get_zeroed_page			faulty_zeroed_page

#define kstrdup(...)			OR_FAIL(kstrdup(__VA_ARGS__), NULL)
#define dentry_open(...)		OR_FAIL(dentry_open(__VA_ARGS__), ERR_PTR(-ENOMEM))
#define prepare_kernel_cred(...)	OR_FAIL(prepare_kernel_cred(__VA_ARGS__), NULL)
#define misc_register(...)		OR_FAIL(misc_register(__VA_ARGS__), -ENOMEM)
#define cpuhp_setup_state_nocalls(...)	OR_FAIL(cpuhp_setup_state_nocalls(__VA_ARGS__), -ENOSPC)
#define cpu_pm_register_notifier(...)	OR_FAIL(cpu_pm_register_notifier(__VA_ARGS__), -ENOMEM)
#define register_kretprobe(...)		OR_FAIL(register_kretprobe(__VA_ARGS__), -ENOMEM)
#define tracepoint_probe_register(...)	OR_FAIL(tracepoint_probe_register(__VA_ARGS__), -ENOMEM)
#define perf_event_enable(...)		OR_FAIL(perf_event_enable(__VA_ARGS__), (void)0)
#define perf_event_period(...)		OR_FAIL(perf_event_period(__VA_ARGS__), -EIO)
#define perf_event_create_kernel_counter(...) \
	OR_FAIL(perf_event_create_kernel_counter(__VA_ARGS__), ERR_PTR(-ENOMEM))

#ifdef CONFIG_RISCV
#include <asm/sbi.h>

/* With its parameter counter_bits, firmware seems to have general counters of that width. */
extern int counter_bits;

#ifdef FAULTS_ARE_HERE
int counter_bits;
module_param(counter_bits, int, 0444);
#endif

static inline struct sbiret faulty_ecall(int extension, int function, unsigned long a0,
					 unsigned long a1, unsigned long a2, unsigned long a3,
					 unsigned long a4, unsigned long a5)
{
	struct sbiret answer = sbi_ecall(extension, function, a0, a1, a2, a3, a4, a5);

	if (counter_bits && extension == SBI_EXT_PMU && function == SBI_EXT_PMU_COUNTER_GET_INFO &&
	    a0 > 2)
		answer.value = (answer.value & ~GENMASK(17, 12)) | (counter_bits - 1) << 12;
	return answer;
}

#undef sbi_ecall
#define sbi_ecall	faulty_ecall
#endif

#ifdef CONFIG_X86
#include <asm/msr.h>
#include <asm/nmi.h>

#define __register_nmi_handler(...)	OR_FAIL(__register_nmi_handler(__VA_ARGS__), -ENOMEM)
#define reserve_perfctr_nmi(...)	OR_FAIL(reserve_perfctr_nmi(__VA_ARGS__), 0)
#define reserve_evntsel_nmi(...)	OR_FAIL(reserve_evntsel_nmi(__VA_ARGS__), 0)
#if !__has_include("asm/cpuid/api.h")
#define rdmsrl_safe(...)		OR_FAIL(rdmsrl_safe(__VA_ARGS__), -EIO)
#define wrmsrl_safe(...)		OR_FAIL(wrmsrl_safe(__VA_ARGS__), -EIO)
#else
#define rdmsrq_safe(...)		OR_FAIL(rdmsrq_safe(__VA_ARGS__), -EIO)
#define wrmsrq_safe(...)		OR_FAIL(wrmsrq_safe(__VA_ARGS__), -EIO)
#endif
#endif

#endif
