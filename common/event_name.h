/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the name of one event means. */
#ifndef PMCD_COMMON_EVENT_NAME_H
#define PMCD_COMMON_EVENT_NAME_H

#include <uapi/pmcdirect.h>

#include "common/span.h"

/**
 * struct pmcd_name - what a name means
 * @event: the event, as yet for every kind of core
 * @word: the name itself, without PMU, terms or modifiers. A code has none.
 * @changed: the bits of the event's config that terms have set
 * @changed1: the same for its config1
 * @pmu: the PMU that it names, if that may be one kind of core's
 * @label: the value of its term name=, if that is to replace the name
 * @culprit: after a failure, the part at fault
 * @modifiers: the rest of the name, after the event and its terms
 */
struct pmcd_name {
	struct pmcd_event event;
	struct pmcd_span word;
	__u64 changed;
	__u64 changed1;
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
	PMCD_NAME_NOT_OUR_MODE,
};

/* Beside PMCD_EVENT_*: modifiers of perf's that change no count, and those for other modes. */
#define PMCD_NAME_IDLE		(1U << 8)
#define PMCD_NAME_HOST		(1U << 9)
#define PMCD_NAME_GUEST		(1U << 10)
#define PMCD_NAME_HYPERVISOR	(1U << 11)

/* A term, split at its equals sign. Without one, @value has no text. */
struct pmcd_assignment {
	struct pmcd_span key;
	struct pmcd_span value;
};

struct pmcd_assignment pmcd_next_term(struct pmcd_span *rest);
struct pmcd_span pmcd_unquoted(struct pmcd_span span);
__u32 pmcd_name_modifiers(const char *letters);
enum pmcd_name_fault pmcd_name_parse_word(struct pmcd_span span, struct pmcd_name *name);
enum pmcd_name_fault pmcd_name_parse_modifiers(__u32 mode, struct pmcd_name *name);
enum pmcd_name_fault pmcd_name_parse(const char *text, __u32 mode, struct pmcd_name *name);
bool pmcd_name_select_pmu(struct pmcd_name *name, int type, bool several_kinds);

#endif
