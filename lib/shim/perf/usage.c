// SPDX-License-Identifier: MIT
/* The kernel's events that a thread or process can always learn about itself, without perf. */
#define _GNU_SOURCE
#include <sys/resource.h>
#include <time.h>

#include "lib/shim/perf/perf.h"

bool pmcd_usage_has(const struct pmcd_event *event)
{
	return event->type == PERF_TYPE_SOFTWARE && event->flags & PMCD_EVENT_USER &&
	       event->config != PERF_COUNT_SW_CPU_MIGRATIONS &&
	       event->config <= PERF_COUNT_SW_PAGE_FAULTS_MAJ;
}

/* The total of the calling thread or process, in both modes. @config is perf's. */
uint64_t pmcd_usage_of(uint64_t config, enum pmcd_scope scope)
{
	bool whole = scope == PMCD_SCOPE_PROCESS;
	struct timespec time;
	struct rusage usage;

	if (config == PERF_COUNT_SW_TASK_CLOCK) {
		clock_gettime(whole ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_THREAD_CPUTIME_ID, &time);
		return time.tv_sec * 1000000000ULL + time.tv_nsec;
	}
	getrusage(whole ? RUSAGE_SELF : RUSAGE_THREAD, &usage);
	if (config == PERF_COUNT_SW_CONTEXT_SWITCHES)
		return (unsigned long)usage.ru_nvcsw + usage.ru_nivcsw;
	return (config == PERF_COUNT_SW_PAGE_FAULTS_MAJ ? 0 : (unsigned long)usage.ru_minflt) +
	       (config == PERF_COUNT_SW_PAGE_FAULTS_MIN ? 0 : (unsigned long)usage.ru_majflt);
}
