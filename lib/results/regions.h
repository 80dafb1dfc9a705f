/* SPDX-License-Identifier: MIT */
#ifndef PMCD_RESULTS_REGIONS_H
#define PMCD_RESULTS_REGIONS_H

#include "lib/results/writer.h"

/* What a region has of one event. Those from FACET_LEAST on are about a merged report's parts. */
enum pmcd_facet {
	FACET_COUNT, FACET_OWN, FACET_SHARE, FACET_OTHERS, FACET_UNCERTAINTY, FACET_PER_CALL,
	FACET_CALLS, FACET_LEAST, FACET_MOST, FACET_IMBALANCE, NR_FACETS
};

/* A name that was ended but never begun is only a mistake. */
#define for_each_begun(row, report) \
	for (struct pmcd_row *row = pmcd_next_begun(&(report)->root); row; \
	     row = pmcd_next_begun(row))

/* region_figures.c. Here and below, a function that returns bool returns false without memory. */
struct pmcd_row *pmcd_next_begun(const struct pmcd_row *row);
bool pmcd_finish_regions(struct pmcd_report *report);
bool pmcd_add_by_name(struct pmcd_report *names, const struct pmcd_report *part, const char *name);
struct pmcd_turns pmcd_turns_of(const struct pmcd_report *report, const struct pmcd_row *row,
				unsigned int event);
struct pmcd_figure pmcd_facet_of(const struct pmcd_report *report, const struct pmcd_row *row,
				 unsigned int event, enum pmcd_facet facet);
struct pmcd_figure pmcd_rate_of(const struct pmcd_report *report, const struct pmcd_row *row,
				unsigned int quantity);
bool pmcd_is_rough(const struct pmcd_report *report, const struct pmcd_row *row,
		   unsigned int event);

/* region_fields.c */
void pmcd_write_region_name(struct pmcd_writer *writer, const char *heading,
			    const struct pmcd_row *row);
void pmcd_write_quantities(struct pmcd_writer *writer, const struct pmcd_report *report,
			   const struct pmcd_row *row);
void pmcd_write_remarks(struct pmcd_writer *writer, const struct pmcd_report *report,
			const struct pmcd_row *row);
void pmcd_write_turns(struct pmcd_writer *writer, const struct pmcd_report *report,
		      const struct pmcd_row *row, unsigned int event);
bool pmcd_write_path(struct pmcd_writer *writer, const struct pmcd_row *row);
void pmcd_write_regions_head(struct pmcd_writer *writer, const struct pmcd_report *report);
bool pmcd_write_regions(struct pmcd_writer *writer, const struct pmcd_report *report,
			bool with_parts);

#endif
