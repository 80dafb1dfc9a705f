// SPDX-License-Identifier: MIT
/* What pmcdirect doctor says of counting without the module. */
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/files.h"
#include "doctor/findings.h"
#include "doctor/perf.h"
#include "doctor/trial.h"

#define USER_ACCESS	"/proc/sys/kernel/perf_user_access"

bool backend_is(const char *way)
{
	char word[16];

	return sscanf(getenv(BACKEND) ?: "", "%15s", word) == 1 && !strcasecmp(word, way);
}

static void check_reads(void)
{
	struct pmcd *set;

	if (pmcd_open(&set, "cycles", NULL))
		return;
	if (pmcd_properties(set) & PMCD_READS_BY_SYSCALL)
		report(NOTE, "perf_reads_by_syscall", *first_line(USER_ACCESS) == '0' ?
		       "sudo sysctl kernel.perf_user_access=1" : NULL,
		       "each read is a system call, as perf lets no program here read a counter");
	pmcd_close(set);
}

/* @info is NULL if pmcd_get_info() has just failed. Returns whether perf has counters. */
bool check_perf(const struct pmcd_info *info)
{
	if (!info) {
		report(PROBLEM, "perf", NULL, "%s", pmcd_error());
		if (!pmcd_check("task-clock,page-faults", NULL))
			report(NOTE, "kernel_events", "pmcdirect list", "the kernel's own events, "
			       "such as task-clock and page-faults, work all the same");
		return false;
	}

	report(GOOD, "perf", NULL, "counting goes through perf_event_open, which finds counters "
	       "(%s)",
	       info->pmu);
	check_reads();
	count_everywhere();
	report(NOTE, "module_adds", backend_is("perf") ? "unset " BACKEND : NULL,
	       "the module would add the cheapest read, counters that perf cannot take away, "
	       "exclusive sets and open access");
	return true;
}
