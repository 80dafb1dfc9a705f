// SPDX-License-Identifier: MIT
/* All that the command itself has of this folder. */
#include "base/launch.h"
#include "record/launch.h"

const struct command record_command = {
	.name		= "record",
	.summary	= "find the functions that events come from",
	.run		= launch,
};
