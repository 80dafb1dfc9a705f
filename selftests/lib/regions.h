/* SPDX-License-Identifier: GPL-2.0 */
/* Reads this process's report of its regions back. Each case has a process of its own. */
#ifndef SELFTESTS_REGIONS_H
#define SELFTESTS_REGIONS_H

#include <inttypes.h>
#include <pmcdirect_regions.h>

#include "lib/helpers.h"

#define REGION(name, ...) do {		\
	pmcd_region_begin(name);	\
	__VA_ARGS__;			\
	pmcd_region_end(name);		\
} while (0)

struct row {
	uint64_t calls;
	uint64_t invalid;
	uint64_t count;
	uint64_t own;
	uint64_t others;
	double per_call;
	uint64_t counted_calls;
	bool has_total;
	bool is_rough;
	bool is_of_one_thread;
};

static inline void count_regions(const char *events)
{
	setenv("PMCDIRECT_EVENTS", events, true);
	setenv("PMCDIRECT_OUTPUT", "/tmp/regions%p.csv", true);
}

static inline struct row parse_row(char *line)
{
	char *fields[15] = { };

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = strsep(&line, ",") ?: "";
	return (struct row){
		atoll(fields[0]), atoll(fields[1]), atoll(fields[3]), atoll(fields[4]),
		atoll(fields[9]), atof(fields[13]), atoll(fields[14]), *fields[3],
		!strcmp(fields[11], "true"), !strcmp(fields[10], "true")
	};
}

/* In the report of the process @pid. @thread is an ID or 0 for all, and "" is the first event. */
static inline struct row event_in(pid_t pid, pid_t thread, const char *path, const char *event)
{
	char line[2048], start[2048], field[64];
	FILE *file;

	sprintf(line, "/tmp/regions%d.csv", pid);
	file = fopen(line, "r");
	sprintf(start, thread ? "%s,%d," : "%s,all,", path, thread);
	sprintf(field, *event ? ",%s," : ",", event);
	while (file && fgets(line, sizeof(line), file)) {
		if (!strncmp(line, start, strlen(start)) && strstr(line, field)) {
			fclose(file);
			return parse_row(line + strlen(start));
		}
	}
	errx(KSFT_FAIL, "the report has no region %s", start);
}

static inline struct row row_in(pid_t pid, pid_t thread, const char *path)
{
	return event_in(pid, thread, path, "");
}

static inline struct row event_of(const char *path, const char *event)
{
	pmcd_region_report();
	return event_in(getpid(), 0, path, event);
}

static inline struct row row_of(const char *path)
{
	return event_of(path, "");
}

#endif
