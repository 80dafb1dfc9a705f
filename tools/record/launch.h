/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_RECORD_LAUNCH_H
#define PMCD_TOOLS_RECORD_LAUNCH_H

#include "base/command.h"

extern const struct command record_command;

#endif
