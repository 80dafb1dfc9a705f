// SPDX-License-Identifier: MIT
/* Opens the device, or says why it cannot be opened. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <uapi/pmcdirect.h>

#include "lib/base/error.h"
#include "lib/shim/device/open.h"

/* Returns the descriptor, or a negative errno. */
int pmcd_open_device(void)
{
	int fd = open(PMCD_DEVICE, O_RDONLY | O_CLOEXEC), code = errno;

	if (fd >= 0)
		return fd;
	if (code == ENOENT || code == ENODEV || code == ENXIO)
		return pmcd_fail(code, "there is no " PMCD_DEVICE ": load the module with 'sudo "
				 "modprobe pmcdirect', or run 'pmcdirect doctor'");
	if (code == EACCES)
		return pmcd_fail(code, "no permission to open " PMCD_DEVICE ": join its group "
				 "with 'sudo usermod -aG pmcdirect $USER', and log in again");
	if (code == EMFILE)
		return pmcd_fail(code, "each set needs a file descriptor, and the process has no "
				 "more: close some, or raise 'ulimit -n'");
	return pmcd_fail(code, "cannot open " PMCD_DEVICE ": %s", strerror(code));
}
