/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_ROOFS_ROOFS_H
#define PMCD_TOOLS_ROOFS_ROOFS_H

#include "base/command.h"

extern const struct command roofs_command;

#endif
