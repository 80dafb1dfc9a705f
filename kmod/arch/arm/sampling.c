// SPDX-License-Identifier: GPL-2.0
/* What samplers need to know about Arm. */
#include <linux/perf_event.h>
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>
#include <asm/stacktrace.h>

#include "arch/arm/cpu.h"
#include "arch/arm/perf_driver.h"
#include "arch/arm/regs.h"
#include "base/frames.h"
#include "base/sampling.h"
#include "compat/compat.h"

/*
 * ARMv7's driver puts the generic cycles only on the cycle counter. The raw code, which is the
 * second choice, can go on any other.
 */
static bool arm_source(int cpu, unsigned int rank, struct pmcd_sample_event *source)
{
	source->type = rank ? PERF_TYPE_RAW : PERF_TYPE_HARDWARE;
	source->config = rank ? EVENT_CPU_CYCLES : PERF_COUNT_HW_CPU_CYCLES;
	source->rate = PMCD_RATE_TIMED;
	source->pauses = true;
	return rank <= IS_ENABLED(CONFIG_ARM) && per_cpu(pmcd_arm_cpus, cpu).pmu;
}

#ifdef CONFIG_ARM64
/* The only unwinder that modules have starts at its caller, so drop the interrupt's frames. */
static unsigned int unwind_from_here(struct pt_regs *regs, unsigned long *frames)
{
	unsigned int count = 0, first = 0;

#ifdef CONFIG_STACKTRACE
	count = stack_trace_save(frames, 2 * PMCD_MAX_FRAMES, 0);
#endif
	while (first < count && frames[first] != instruction_pointer(regs))
		first++;
	/* Some kernels give the interrupted address twice. */
	while (first < count && frames[first] == instruction_pointer(regs))
		first++;

	count = min_t(unsigned int, count - first, PMCD_MAX_FRAMES - 1);
	memmove(frames + 1, frames + first, count * sizeof(*frames));
	frames[0] = instruction_pointer(regs);
	return count + 1;
}
#else
struct walk {
	unsigned long *frames;
	unsigned int count;
};

static bool take_address(void *data, unsigned long address)
{
	struct walk *walk = data;

	walk->frames[walk->count++] = address;
	return walk->count < PMCD_MAX_FRAMES;
}

#ifdef HAVE_ARM_WALK_BY_ADDRESS
#define take_frame	take_address
#else
static int take_frame(struct stackframe *frame, void *data)
{
	return !take_address(data, frame->pc);
}
#endif

static unsigned int unwind_from(struct pt_regs *regs, unsigned long *frames)
{
	struct walk walk = { frames };
	struct stackframe frame = { };

	arm_get_current_stackframe(regs, &frame);
	walk_stackframe(&frame, take_frame, &walk);
	return walk.count;
}
#endif

/* As gcc lays frames out in Arm state. In Thumb state they form no chain. */
static struct pmcd_stack aarch32_stack(struct pt_regs *regs, bool thumb, u32 fp, u32 sp, u32 link)
{
	return (struct pmcd_stack){
		.ip	= instruction_pointer(regs),
		.fp	= thumb ? 0 : fp,
		.sp	= sp,
		.link	= link,
		.word	= sizeof(u32),
		.below	= 1,
	};
}

#ifdef CONFIG_ARM64
static struct pmcd_stack aarch64_stack(struct pt_regs *regs)
{
	return (struct pmcd_stack){
		.ip	= regs->pc,
		.fp	= frame_pointer(regs),
		.sp	= regs->sp,
		.word	= sizeof(u64),
		.tag	= ~(TASK_SIZE_64 - 1),	/* for pointer authentication */
	};
}
#endif

static unsigned int arm_kernel_frames(struct pt_regs *regs, unsigned long *frames)
{
#ifdef CONFIG_ARM64
	struct pmcd_stack stack = aarch64_stack(regs);

	/* On the task's stack the chain is in one piece, and far shorter than from here. */
	if (object_is_on_stack((void *)regs->sp))
		return pmcd_walk_kernel_stack(&stack, frames);
	return unwind_from_here(regs, frames);
#else
	return unwind_from(regs, frames);
#endif
}

static struct pmcd_stack arm_user_stack(struct pt_regs *regs)
{
#ifdef CONFIG_ARM64
	if (compat_user_mode(regs))
		return aarch32_stack(regs, compat_thumb_mode(regs), regs->compat_fp,
				     regs->compat_sp, regs->compat_lr);
	return aarch64_stack(regs);
#else
	return aarch32_stack(regs, thumb_mode(regs), regs->ARM_fp, regs->ARM_sp, regs->ARM_lr);
#endif
}

const struct pmcd_sampling pmcd_arch_sampling = {
	.source		= arm_source,
	.used_mask	= pmcd_arm_perf_used_mask,
	.kernel_frames	= arm_kernel_frames,
	.user_stack	= arm_user_stack,
};
