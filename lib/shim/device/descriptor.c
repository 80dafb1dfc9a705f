// SPDX-License-Identifier: MIT
/*
 * Requests about an open set. A daemon may have closed the set's descriptor, and the number
 * may belong to another file by now, or to another set.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/shim/device/descriptor.h"
#include "lib/shim/device/handle.h"

int pmcd_ioctl_read(const struct pmcd *set, int cpu, struct pmcd_totals *totals)
{
	int saved = errno, err;

	*totals = (struct pmcd_totals){ .size = sizeof(*totals), .cpu = cpu };
	err = ioctl(handle_of(set)->fd, PMCD_IOC_READ, totals) ? -errno : 0;
	errno = saved;
	if (err == -ENXIO && cpu != PMCD_ALL_CPUS && cpu != PMCD_THIS_CPU)
		return err;
	if (!err && totals->marks.set == handle_of(set)->id)
		return 0;
	*totals = (struct pmcd_totals){ };
	return -EBADF;
}

bool pmcd_has_descriptor(const struct pmcd *set)
{
	struct pmcd_totals totals;

	return !pmcd_ioctl_read(set, PMCD_THIS_CPU, &totals);
}

/*
 * For a request that any file of the device can carry. It fails in a child, and
 * with an older module, where there is nothing to be done about it.
 */
void pmcd_ioctl_on_set(const struct pmcd *set, unsigned long command)
{
	struct pmcd_set_request request = { .size = sizeof(request), .set = handle_of(set)->id };
	int saved = errno, fd;

	if (ioctl(handle_of(set)->fd, command, &request) && errno != ESRCH) {
		fd = open(PMCD_DEVICE, O_RDONLY | O_CLOEXEC);
		if (fd >= 0) {
			ioctl(fd, command, &request);
			close(fd);
		}
	}
	errno = saved;
}
