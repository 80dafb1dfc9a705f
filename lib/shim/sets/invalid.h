/* SPDX-License-Identifier: MIT */
#ifndef PMCD_SETS_INVALID_H
#define PMCD_SETS_INVALID_H

#include <stdint.h>

#include "lib/base/gaps.h"

extern const char pmcd_lost_file[], pmcd_foreign_reader[];

const char *pmcd_explain_gap(uint32_t gap);
const char *pmcd_explain_state(uint32_t state);

#endif
