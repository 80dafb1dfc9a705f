/* SPDX-License-Identifier: MIT */
#ifndef PMCD_REGIONS_REPORT_H
#define PMCD_REGIONS_REPORT_H

#include <stdio.h>

#include "lib/base/context.h"
#include "lib/regions/thread.h"

/**
 * struct pmcd_region_part - the regions of one thread, or of all, without their overhead
 * @thread: that thread, or NULL
 * @tree: the regions. The root has the sums of those that are inside no other.
 */
struct pmcd_region_part {
	const struct pmcd_region_thread *thread;
	struct pmcd_region_tree tree;
};

/**
 * struct pmcd_region_report - what a process has counted
 * @rank: its place in an MPI job, or -1
 * @properties: the properties of all its sets, ORed together
 * @context: the machine
 * @nr_parts: the length of @parts
 * @parts: the sum, and then each thread in the order of their first regions
 */
struct pmcd_region_report {
	int rank;
	unsigned int properties;
	struct pmcd_context context;
	size_t nr_parts;
	struct pmcd_region_part *parts;
};

bool pmcd_region_sum_up(struct pmcd_region_report *report, const struct pmcd_region_thread *threads,
			unsigned int properties);
void pmcd_region_free_report(struct pmcd_region_report *report);
void pmcd_region_put_mistakes(FILE *to, const struct pmcd_region_report *report);
void pmcd_region_put_table(FILE *to, const struct pmcd_region_report *report);
void pmcd_region_put_json(FILE *to, const struct pmcd_region_report *report);
void pmcd_region_put_csv(FILE *to, const struct pmcd_region_report *report);

#endif
