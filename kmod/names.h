/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef PMCD_NAMES_H
#define PMCD_NAMES_H

#include <uapi/pmcdirect.h>

#if defined(__x86_64__) || defined(__i386__)
#define X86_ANY_THREAD		(1U << 21)
#endif

enum pmcd_name_fault {
	PMCD_NAME_GOOD,
	PMCD_NAME_UNKNOWN,
	PMCD_NAME_BAD_MODIFIER,
	PMCD_NAME_CLOCK_MODE,
};

/* @mode is the PMCD_EVENT_* for a name whose modifiers give none. */
enum pmcd_name_fault pmcd_name_parse(const char *name, __u32 mode, struct pmcd_event *event);

#endif
