/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_BASE_LAUNCH_H
#define PMCD_TOOLS_BASE_LAUNCH_H

int launch(int argc, char **argv);

#endif
