/* SPDX-License-Identifier: MIT */
/* Each of these returns a negative errno. @absence is as in lib/base/backend.h, or zero. */
#ifndef PMCD_PERF_REFUSAL_H
#define PMCD_PERF_REFUSAL_H

#include <stdbool.h>

/* The highest kernel.perf_event_paranoid that allows each. */
enum pmcd_perf_right { MAY_COUNT_CPUS, MAY_COUNT_KERNEL, MAY_COUNT_USER };

bool pmcd_perf_is_denial(int code);
int pmcd_perf_explain(int code, int absence, enum pmcd_perf_right needed, const char *name);
int pmcd_perf_explain_no_pmu(int absence, const char *cause);

#endif
