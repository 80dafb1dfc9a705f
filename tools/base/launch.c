// SPDX-License-Identifier: MIT
/*
 * Hands "pmcdirect NAME" over to the program pmcdirect-NAME. Loading Cairo or elfutils takes longer
 * than the rest of a short "pmcdirect stat", so only those programs do it.
 */
#include <string.h>
#include <unistd.h>

#include "base/launch.h"
#include "base/options.h"
#include "base/util.h"

int launch(int argc __attribute__((unused)), char **argv)
{
	char *folder = realpath("/proc/self/exe", NULL), *name = *argv, *path;

	if (!folder)
		err(EXIT_USAGE, "cannot find pmcdirect-%s without /proc/self/exe", name);
	*strrchr(folder, '/') = 0;

	/* In the build tree, the programs lie side by side. */
	path = text_of("%s/pmcdirect-%s", folder, name);
	if (access(path, F_OK))
		path = text_of("%s/../libexec/pmcdirect/pmcdirect-%s", folder, name);

	/* Its error messages begin with this name. */
	argv[0] = "pmcdirect";
	execv(path, argv);
	err(EXIT_USAGE, "'%s' needs a second program, which 'make install-library' installs: %s",
	    name, path);
}
