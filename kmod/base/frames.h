/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_BASE_FRAMES_H
#define PMCD_BASE_FRAMES_H

#include "base/sampling.h"

unsigned int pmcd_walk_kernel_stack(const struct pmcd_stack *stack, unsigned long *frames);
unsigned int pmcd_user_frames(struct pt_regs *regs, unsigned long *frames);

#endif
