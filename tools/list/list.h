/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_LIST_LIST_H
#define PMCD_TOOLS_LIST_LIST_H

#include "base/command.h"

extern const struct command list_command;

#endif
