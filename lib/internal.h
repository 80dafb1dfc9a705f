/* SPDX-License-Identifier: MIT */
#ifndef PMCD_INTERNAL_H
#define PMCD_INTERNAL_H

#include <pmcdirect.h>
#include <stdbool.h>
#include <stddef.h>

#include "text.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))

#define MAX_EVENT_TEXT		2047
#define MAX_CPUS		8192
#define BLANKS			" \t\r\n"

/* The least that a caller's structures can be, however they grow. */
#define INFO_V1_SIZE		88
#define OPEN_ACCESS_V1_SIZE	264

#define NO_SUCH_CPU \
	"CPU %d is offline or does not exist: choose from /sys/devices/system/cpu/online"

typedef void pmcd_visitor(const char *name, const char *about, void *context);

enum pmcd_pfm_state { PMCD_PFM_READY, PMCD_PFM_MISSING, PMCD_PFM_STATIC, PMCD_PFM_TOO_OLD };

/* The events of a set, parsed. @names point into @text. */
struct pmcd_events {
	unsigned int count;
	struct pmcd_event events[PMCD_MAX_EVENTS];
	const char *names[PMCD_MAX_EVENTS];
	char text[MAX_EVENT_TEXT + 1];
};

/* The library's part of a set. It ends where the page begins, and survives fork. */
struct pmcd_private {
	int fd;
	enum pmcd_scope scope;
	unsigned int properties;
	struct pmcd_events events;
};

static inline const struct pmcd_private *private_of(const struct pmcd *set)
{
	return (const struct pmcd_private *)set - 1;
}

#pragma GCC visibility push(hidden)

#include "../kmod/names.h"

/* error.c. All return -@code. Only pmcd_fail_with() is safe in a signal handler. */
int pmcd_fail_with(int code, const char *constant);
__attribute__((format(printf, 2, 3))) int pmcd_fail(int code, const char *format, ...);
__attribute__((format(printf, 1, 2))) void pmcd_error_append(const char *format, ...);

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
bool pmcd_pfm_parse(const char *name, struct pmcd_event *event, const char **complaint);
void pmcd_pfm_visit(pmcd_visitor *visit, void *context);

/* refusal.c */
int pmcd_open_device(void);
int pmcd_explain_refusal(int code, const struct pmcd_private *set,
			 const struct pmcd_config *config);

/* sized.c */
int pmcd_copy_sized(void *to, size_t known, const void *from, size_t least, const char *type);
int pmcd_clear_sized(void *answer, size_t least, const char *type);

#pragma GCC visibility pop

#endif
