/* SPDX-License-Identifier: MIT */
#ifndef PMCD_NAMES_OWN_NAMES_H
#define PMCD_NAMES_OWN_NAMES_H

typedef void pmcd_visitor(const char *name, const char *about, void *context);

void pmcd_visit_own_names(pmcd_visitor *visit, void *context);

#endif
