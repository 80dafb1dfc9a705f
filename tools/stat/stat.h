/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_STAT_STAT_H
#define PMCD_TOOLS_STAT_STAT_H

#include "base/command.h"

extern const struct command stat_command;

#endif
