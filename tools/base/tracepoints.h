/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_BASE_TRACEPOINTS_H
#define PMCD_TOOLS_BASE_TRACEPOINTS_H

char *expand_tracepoints(const char *list);

#endif
