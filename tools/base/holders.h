/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_BASE_HOLDERS_H
#define PMCD_TOOLS_BASE_HOLDERS_H

#include <pmcdirect.h>
#include <stdio.h>

unsigned int get_holders(int cpu, struct pmcd_holder **holders);
const char *holder_kind(const struct pmcd_holder *holder);
void print_holder(FILE *to, const struct pmcd_holder *holder);

#endif
