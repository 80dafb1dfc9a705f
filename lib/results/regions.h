/* SPDX-License-Identifier: MIT */
#ifndef PMCD_RESULTS_REGIONS_H
#define PMCD_RESULTS_REGIONS_H

#include "lib/results/writer.h"

/* What a region has of one event. The last three are about the parts of a merged report. */
enum pmcd_facet { FACET_COUNT, FACET_OWN, FACET_SHARE, FACET_LEAST, FACET_MOST, FACET_IMBALANCE };

/* A name that was ended but never begun is only a mistake. */
#define for_each_begun(row, report) \
	for (struct pmcd_row *row = pmcd_next_begun(&(report)->root); row; \
	     row = pmcd_next_begun(row))

struct pmcd_row *pmcd_next_begun(const struct pmcd_row *row);
bool pmcd_finish_regions(struct pmcd_report *report);
struct pmcd_figure pmcd_facet_of(const struct pmcd_report *report, const struct pmcd_row *row,
				 unsigned int column, enum pmcd_facet facet);
void pmcd_write_region_name(struct pmcd_writer *writer, const char *heading,
			    const struct pmcd_row *row);
void pmcd_write_left_out(struct pmcd_writer *writer, const struct pmcd_row *row);
bool pmcd_write_path(struct pmcd_writer *writer, const struct pmcd_row *row);
void pmcd_write_units(struct pmcd_writer *writer, const struct pmcd_plan *plan);
bool pmcd_write_regions(struct pmcd_writer *writer, const struct pmcd_report *report,
			enum pmcd_facet last);

#endif
