/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_INFO_INFO_H
#define PMCD_TOOLS_INFO_INFO_H

#include "base/command.h"

extern const struct command info_command;

#endif
