/* SPDX-License-Identifier: GPL-2.0 */
/* The code is written for the newest kernel. This bends older ones to it. */
#ifndef PMCD_COMPAT_H
#define PMCD_COMPAT_H

#include <linux/file.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/util_macros.h>

#include "features.h"

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef HAVE_VM_FLAGS_MOD
static inline void vm_flags_mod(struct vm_area_struct *vma, vm_flags_t set, vm_flags_t clear)
{
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
}
#endif

#ifndef HAVE_VMA_SET_FILE
static inline void vma_set_file(struct vm_area_struct *vma, struct file *file)
{
	fput(vma->vm_file);
	vma->vm_file = get_file(file);
}
#endif

#ifndef HAVE_FILE_OPEN_ROOT_MNT
#define file_open_root_mnt(mount, ...)	file_open_root((mount)->mnt_root, mount, __VA_ARGS__)
#endif

/* A charged page used to be marked in its map count, and so could not be mapped. */
#ifdef HAVE_PAGE_KMEMCG
#define GFP_MAPPABLE	GFP_KERNEL
#else
#define GFP_MAPPABLE	GFP_KERNEL_ACCOUNT
#endif

#ifndef PF_USER_WORKER
#define PF_USER_WORKER	0
#endif

/* Trailing tracepoint arguments that only some kernels pass. */
#ifdef HAVE_SWITCH_PREV_STATE
#define AND_PREV_STATE(args...)	args, unsigned int prev_state
#else
#define AND_PREV_STATE(args...)	args
#endif

#ifdef HAVE_EXIT_GROUP_DEAD
#define AND_GROUP_DEAD(args...)	args, bool group_dead
#else
#define AND_GROUP_DEAD(args...)	args
#endif

#ifndef HAVE_IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(function) \
	((struct irq_work){ .node.u_flags = IRQ_WORK_HARD_IRQ, .func = (function) })
#endif

#ifndef HAVE_STRUCT_SYSCORE
/* The old operations take no argument. Passing NULL will do, since our only user ignores it. */
#define DEFINE_SYSCORE(name, on_suspend, on_resume)				\
	static int name##_suspend(void) { return on_suspend(NULL); }		\
	static void name##_resume(void) { on_resume(NULL); }			\
	static struct syscore_ops name = { .suspend = name##_suspend, .resume = name##_resume }
#define register_syscore	register_syscore_ops
#define unregister_syscore	unregister_syscore_ops
#else
#define DEFINE_SYSCORE(name, on_suspend, on_resume)				\
	static const struct syscore_ops name##_ops = {				\
		.suspend = on_suspend, .resume = on_resume			\
	};									\
	static struct syscore name = { .ops = &name##_ops }
#endif

#ifdef CONFIG_X86
#include <asm/msr.h>
#include <asm/processor.h>
#ifdef HAVE_X86_CPUID_API
#include <asm/cpuid/api.h>
#endif

#ifndef HAVE_X86_RDMSRQ
#define rdmsrq_safe	rdmsrl_safe
#endif

#ifndef HAVE_X86_WRMSRQ
#define wrmsrq_safe	wrmsrl_safe
#endif

#ifndef HAVE_X86_LEAVE_MM_VOID
#undef leave_mm
#define leave_mm()	leave_mm(smp_processor_id())
#endif
#else
/* Only x86 can be between two address spaces in an NMI, and only it has this name. */
#define copy_from_user_nmi	copy_from_user_nofault
#endif /* CONFIG_X86 */

#ifdef CONFIG_THREAD_INFO_IN_TASK
#define task_of_thread_info(info)	container_of(info, struct task_struct, thread_info)
#else
#define task_of_thread_info(info)	(((struct thread_info *)(info))->task)
#endif

#ifdef CONFIG_ARM_PMU
#include <linux/perf/arm_pmu.h>

/* perf's indices are now our slots. They used to begin with the cycle counter. */
#ifdef HAVE_ARM_PMU_CNTR_MASK
#define arm_pmu_indices(pmu)		((pmu)->cntr_mask[0])
#define arm_pmu_to_slots(indices)	(indices)
#define arm_pmu_to_indices(slots)	(slots)
#else
#define arm_pmu_indices(pmu)		GENMASK((pmu)->num_events - 1, 0)
#define arm_pmu_to_slots(indices)	ror32(indices, 1)
#define arm_pmu_to_indices(slots)	rol32(slots, 1)
#endif

/* With SMT, the cycle counter also runs while only the sibling does. */
static inline bool arm_pmu_avoids_pmccntr(const struct arm_pmu *pmu)
{
#if defined(HAVE_ARM_PMU_AVOID_PMCCNTR)
	return pmu->avoid_pmccntr;
#elif defined(HAVE_ARM_PMU_HAS_SMT)
	return pmu->has_smt;
#else
	return false;
#endif
}
#endif /* CONFIG_ARM_PMU */

#endif
