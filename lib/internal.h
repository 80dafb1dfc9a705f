/* SPDX-License-Identifier: MIT */
#ifndef PMCD_INTERNAL_H
#define PMCD_INTERNAL_H

#include <pmcdirect.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>

#include "text.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))

#define MAX_EVENT_TEXT		2047
#define MAX_CPUS		8192
#define BLANKS			" \t\r\n"

/* The least that a caller's structures can be, however they grow. */
#define INFO_V1_SIZE		88
#define OPEN_ACCESS_V1_SIZE	264

/* Beside PMCD_STATE_* in a snapshot: the module could not be asked. */
#define STATE_UNREAD		(1U << 31)

#define NO_SUCH_CPU \
	"CPU %d is offline or does not exist: choose from /sys/devices/system/cpu/online"

typedef void pmcd_visitor(const char *name, const char *about, void *context);

enum pmcd_pfm_state { PMCD_PFM_READY, PMCD_PFM_MISSING, PMCD_PFM_STATIC, PMCD_PFM_TOO_OLD };

/* The events of a set, parsed. @names and @labels point into @text. */
struct pmcd_events {
	unsigned int count;
	struct pmcd_event events[PMCD_MAX_EVENTS];
	const char *names[PMCD_MAX_EVENTS];
	const char *labels[PMCD_MAX_EVENTS];
	char text[MAX_EVENT_TEXT + 1];
};

/**
 * struct pmcd_private - the library's part of a set. It ends where the page begins.
 * @fd: its descriptor, unless the program has closed that
 * @scope: as opened
 * @properties: as at the open
 * @id: its &pmcd_marks.set, which a forked child cannot see in the page
 * @opener: the token of the thread that opened it
 * @events: as opened
 * @windows_prepared: whether pmcd_leave() is safe in any thread. Inline code reads this.
 */
struct pmcd_private {
	int fd;
	enum pmcd_scope scope;
	unsigned int properties;
	uint64_t id;
	unsigned long opener;
	struct pmcd_events events;
	uint64_t windows_prepared;
};

static inline const struct pmcd_private *private_of(const struct pmcd *set)
{
	return (const struct pmcd_private *)set - 1;
}

/* Programs built with the first release's header have these compiled in. */
extern __thread uint64_t pmcd__token;
int pmcd__read_by_ioctl(const struct pmcd *set, uint64_t *counts);
int pmcd__refuse_window(const struct pmcd *set);
unsigned int pmcd__judge_window(const struct pmcd *set, uint32_t seq, uint32_t gaps);

#pragma GCC visibility push(hidden)

#include "../kmod/names.h"

/* error.c. All return -@code. Only pmcd_fail_with() is safe in a signal handler. */
int pmcd_fail_with(int code, const char *constant);
__attribute__((format(printf, 2, 3))) int pmcd_fail(int code, const char *format, ...);
__attribute__((format(printf, 1, 2))) void pmcd_error_append(const char *format, ...);

/* descriptor.c. All are safe in a signal handler, and leave errno alone. */
int pmcd_ask_totals(const struct pmcd *set, int cpu, struct pmcd_totals *totals);
void pmcd_tell_module(const struct pmcd *set, unsigned long command);
bool pmcd_has_descriptor(const struct pmcd *set);

/* events.c */
int pmcd_parse_name(const char *text, struct pmcd_name *name);

/* guess.c */
int pmcd_explain_unknown(const char *text, struct pmcd_span word, const char *complaint);

/* intel_names.c */
bool pmcd_parse_intel_name(struct pmcd_name *name);

/* list.c */
void pmcd_visit_own_names(pmcd_visitor *visit, void *context);

/* machine.c */
int pmcd_ask(unsigned long command, void *request, const struct pmcd_refusal *why,
	     struct pmcd_private *private);

/* missing.c */
int pmcd_explain_missing(int code, const struct pmcd_private *set,
			 const struct pmcd_config *config);

/* parse.c */
int pmcd_parse_events(const char *text, struct pmcd_events *events);
int pmcd_parse_cpus(const char *text, uint8_t mask[MAX_CPUS / 8]);

/* pfm.c */
enum pmcd_pfm_state pmcd_pfm_load(void);
bool pmcd_pfm_parse(const char *name, bool one_kind, struct pmcd_event *event,
		    const char **complaint);
void pmcd_pfm_visit(pmcd_visitor *visit, void *context);

/* pmu.c */
bool pmcd_has_several_kinds(void);
int pmcd_explain_no_such_pmu(const char *text);
int pmcd_select_pmu(const char *text, struct pmcd_name *name);

/* read.c */
const char *pmcd_explain_gap(enum pmcd_gap gap);
const char *pmcd_explain_state(uint32_t state);

/* refusal.c */
int pmcd_open_device(void);
int pmcd_explain_refusal(int code, const struct pmcd_private *set,
			 const struct pmcd_config *config);

/* sized.c */
int pmcd_copy_sized(void *to, size_t known, const void *from, size_t least, const char *type);
int pmcd_clear_sized(void *answer, size_t least, const char *type);

/* system.c */
bool pmcd_read_line(const char *path, const char *start, char *rest, size_t size);
bool pmcd_allowed_cpus(char *list, size_t size);
uint64_t pmcd_available_memory(void);

/* token.c, which a static program has only if older code needs it. */
void pmcd_set_token(unsigned long token);

#pragma GCC visibility pop

#endif
