/* SPDX-License-Identifier: MIT */
#ifndef PMCD_NAMES_PFM_H
#define PMCD_NAMES_PFM_H

#include <stdbool.h>
#include <uapi/pmcdirect.h>

#include "lib/shim/names/own_names.h"

enum pmcd_pfm_state { PMCD_PFM_READY, PMCD_PFM_MISSING, PMCD_PFM_STATIC, PMCD_PFM_TOO_OLD };

enum pmcd_pfm_state pmcd_pfm_load(void);
bool pmcd_pfm_parse(const char *name, bool one_kind, struct pmcd_event *event,
		    const char **complaint);
void pmcd_pfm_visit(pmcd_visitor *visit, void *context);

#endif
