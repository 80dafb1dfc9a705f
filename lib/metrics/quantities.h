/* SPDX-License-Identifier: MIT */
/* The names of what a program declares with pmcd_region_add(). */
#ifndef PMCD_METRICS_QUANTITIES_H
#define PMCD_METRICS_QUANTITIES_H

#include "lib/base/base.h"

#define MOST_QUANTITIES	8

struct pmcd_quantities {
	unsigned int count;
	char names[MOST_QUANTITIES][64];
};

/*
 * While this is set, a plain word in the thread's formulas that is no event is such a quantity.
 * pmcd_metrics_value() then expects the quantities from the index PMCD_MAX_EVENTS on.
 */
extern __thread struct pmcd_quantities *pmcd_formula_quantities;

/* Finds the name, or else adds it. Returns its index, or -1 if there is no room. */
static inline int pmcd_need_quantity(struct pmcd_quantities *quantities, const char *name)
{
	for (unsigned int i = 0; i < quantities->count; i++)
		if (!strcmp(quantities->names[i], name))
			return i;
	if (quantities->count == MOST_QUANTITIES || strlen(name) >= sizeof(*quantities->names))
		return -1;
	memcpy(quantities->names[quantities->count], name, strlen(name) + 1);
	return quantities->count++;
}

#endif
