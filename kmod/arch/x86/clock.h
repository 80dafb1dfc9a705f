/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_X86_CLOCK_H
#define PMCD_X86_CLOCK_H

#include "arch/x86/method.h"

/* In code[0], beside an enum pmcd_clock. No event select has this bit. */
#define CODE_CLOCK	BIT_ULL(63)

extern const struct x86_method pmcd_x86_clock;

#endif
