/* SPDX-License-Identifier: MIT */
#ifndef PMCD_NAMES_CORE_PMUS_H
#define PMCD_NAMES_CORE_PMUS_H

#include "common/event_name.h"

bool pmcd_has_several_kinds(void);
int pmcd_explain_no_such_pmu(const char *text);
int pmcd_select_pmu(const char *text, struct pmcd_name *name);

#endif
