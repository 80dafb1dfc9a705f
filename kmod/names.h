/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef PMCD_NAMES_H
#define PMCD_NAMES_H

#include <uapi/pmcdirect.h>

#if defined(__x86_64__) || defined(__i386__)
#define X86_ANY_THREAD		(1U << 21)
#endif

/* In &pmcd_word.type: the name is Intel's, and would mean something else on AMD. */
#define PMCD_WORD_INTEL		0x8000

/**
 * struct pmcd_word - a name, or part of one. Lists of them end with an empty one.
 * @text: as it is usually spelt
 * @type: an enum pmcd_event_type
 * @value: the config, or its part of that
 * @about: a description; NULL for a second name, and in the kernel
 */
struct pmcd_word {
	const char *text;
	unsigned int type;
	unsigned int value;
	const char *about;
};

/* name_tables.c. A cache and an outcome make a name. */
extern const struct pmcd_word pmcd_whole_names[], pmcd_caches[], pmcd_cache_outcomes[];

enum pmcd_name_fault {
	PMCD_NAME_GOOD,
	PMCD_NAME_UNKNOWN,
	PMCD_NAME_BAD_MODIFIER,
	PMCD_NAME_BAD_TERM,
	PMCD_NAME_CLOCK_MODE,
	PMCD_NAME_NOT_INTEL,
};

/* names.c. @mode is the PMCD_EVENT_* for a name whose modifiers give none. */
enum pmcd_name_fault pmcd_name_parse(const char *name, __u32 mode, struct pmcd_event *event);
__u32 pmcd_name_modifiers(const char *letters);
char *pmcd_name_next(char **list);

#endif
