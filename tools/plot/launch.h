/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_PLOT_LAUNCH_H
#define PMCD_TOOLS_PLOT_LAUNCH_H

#include "base/command.h"

extern const struct command plot_command;

#endif
