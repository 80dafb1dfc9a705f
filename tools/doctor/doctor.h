/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_DOCTOR_DOCTOR_H
#define PMCD_TOOLS_DOCTOR_DOCTOR_H

#include "base/command.h"

extern const struct command doctor_command;

#endif
