/* SPDX-License-Identifier: MIT */
#ifndef PMCD_NAMES_INTEL_NAMES_H
#define PMCD_NAMES_INTEL_NAMES_H

#include "common/event_name.h"

bool pmcd_parse_intel_name(struct pmcd_name *name);

#endif
