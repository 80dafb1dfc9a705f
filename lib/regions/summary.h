/* SPDX-License-Identifier: MIT */
/* The regions of a whole process, and the formats in which they are printed. */
#ifndef PMCD_REGIONS_SUMMARY_H
#define PMCD_REGIONS_SUMMARY_H

#include "lib/regions/regions.h"
#include "lib/results/regions.h"

/* The regions of one thread. @id is 0 for the threads that are added up as one. */
struct pmcd_thread_report {
	struct pmcd_report report;
	pid_t id;
	const char *name;
};

/* The threads are in the order of their first regions. */
struct pmcd_process_report {
	struct pmcd_report sum;
	struct pmcd_report names;
	struct pmcd_thread_report *threads;
	size_t nr_threads;
};

/* A lone thread's report would only repeat the sum. */
#define for_each_of_several(thread, process) \
	for_each_in(thread, (process)->threads, \
		    (process)->nr_threads > 1 ? (process)->nr_threads : 0)

/* tables.c and files.c. They return false if memory ran out. */
void pmcd_print_region_notes(FILE *to, const struct pmcd_process_report *process);
bool pmcd_print_region_tables(FILE *to, const struct pmcd_process_report *process);
bool pmcd_print_region_json(FILE *to, const struct pmcd_process_report *process);
bool pmcd_print_region_csv(FILE *to, const struct pmcd_process_report *process);

#endif
