// SPDX-License-Identifier: GPL-2.0
/* Follows frame pointers, from an NMI, through memory that may hold anything. */
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "base/backend.h"
#include "base/frames.h"
#include "base/sampling.h"
#include "compat/compat.h"

/*
 * This tells a saved frame pointer from a return address. A caller's frame is at most this far
 * up the stack, and no code lies that near to a stack.
 */
#define LARGEST_LEAF_CALLER	SZ_1M

typedef bool reader(void *to, unsigned long from, size_t size);

static bool read_kernel(void *to, unsigned long from, size_t size)
{
	return !copy_from_kernel_nofault(to, (void *)from, size);
}

static bool read_user(void *to, unsigned long from, size_t size)
{
	return !copy_from_user_nmi(to, (void __user *)from, size);
}

static unsigned int walk(const struct pmcd_stack *stack, reader *read, unsigned long top,
			 unsigned long *frames)
{
	unsigned long fp = stack->fp, floor = stack->sp;
	unsigned int count = 0;

	frames[count++] = stack->ip;
	while (count < PMCD_MAX_FRAMES && fp >= floor && fp <= top && IS_ALIGNED(fp, stack->word)) {
		union {
			unsigned long wide[2];
			u32 narrow[2];
		} record;
		unsigned long next, address;

		if (!read(&record, fp - stack->below * stack->word, 2 * stack->word))
			break;
		next = stack->word == sizeof(u32) ? record.narrow[0] : record.wide[0];
		address = stack->word == sizeof(u32) ? record.narrow[1] : record.wide[1];

		/* A leaf has only the frame pointer, where others have the return address. */
		if (count == 1 && stack->link && address - fp < LARGEST_LEAF_CALLER) {
			next = address;
			address = stack->link;
		}
		if (!address)
			break;
		frames[count++] = (address & ~stack->tag) | (stack->ip & stack->tag);
		floor = fp + 1;
		fp = next;
	}
	return count;
}

/* The walk ends at the top of the stack that it begins on, and follows no link to another. */
unsigned int pmcd_walk_kernel_stack(const struct pmcd_stack *stack, unsigned long *frames)
{
	return walk(stack, read_kernel, ALIGN(stack->sp, THREAD_SIZE), frames);
}

/* @regs are the registers at the interrupt, which may have come in user or kernel mode. */
unsigned int pmcd_user_frames(struct pt_regs *regs, unsigned long *frames)
{
	struct pmcd_stack stack;

	if (!current->mm || current->flags & (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER))
		return 0;
	if (!user_mode(regs))
		regs = task_pt_regs(current);
	/* A task has no user registers if it is still entering the kernel, or has never left it. */
	if (!user_mode(regs))
		return 0;
	stack = pmcd_backend.sampling->user_stack(regs);
	return walk(&stack, read_user, TASK_SIZE, frames);
}
