/* SPDX-License-Identifier: MIT */
#ifndef PMCD_NAMES_CPU_LIST_H
#define PMCD_NAMES_CPU_LIST_H

#include <stdint.h>

#include "lib/base/util.h"

int pmcd_parse_cpus(const char *text, uint8_t mask[MAX_CPUS / 8]);

#endif
