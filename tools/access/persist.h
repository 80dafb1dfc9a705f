/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_ACCESS_PERSIST_H
#define PMCD_TOOLS_ACCESS_PERSIST_H

#include <pmcdirect.h>
#include <stdbool.h>

void persist(const struct pmcd_open_access *access, char * const *names);
void unpersist(void);
bool is_persistent(void);

#endif
