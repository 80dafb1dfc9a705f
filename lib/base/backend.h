/* SPDX-License-Identifier: MIT */
/* The choice between the module and perf_event_open. */
#ifndef PMCD_BASE_BACKEND_H
#define PMCD_BASE_BACKEND_H

#include <stdbool.h>

#define TRACEPOINT_OPTIONS	"CONFIG_FTRACE and CONFIG_ENABLE_DEFAULT_TRACERS"

enum pmcd_why_not_module {
	MODULE_IS_USABLE,
	MODULE_IS_MISSING,
	MODULE_IS_CLOSED,	/* to this user */
	MODULE_IS_KEPT_OUT,	/* of this container */
	MODULE_IS_UNWANTED,	/* by the environment */
	MODULE_LACKS_TRACEPOINTS,
};

bool pmcd_backend_is_chosen(void);
int pmcd_choose_backend(int *fd, enum pmcd_why_not_module *why_not);
const char *pmcd_how_to_get_module(enum pmcd_why_not_module why_not);
int pmcd_errno_without_module(enum pmcd_why_not_module why_not);
int pmcd_fail_for_module(enum pmcd_why_not_module why_not, const char *what);

#endif
