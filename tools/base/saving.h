/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_BASE_SAVING_H
#define PMCD_TOOLS_BASE_SAVING_H

#include <stdbool.h>
#include <stdio.h>

FILE *prepare_saving(const char *path, bool appends);
void begin_saving(void);

#endif
