// SPDX-License-Identifier: MIT
/*
 * Hands "pmcdirect plot" over to the program pmcdirect-plot. Loading Cairo and the libraries
 * behind it takes longer than the rest of a short "pmcdirect stat", so only that program does it.
 */
#include <string.h>
#include <unistd.h>

#include "base/options.h"
#include "base/util.h"
#include "plot/launch.h"

#define PLOTTER		"pmcdirect-plot"
#define INSTALLED	"../libexec/pmcdirect/" PLOTTER

static int launch(int argc __attribute__((unused)), char **argv)
{
	char *folder = realpath("/proc/self/exe", NULL), *path;

	if (!folder)
		err(EXIT_USAGE, "cannot find " PLOTTER " without /proc/self/exe");
	*strrchr(folder, '/') = 0;

	/* In the build tree, the two programs lie side by side. */
	path = text_of("%s/" PLOTTER, folder);
	if (access(path, F_OK))
		path = text_of("%s/" INSTALLED, folder);

	/* Its error messages begin with this name. */
	argv[0] = "pmcdirect";
	execv(path, argv);
	err(EXIT_USAGE, "'plot' needs a second program, which 'make install-library' installs: %s",
	    path);
}

const struct command plot_command = {
	.name		= "plot",
	.summary	= "draw saved results",
	.run		= launch,
};
