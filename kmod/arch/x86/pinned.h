/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_X86_PINNED_H
#define PMCD_X86_PINNED_H

#include "arch/x86/method.h"
#include "base/counter.h"

/* What is known of the fault that zeroing.c looks for. Kernel code alone never has it tried. */
enum pmcd_x86_zeroing { ZEROING_UNTRIED, ZEROING_SUSPECTED, ZEROING_ABSENT };

extern const struct x86_method pmcd_x86_pinned;

bool pmcd_x86_pinned_is_stopped(const struct pmcd_counter *counter);
bool pmcd_x86_pinned_moved(void);
void pmcd_x86_pinned_unwrap(void);
int pmcd_x86_pinned_map_event(struct pmcd_counter *counter, struct pmcd_refusal *why);
void pmcd_x86_pinned_note_zeroing(enum pmcd_x86_zeroing found);
void pmcd_x86_pinned_init(void);
void pmcd_x86_pinned_exit(void);

#endif
