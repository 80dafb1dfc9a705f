/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_ACCESS_ACCESS_H
#define PMCD_TOOLS_ACCESS_ACCESS_H

#include "base/command.h"

extern const struct command enable_command, disable_command;

#endif
