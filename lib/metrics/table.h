/* SPDX-License-Identifier: MIT */
#ifndef PMCD_METRICS_TABLE_H
#define PMCD_METRICS_TABLE_H

#include <pmcdirect_metrics.h>
#include <stdbool.h>

/* The group of a stand-in that is not needed in its own. */
#define GENERIC		"generic"
#define MEMORY		"memory"
#define ENERGY		"energy"
/* See SPOILT_BY_SIBLING(). */
#define SIBLING_BUSY	"sibling_busy_percent"

const struct pmcd_metric *pmcd_built_in_metric(unsigned int index, bool with_machines);
bool pmcd_needs_idle_sibling(const struct pmcd_metric *metric);
bool pmcd_is_named(const struct pmcd_metric *metric, const char *name);

#endif
