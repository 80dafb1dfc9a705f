/* SPDX-License-Identifier: MIT */
#ifndef PMCD_RESULTS_MACHINE_H
#define PMCD_RESULTS_MACHINE_H

#include "lib/results/model.h"

/* The doubts of a series that has &pmcd_series.is_short, or &pmcd_series.is_lower_bound. */
extern const char *const pmcd_too_short;
extern const char *const pmcd_lower_bound;

bool pmcd_has_machine_events(const struct pmcd_plan *plan);
bool pmcd_merge_by_host(struct pmcd_series *sum, const struct pmcd_series *part, size_t host);
const char *pmcd_machine_doubt(const struct pmcd_series *series);
void pmcd_finish_machine_event(struct pmcd_row *row, unsigned int event);
void pmcd_put_machine_note(FILE *to, const struct pmcd_plan *plan);

/* What files say under "scope". It is NULL for an event of threads or CPUs. */
static inline const char *pmcd_scope_word(const struct pmcd_column *column)
{
	return column->is_of_machine ? "machine" : NULL;
}

#endif
