/* SPDX-License-Identifier: MIT */
#ifndef PMCD_NAMES_SUGGEST_H
#define PMCD_NAMES_SUGGEST_H

#include "common/span.h"

int pmcd_explain_unknown(const char *text, struct pmcd_span word, const char *complaint);

#endif
