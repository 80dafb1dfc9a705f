/* SPDX-License-Identifier: MIT */
/* Defines a subcommand that only says what it would need. */
#ifndef PMCD_TOOLS_BASE_LEFT_OUT_H
#define PMCD_TOOLS_BASE_LEFT_OUT_H

#include <err.h>
#include <limits.h>

#include "base/command.h"
#include "base/options.h"

#define OR_COPY_FILES	"; or copy the files to a machine that has them"

#define LEFT_OUT(command_name, needs, otherwise)					\
	static int refuse_to_##command_name(int argc __attribute__((unused)), char **argv) \
	{										\
		errx(EXIT_USAGE, "'%s' needs " needs " and pkg-config, and build again" \
		     "%s", *argv, otherwise);						\
	}										\
	const struct command command_name##_command = {					\
		.name		= #command_name,					\
		.summary	= "(left out of this build)",				\
		.run		= refuse_to_##command_name,				\
	}

#endif
