/* SPDX-License-Identifier: MIT */
#ifndef PMCD_BASE_UTIL_H
#define PMCD_BASE_UTIL_H

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))

/* For what memset() clears during a measurement. Its instructions depend on the alignment. */
#define SAME_COST		__attribute__((aligned(64)))

#define UNUSED			__attribute__((unused))

#define PMU_FOLDERS		"/sys/bus/event_source/devices/"

#define MAX_CPUS		8192
#define MAX_EVENT_TEXT		2047

#endif
