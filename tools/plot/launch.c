// SPDX-License-Identifier: MIT
/* All that the command itself has of this folder. */
#include "base/launch.h"
#include "plot/launch.h"

const struct command plot_command = {
	.name		= "plot",
	.summary	= "draw saved results",
	.run		= launch,
};
