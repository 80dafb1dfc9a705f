/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef PMCD_NAMES_H
#define PMCD_NAMES_H

#ifdef __KERNEL__
#include <linux/string.h>
#else
#include <stdbool.h>
#include <string.h>
#include <strings.h>
#endif

#include <uapi/pmcdirect.h>

#if defined(__x86_64__) || defined(__i386__)
#define X86_ANY_THREAD		(1U << 21)
/* The bits of an event select that control the counter: modes, interrupt and enable. */
#define X86_USER_MODE		(1U << 16)
#define X86_KERNEL_MODE		(1U << 17)
#define X86_RUNNING		(1U << 20 | 1U << 22)
#define X86_CONTROL		(X86_USER_MODE | X86_KERNEL_MODE | X86_RUNNING)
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

/*
 * name_tables.c. Foreign names are PAPI's and libpfm4's, which are understood but
 * not listed. The name of a cache may be followed by an operation and a result.
 */
extern const struct pmcd_word pmcd_whole_names[], pmcd_foreign_names[];
extern const struct pmcd_word pmcd_caches[], pmcd_cache_operations[], pmcd_cache_results[];

/* A piece of a longer text. */
struct pmcd_span {
	const char *text;
	size_t length;
};

/**
 * struct pmcd_name - what a name means
 * @event: the event, as yet for every kind of core
 * @pmu: the PMU that it names, if that may be one kind of core's
 * @label: the value of its term name=, if that is to replace the name
 * @culprit: after a failure, the part at fault
 * @modifiers: the rest of the name, after the event and its terms
 */
struct pmcd_name {
	struct pmcd_event event;
	struct pmcd_span pmu;
	struct pmcd_span label;
	struct pmcd_span culprit;
	const char *modifiers;
};

enum pmcd_name_fault {
	PMCD_NAME_GOOD,
	PMCD_NAME_UNKNOWN,
	PMCD_NAME_BAD_MODIFIER,
	PMCD_NAME_NO_SECOND_SLASH,
	PMCD_NAME_UNKNOWN_PMU,
	PMCD_NAME_UNKNOWN_TERM,
	PMCD_NAME_BAD_VALUE,
	PMCD_NAME_NO_EVENT,
	PMCD_NAME_NEEDS_CODE,
	PMCD_NAME_CLOCK_MODE,
	PMCD_NAME_NOT_INTEL,
};

/**
 * struct pmcd_name_list - names with commas between, as far as they have been read
 * @rest: what is left, or NULL
 * @group: inside braces, the colon and the modifiers that follow those
 */
struct pmcd_name_list {
	const char *rest;
	struct pmcd_span group;
};

/* names.c. @mode is the PMCD_EVENT_* for a name whose modifiers give none. */
enum pmcd_name_fault pmcd_name_parse(const char *text, __u32 mode, struct pmcd_name *name);
enum pmcd_name_fault pmcd_name_parse_modifiers(__u32 mode, struct pmcd_name *name);
const struct pmcd_word *pmcd_name_find(const struct pmcd_word *word, struct pmcd_span span);
bool pmcd_name_select_pmu(struct pmcd_name *name, int type, bool several_kinds);
__u32 pmcd_name_modifiers(const char *letters);

/* name_lists.c */
bool pmcd_name_next(struct pmcd_name_list *list, char *name, size_t size);
struct pmcd_span pmcd_name_trim(const char *text, size_t length);

#endif
